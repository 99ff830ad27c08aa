package dev.readshape.engine.list;

import dev.readshape.engine.held.ChangeStamps;
import dev.readshape.engine.held.HeldShape;
import dev.readshape.engine.layout.Cursor;
import dev.readshape.engine.layout.Groups;
import dev.readshape.engine.layout.RootRows;
import dev.readshape.engine.query.Columns;
import dev.readshape.engine.value.Buffer;
import dev.readshape.engine.value.Key;
import dev.readshape.engine.view.View;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Makes one attempt at a {@link ListTable}, inside a read. A row is worked out again only if its own cells or one of
 * its related groups have changed; the others are copied from the previous version.
 */
final class TableBuilder implements Groups {
    private static final long SEED = ThreadLocalRandom.current().nextLong();
    /** Rows keep their order as others come and go, so each one's previous version lies just ahead. */
    private static final int LOOKAHEAD_ROWS = 64;

    private static final int SPARE_ROWS = 64;

    private final HeldShape shape;
    private final Groups groups;
    private final @Nullable ListTable previous;
    private final PackedColumn.Builder[] columns;
    private final boolean sourcesUnchanged;
    private final StringBuilder sources;
    private final Map<View, Set<Key>> missing = new HashMap<>();
    private long[] rowHashes;
    private int[] sourceStarts;
    private int rows;
    private int rowsWorkedOut;
    private int nextPrevious;
    /** The previous version's rows that have matched one after another, and have yet to be copied. */
    private int runStart;

    private int runEnd;

    TableBuilder(HeldShape shape, Columns names, Groups groups, @Nullable ListTable previous) {
        ListTable reusable =
                previous == null || !previous.shape.equals(shape) || previous.isCluttered() ? null : previous;
        this.shape = shape;
        this.groups = groups;
        this.previous = reusable;
        sourcesUnchanged = reusable != null && reusable.areSourcesCurrent();
        int expectedRows = (reusable == null ? 0 : reusable.rows()) + SPARE_ROWS;
        rowHashes = new long[expectedRows];
        sourceStarts = new int[expectedRows + 1];
        sources = new StringBuilder((reusable == null ? 0 : reusable.sources.length) + SPARE_ROWS);
        columns = new PackedColumn.Builder[names.all().size()];
        Arrays.setAll(
                columns,
                i -> new PackedColumn.Builder(
                        names.plain(i).orElse(null), reusable == null ? null : reusable.columns.get(i), expectedRows));
    }

    void addPartition(Cursor cursor, Key partition) {
        shape.layout().rows().forEach(cursor, this, partition, this::add);
        copyRun();
    }

    int rowsWorkedOut() {
        return rowsWorkedOut;
    }

    /** The groups that it lacked. Unless there are none, it cannot build. */
    Map<View, Set<Key>> missing() {
        return missing;
    }

    /** The partition is null for a table of all of them. */
    ListTable build(@Nullable Key partition) {
        return new ListTable(
                shape,
                Arrays.stream(columns).map(PackedColumn.Builder::build).toList(),
                Arrays.copyOf(rowHashes, rows),
                sources.toString().toCharArray(),
                sourceStarts,
                partition == null
                        ? -1
                        : ChangeStamps.slot(shape.layout().root(), partition.bytes(), 0, partition.bytes().length));
    }

    @Override
    public int copy(View view, Buffer buffer, int keyFrom) {
        int keyTo = buffer.length();
        if (!view.equals(shape.layout().root())) {
            sources.append(ChangeStamps.slot(view, buffer.array(), keyFrom, keyTo));
        }
        int group = groups.copy(view, buffer, keyFrom);
        if (group == MISSING) {
            missing.computeIfAbsent(view, absent -> new HashSet<>())
                    .add(new Key(Arrays.copyOfRange(buffer.array(), keyFrom, keyTo)));
        }
        return group;
    }

    private void add(RootRows.Visit row) {
        long hash = row.hash(SEED);
        ListTable before = previous;
        int same = before == null ? -1 : find(before, hash);
        if (before != null && same >= 0 && (sourcesUnchanged || before.isRowCurrent(same))) {
            if (same != runEnd) {
                copyRun();
                runStart = same;
            }
            runEnd = same + 1;
            return;
        }
        copyRun();
        for (int i = 0; i < columns.length; i++) {
            columns[i].add(row.get(i));
        }
        addRow(hash);
        rowsWorkedOut++;
    }

    private void copyRun() {
        ListTable before = previous;
        if (before == null || runStart == runEnd) {
            return;
        }
        for (int i = 0; i < columns.length; i++) {
            columns[i].addAll(before.columns.get(i), runStart, runEnd);
        }
        for (int row = runStart; row < runEnd; row++) {
            sources.append(
                    before.sources, before.sourceStarts[row], before.sourceStarts[row + 1] - before.sourceStarts[row]);
            addRow(before.rowHashes[row]);
        }
        runStart = runEnd;
    }

    private void addRow(long hash) {
        if (rows == rowHashes.length) {
            rowHashes = Arrays.copyOf(rowHashes, rows * 2);
            sourceStarts = Arrays.copyOf(sourceStarts, rows * 2 + 1);
        }
        rowHashes[rows++] = hash;
        sourceStarts[rows] = sources.length();
    }

    private int find(ListTable before, long hash) {
        for (int row = nextPrevious; row < Math.min(before.rows(), nextPrevious + LOOKAHEAD_ROWS); row++) {
            if (before.rowHashes[row] == hash) {
                nextPrevious = row + 1;
                return row;
            }
        }
        return -1;
    }
}
