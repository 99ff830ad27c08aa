package dev.readshape.engine.list;

import dev.readshape.engine.memory.PartitionWatchers;
import dev.readshape.engine.view.Delta;
import dev.readshape.plan.value.Key;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The latest changes to the rows of one partition or of all, from which their table can catch up without reading the others. It
 * hears of them from when it is made until it is closed. Any thread.
 */
final class PartitionLog implements PartitionWatchers.Watcher {
    static final int MOST_BYTES = 32 << 10;

    /** What the heap takes for a delta, beside its rows. */
    private static final int DELTA_BYTES = 112;

    private record Entry(long stamp, Delta delta) {}

    private final PartitionWatchers watchers;
    private final @Nullable Key partition;
    private final List<Entry> entries = new ArrayList<>(0);
    private long bytes;
    private long mostBytes = MOST_BYTES;

    /** It lacks some of the changes up to this stamp. */
    private long incompleteUntil;

    private volatile long changedAt;

    PartitionLog(PartitionWatchers watchers, @Nullable Key partition) {
        this.watchers = watchers;
        this.partition = partition;
    }

    PartitionLog open() {
        watchers.watch(partition, this);
        return this;
    }

    @Override
    public synchronized void changed(long stamp, List<Delta> received, List<Delta> applied) {
        for (Delta delta : applied) {
            changedAt = Math.max(changedAt, stamp);
            entries.add(new Entry(stamp, delta));
            bytes += weight(delta);
            if (delta.isUnknown() || delta.ifHeld() || bytes > mostBytes) {
                loseUntil(stamp);
                return;
            }
        }
    }

    boolean changedSince(long stamp) {
        return changedAt > stamp;
    }

    /** The deltas after a stamp, in order; empty unless they are all known. Call it inside a read. */
    synchronized Optional<List<Delta>> since(long stamp) {
        if (stamp < incompleteUntil) {
            return Optional.empty();
        }
        List<Delta> deltas = new ArrayList<>(entries.size());
        for (Entry entry : entries) {
            if (entry.stamp() > stamp) {
                deltas.add(entry.delta());
            }
        }
        return Optional.of(deltas);
    }

    /** Forgets what a table now includes, and says how much may gather for its next version. */
    synchronized void restartFrom(long stamp, long allowedBytes) {
        incompleteUntil = Math.max(incompleteUntil, stamp);
        mostBytes = allowedBytes;
        entries.removeIf(entry -> entry.stamp() <= stamp);
        bytes = 0;
        entries.forEach(entry -> bytes += weight(entry.delta()));
    }

    boolean isOpen() {
        return changedAt < Long.MAX_VALUE;
    }

    /** From now on it says that the partition has changed, and cannot say how. */
    synchronized void close() {
        changedAt = Long.MAX_VALUE;
        loseUntil(Long.MAX_VALUE);
        watchers.unwatch(partition, this);
    }

    private void loseUntil(long stamp) {
        incompleteUntil = Math.max(incompleteUntil, stamp);
        entries.clear();
        bytes = 0;
    }

    private static long weight(Delta delta) {
        return DELTA_BYTES
                + (delta.removed() == null ? 0L : delta.removed().length)
                + (delta.added() == null ? 0 : delta.added().length);
    }
}
