package dev.readshape.engine.list;

import dev.readshape.engine.held.ChangeStamps;
import dev.readshape.engine.held.HeldShape;
import dev.readshape.engine.held.Reader;
import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.value.Buffer;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A partition's rows at one committed moment, by column, with every field worked out. It is derived from the held
 * groups, and remembers which of them each row was made from. Any thread may read it.
 */
final class ListTable {
    final HeldShape shape;
    final List<PackedColumn> columns;
    final long[] rowHashes;
    /** The {@link ChangeStamps} slots that the rows were made from, and where each row's start. */
    final char[] sources;

    final int[] sourceStarts;
    private final char[] distinctSources;
    /** The partition's own slot; negative for a table of all partitions. */
    private final int rootSlot;

    private final long bytes;
    private volatile long currentAt;
    private volatile int @Nullable [] listOrder;

    ListTable(
            HeldShape shape,
            List<PackedColumn> columns,
            long[] rowHashes,
            char[] sources,
            int[] sourceStarts,
            int rootSlot) {
        this.shape = shape;
        this.columns = columns;
        this.rowHashes = rowHashes;
        this.sources = sources;
        this.sourceStarts = sourceStarts;
        this.rootSlot = rootSlot;
        BitSet seen = new BitSet();
        StringBuilder distinct = new StringBuilder();
        for (char slot : sources) {
            if (!seen.get(slot)) {
                seen.set(slot);
                distinct.append(slot);
            }
        }
        distinctSources = distinct.toString().toCharArray();
        currentAt = shape.stamps().now();
        bytes = 512
                + columns.stream().mapToLong(PackedColumn::bytes).sum()
                + 16L * rowHashes.length
                + 2L * (sources.length + distinctSources.length);
    }

    int rows() {
        return rowHashes.length;
    }

    long bytes() {
        return bytes;
    }

    /** The rows in the list's own order, once some query has had to sort them all. */
    int @Nullable [] listOrder() {
        return listOrder;
    }

    void rememberListOrder(int[] rows) {
        listOrder = rows;
    }

    /** Whether nothing that it was made from has changed since. */
    boolean isCurrent() {
        long[] checkedAt = new long[1];
        Layout.Outcome outcome = Reader.read(shape, new Buffer(), (cursor, groups) -> {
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

    /** Whether a row's related groups are as they were. Call it inside a read. */
    boolean isRowCurrent(int row) {
        return isUntouched(sources, sourceStarts[row], sourceStarts[row + 1]);
    }

    /** The same for all rows at once. */
    boolean areSourcesCurrent() {
        return isUntouched(distinctSources, 0, distinctSources.length);
    }

    /** Whether most of its dictionaries' entries could be left over from rows that have gone. */
    boolean isCluttered() {
        return columns.stream().anyMatch(column -> column.entries.size > 2 * rows() + 64);
    }

    private boolean isUntouched() {
        ChangeStamps stamps = shape.stamps();
        boolean rootChanged =
                rootSlot < 0 ? stamps.anyRootChangedSince(currentAt) : stamps.changedSince((char) rootSlot, currentAt);
        return !rootChanged && areSourcesCurrent();
    }

    private boolean isUntouched(char[] slots, int from, int to) {
        ChangeStamps stamps = shape.stamps();
        long since = currentAt;
        for (int i = from; i < to; i++) {
            if (stamps.changedSince(slots[i], since)) {
                return false;
            }
        }
        return true;
    }
}
