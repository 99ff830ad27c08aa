package dev.readshape.engine.list;

import dev.readshape.engine.memory.HeldShape;
import dev.readshape.engine.memory.PartitionWatchers;
import dev.readshape.engine.view.Delta;
import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.HeadView;
import dev.readshape.plan.source.Snapshot;
import dev.readshape.plan.value.Key;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One large partition's first rows in the list's order, which each change keeps current, whether or not the partition
 * itself is held. Like a pending fill, it gathers the changes until it has rows to apply them to. Any thread.
 */
final class PartitionHead implements PartitionWatchers.Watcher {
    /** Each change rewrites a head, so wider rows do without one. */
    private static final int MOST_BYTES = 1 << 20;

    private static final int MOST_PENDING_DELTAS = 20_000;
    private static final int FIXED_BYTES = 4096;

    final HeldShape shape;
    final HeadView view;

    private final Key partition;
    private final long openedAt;
    private @Nullable List<Delta> pending = new ArrayList<>();
    private volatile byte[] group = Group.of(Group.STALE);
    private long bytes;

    /** Needs the writers' lock. */
    PartitionHead(HeldShape shape, HeadView view, Key partition) {
        this.shape = shape;
        this.view = view;
        this.partition = partition;
        openedAt = shape.stamps().now();
    }

    /** Needs the writers' lock, still. */
    PartitionHead open() {
        shape.root().partitions().watch(partition, this);
        return this;
    }

    /** The rows are those of a snapshot that sees all that was applied before it opened, and that the stream has passed. */
    synchronized void install(byte[] rows, Snapshot snapshot) {
        List<Delta> missed = pending;
        pending = null;
        if (missed != null) {
            set(rows);
            apply(missed.stream().filter(delta -> !delta.isSeenBy(snapshot)).toList());
        }
        bytes = FIXED_BYTES + 2L * (group.length + partition.bytes().length);
    }

    @Override
    public synchronized void changed(long stamp, List<Delta> received, List<Delta> applied) {
        if (pending == null) {
            apply(received);
        } else if (pending.size() + received.size() > MOST_PENDING_DELTAS) {
            pending = null;
        } else {
            pending.addAll(received);
        }
    }

    /** It is stale where it must be loaded again. Call it inside a read, to have it of that read's moment. */
    byte[] group() {
        return shape.isRetired() || shape.stamps().everythingChangedSince(openedAt) ? Group.of(Group.STALE) : group;
    }

    /** With room to grow. It stays the same once the rows are installed. */
    long bytes() {
        return bytes;
    }

    synchronized void close() {
        pending = null;
        group = Group.of(Group.STALE);
        shape.root().partitions().unwatch(partition, this);
    }

    private void apply(List<Delta> deltas) {
        if (Group.hasRows(group[0]) && !deltas.isEmpty()) {
            set(view.apply(group, deltas));
        }
    }

    private void set(byte[] rows) {
        group = rows.length > MOST_BYTES ? Group.of(Group.TOO_LARGE) : rows;
    }
}
