package dev.readshape.engine.memory;

import dev.readshape.engine.layout.Groups;
import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.view.View;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;

/**
 * One of a list's partitions and its related groups, as they were at one committed moment. It is for a read that is too
 * long to finish between two writes: it holds no lock, and only a change to a group that it needs overtakes it.
 */
public final class PartitionSnapshot implements Groups {
    /** A group has changed since the moment, or there was no such moment. */
    public static final class Passed extends RuntimeException {
        Passed() {
            super(null, null, false, false);
        }
    }

    private final HeldShape shape;
    private final Buffer partition = new Buffer();
    private int partitionGroup = MISSING;
    private long stamp;
    private int group;

    /** Between two parts of a transaction there is none: a group that the first made stale comes back with no new stamp. */
    public PartitionSnapshot(HeldShape shape, Key key) {
        this.shape = shape;
        read(partition.put(key.bytes()), (cursor, groups) -> {
            stamp = shape.stamps().now();
            partitionGroup = groups.copy(shape.layout().root(), partition, 0);
            return shape.memory.isBetweenParts() ? Layout.Outcome.NOT_HELD : Layout.Outcome.FOUND;
        });
    }

    /** What {@link ChangeStamps#now} was. */
    public long stamp() {
        return stamp;
    }

    /** Any key of the root stands for the partition. */
    @Override
    public int copy(View view, Buffer buffer, int keyFrom) {
        int keyTo = buffer.length();
        if (view.equals(shape.layout().root())) {
            if (partitionGroup == MISSING) {
                return MISSING;
            }
            buffer.put(partition.array(), partitionGroup, partition.length());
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
            throw new Passed();
        }
    }
}
