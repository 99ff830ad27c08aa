package dev.readshape.engine.list;

import static java.util.Objects.requireNonNull;

import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.memory.HeldShape;
import dev.readshape.engine.memory.MemoryReader;
import dev.readshape.engine.view.Delta;
import dev.readshape.plan.value.Buffer;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A partition's rows at one committed moment, with the columns that queries have needed worked out. It is derived from
 * the held groups, and remembers which of them each row was made from. Any thread may read it.
 */
final class ListTable {
    private static final int FIXED_BYTES = 512;
    private static final int LEAST_LOG_BYTES = 1 << 10;

    final HeldShape shape;
    final RowLineage lineage;

    /** Each version hands it on to the next. */
    final PartitionLog log;

    /** How many deltas it has taken from the log since the partition itself was read. */
    final int replayedDeltas;

    private final @Nullable PackedColumn[] columns;
    private final long dataBytes;
    private volatile long currentAt;
    private volatile ListOrder listOrder;
    private final AtomicBoolean rankingWanted = new AtomicBoolean();

    ListTable(
            HeldShape shape,
            @Nullable PackedColumn[] columns,
            RowLineage lineage,
            PartitionLog log,
            int replayedDeltas,
            ListOrder listOrder,
            long stamp) {
        this.listOrder = listOrder;
        this.shape = shape;
        this.columns = columns;
        this.lineage = lineage;
        this.log = log;
        this.replayedDeltas = replayedDeltas;
        currentAt = stamp;
        long bytes = lineage.bytes() + (long) Integer.BYTES * lineage.rows;
        for (PackedColumn column : columns) {
            bytes += column == null ? 0 : column.bytes();
        }
        dataBytes = bytes;
    }

    int rows() {
        return lineage.rows;
    }

    /** It counts the list order and the log at their largest. */
    long bytes() {
        return FIXED_BYTES + dataBytes + logBytes();
    }

    PackedColumn column(int index) {
        return requireNonNull(columns[index]);
    }

    boolean has(int column) {
        return columns[column] != null;
    }

    boolean hasAll(BitSet wanted) {
        for (int column = wanted.nextSetBit(0); column >= 0; column = wanted.nextSetBit(column + 1)) {
            if (!has(column)) {
                return false;
            }
        }
        return true;
    }

    ListOrder listOrder() {
        return listOrder;
    }

    /** At least the wanted number of rows, or all, in the list's own order. The array must not be changed. */
    int[] leadingRows(long wanted, Comparator<Integer> order) {
        ListOrder known = listOrder.covering(rows(), wanted, order);
        listOrder = known;
        return known.leading();
    }

    /** Notes that a query needs its texts ranked, and returns whether that is not the first time. */
    boolean wantRankingAgain() {
        return rankingWanted.getAndSet(true);
    }

    /** Has the log gather the changes that follow this version. */
    void follow() {
        log.restartFrom(currentAt, logBytes());
    }

    /** Stops following changes. Queries under way can finish. */
    void release() {
        log.close();
    }

    /** Whether nothing that it was made from has changed since. */
    boolean isCurrent() {
        long[] checkedAt = new long[1];
        Layout.Outcome outcome = MemoryReader.read(shape, new Buffer(), (cursor, groups) -> {
            checkedAt[0] = shape.stamps().now();
            return !shape.isRetired() && (checkedAt[0] == currentAt || isUntouched())
                    ? Layout.Outcome.FOUND
                    : Layout.Outcome.NOT_HELD;
        });
        if (outcome == Layout.Outcome.FOUND && checkedAt[0] > currentAt) {
            currentAt = checkedAt[0];
        }
        return outcome == Layout.Outcome.FOUND;
    }

    /** Whether a row's related groups are as they were. Beside a writer it can only err towards no, like the next. */
    boolean isRowCurrent(int row) {
        return lineage.isUntouched(row, shape.stamps(), currentAt);
    }

    /** The same for all rows at once. */
    boolean areRelatedGroupsCurrent() {
        return !shape.stamps().everythingChangedSince(currentAt) && lineage.areUntouched(shape.stamps(), currentAt);
    }

    /**
     * The deltas that bring it up to date, if nothing else has changed. Rows expire without a delta, so once many have
     * been replayed it is time to read the partition again. Call it inside a read.
     */
    Optional<List<Delta>> missedDeltas() {
        return replayedDeltas > 64 + rows() / 4 || !areRelatedGroupsCurrent() ? Optional.empty() : log.since(currentAt);
    }

    /** Whether most of its dictionaries' entries could be left over from rows that have gone. */
    boolean isCluttered() {
        for (PackedColumn column : columns) {
            if (column != null && column.entries.size > 2 * rows() + 64) {
                return true;
            }
        }
        return false;
    }

    private boolean isUntouched() {
        return !log.changedSince(currentAt) && areRelatedGroupsCurrent();
    }

    private long logBytes() {
        return Math.min(PartitionLog.MOST_BYTES, LEAST_LOG_BYTES + dataBytes / 8);
    }
}
