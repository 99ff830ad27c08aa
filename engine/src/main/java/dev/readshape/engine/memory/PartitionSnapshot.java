package dev.readshape.engine.memory;

import dev.readshape.engine.layout.Groups;
import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.view.View;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Some of a list's partitions and their related groups, as they were at one committed moment. It is for a read that is too
 * long to finish between two writes: it holds no lock, and only a change to a group that it needs overtakes it.
 */
public final class PartitionSnapshot implements Groups {
    /** A group has changed since the moment, or there was no such moment. */
    public static final class Outdated extends RuntimeException {
        Outdated() {
            super(null, null, false, false);
        }
    }

    private final HeldShape shape;
    private final List<Key> keys;
    private final Map<Key, byte[]> partitions = new HashMap<>();
    private long stamp;
    private int group;

    /** Between two parts of a transaction there is none: a group that the first made stale comes back with no new stamp. */
    public PartitionSnapshot(HeldShape shape, List<Key> keys) {
        this.shape = shape;
        this.keys = keys;
        Buffer scratch = new Buffer();
        read(scratch, (cursor, groups) -> {
            stamp = shape.stamps().now();
            partitions.clear();
            for (Key key : keys) {
                int start = groups.copy(shape.layout().root(), scratch.clear().put(key.bytes()), 0);
                if (start != MISSING) {
                    partitions.put(key, scratch.toArray(start));
                }
            }
            return shape.memory.isBetweenParts() ? Layout.Outcome.NOT_HELD : Layout.Outcome.FOUND;
        });
    }

    public List<Key> keys() {
        return keys;
    }

    /** What {@link ChangeStamps#now} was. */
    public long stamp() {
        return stamp;
    }

    @Override
    public int copy(View view, Buffer buffer, int keyFrom) {
        int keyTo = buffer.length();
        if (view.equals(shape.layout().root())) {
            byte[] partition = partitions.get(new Key(buffer.toArray(keyFrom)));
            if (partition == null) {
                return MISSING;
            }
            buffer.put(partition);
            return keyTo;
        }
        int slot = shape.stamps().slot(view, buffer.array(), keyFrom, keyTo);
        read(buffer, (cursor, groups) -> {
            group = groups.copy(view, buffer, keyFrom);
            return shape.stamps().changedSince(slot, stamp) ? Layout.Outcome.NOT_HELD : Layout.Outcome.FOUND;
        });
        return group;
    }

    private void read(Buffer into, MemoryReader.Read read) {
        if (MemoryReader.read(shape, into, read) != Layout.Outcome.FOUND) {
            throw new Outdated();
        }
    }
}
