package dev.readshape.engine.list;

import static java.util.Objects.requireNonNullElse;

import dev.readshape.engine.layout.Cursor;
import dev.readshape.engine.layout.Groups;
import dev.readshape.engine.layout.RootRows;
import dev.readshape.engine.memory.HeldShape;
import dev.readshape.engine.view.Delta;
import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.View;
import dev.readshape.model.query.Columns;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Key;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes one attempt at a {@link ListTable}, from the groups of one moment. A row is worked out again only if its own
 * cells or one of its related groups have changed; the others are taken from the previous version.
 */
final class TableBuilder implements Groups {
    private static final long SEED = ThreadLocalRandom.current().nextLong();

    private final HeldShape shape;
    private final Cursor cursor;
    private final Groups groups;
    private final @Nullable ListTable previous;
    private final int width;
    private final int[] indexes;
    private final PackedColumn.Builder[] columns;
    private final RowLineage.Builder lineage = new RowLineage.Builder();
    private final Map<View, Set<Key>> missing = new HashMap<>();
    private int rowsWorkedOut;
    private int replayedDeltas;

    /** While deltas are replayed, the rows that they add, which stand in for the partition's group. */
    private @Nullable Buffer addedRows;

    /** After a replay, what is left of the previous version's. */
    private @Nullable ListOrder knownOrder;

    /** The previous version's rows that have matched one after another, and have yet to be copied. */
    private int runStart;

    private int runEnd;

    /** The table has the wanted columns, and those of its previous version. */
    TableBuilder(
            HeldShape shape, Columns names, BitSet wanted, @Nullable ListTable previous, Cursor cursor, Groups groups) {
        ListTable reusable = previous != null && previous.hasAll(wanted) && !previous.isCluttered() ? previous : null;
        this.shape = shape;
        this.cursor = cursor;
        this.groups = groups;
        this.previous = reusable;
        List<ColumnType> types = names.rows().types();
        width = types.size();
        indexes = IntStream.range(0, width)
                .filter(index -> wanted.get(index) || (previous != null && previous.has(index)))
                .toArray();
        columns = new PackedColumn.Builder[indexes.length];
        Arrays.setAll(
                columns,
                i -> new PackedColumn.Builder(
                        types.get(indexes[i]), reusable == null ? null : reusable.column(indexes[i])));
    }

    /** Takes the rows from the previous version and its log. Returns false, having taken none, where that falls short. */
    boolean replay() {
        ListTable before = previous;
        List<Delta> deltas = before == null ? null : before.missedDeltas().orElse(null);
        List<byte[]> added = new ArrayList<>();
        BitSet removed = new BitSet(0);
        if (before == null || deltas == null || !sumUp(deltas, before.lineage, added, removed)) {
            return false;
        }
        for (int row = removed.nextClearBit(0); row < before.rows(); row = removed.nextClearBit(runEnd)) {
            runStart = row;
            runEnd = removed.nextSetBit(row) < 0 ? before.rows() : removed.nextSetBit(row);
            copyRun();
        }
        Buffer group = new Buffer().put(Group.WHOLE);
        added.forEach(group::put);
        addedRows = group;
        shape.layout().rows().forEach(cursor, this, Key.EMPTY, row -> workOut(row, row.hash(SEED)));
        knownOrder = before.listOrder().without(removed);
        replayedDeltas = before.replayedDeltas + deltas.size();
        return true;
    }

    /** Takes the rows from the partitions' groups. */
    TableBuilder scan(List<Key> partitions) {
        Consumer<RootRows.Visit> adder = previous == null ? row -> workOut(row, row.hash(SEED)) : reusing(previous);
        partitions.forEach(partition -> shape.layout().rows().forEach(cursor, this, partition, adder));
        copyRun();
        return this;
    }

    int rowsWorkedOut() {
        return rowsWorkedOut;
    }

    /** The groups that it lacked. Unless there are none, it cannot build. */
    Map<View, Set<Key>> missing() {
        return missing;
    }

    /** The stamp is that of the groups' moment. */
    ListTable build(PartitionLog log, long stamp) {
        @Nullable PackedColumn[] built = new PackedColumn[width];
        for (int i = 0; i < indexes.length; i++) {
            built[indexes[i]] = columns[i].build();
        }
        ListOrder inherited = previous != null && lineage.extendsPrevious() ? previous.listOrder() : ListOrder.UNKNOWN;
        ListOrder order = requireNonNullElse(knownOrder, inherited);
        return new ListTable(shape, built, lineage.build(), log, replayedDeltas, order, stamp);
    }

    @Override
    public int copy(View view, Buffer buffer, int keyFrom) {
        int keyTo = buffer.length();
        if (!view.equals(shape.layout().root())) {
            lineage.addSlot(shape.stamps().slot(view, buffer.array(), keyFrom, keyTo));
        } else if (addedRows != null) {
            buffer.put(addedRows.array(), 0, addedRows.length());
            return keyTo;
        }
        int group = groups.copy(view, buffer, keyFrom);
        if (group == MISSING) {
            missing.computeIfAbsent(view, absent -> new HashSet<>())
                    .add(new Key(Arrays.copyOfRange(buffer.array(), keyFrom, keyTo)));
        }
        return group;
    }

    /** Works out which rows the deltas leave added and removed. Returns false if they remove one that is not there. */
    private boolean sumUp(List<Delta> deltas, RowLineage before, List<byte[]> added, BitSet removed) {
        for (Delta delta : deltas) {
            byte[] gone = delta.removed();
            if (gone != null && !removeFirst(added, gone) && !markRemoved(before, gone, removed) && isKept(gone)) {
                return false;
            }
            if (delta.added() != null && isKept(delta.added())) {
                added.add(delta.added());
            }
        }
        return true;
    }

    private static boolean removeFirst(List<byte[]> rows, byte[] gone) {
        for (int i = 0; i < rows.size(); i++) {
            if (Arrays.equals(rows.get(i), gone)) {
                rows.remove(i);
                return true;
            }
        }
        return false;
    }

    private static boolean markRemoved(RowLineage before, byte[] gone, BitSet removed) {
        long hash = Key.hash(gone, 0, gone.length, SEED);
        for (int row = before.indexOf(hash, 0); row >= 0; row = before.indexOf(hash, row + 1)) {
            if (!removed.get(row)) {
                removed.set(row);
                return true;
            }
        }
        return false;
    }

    private boolean isKept(byte[] row) {
        return shape.layout().root().keeps(row, 0);
    }

    private Consumer<RootRows.Visit> reusing(ListTable before) {
        RowFinder finder = new RowFinder(before.lineage);
        boolean allCurrent = before.areRelatedGroupsCurrent();
        return row -> {
            long hash = row.hash(SEED);
            int same = finder.find(hash);
            if (same < 0 || !(allCurrent || before.isRowCurrent(same))) {
                copyRun();
                workOut(row, hash);
                return;
            }
            if (same != runEnd) {
                copyRun();
                runStart = same;
            }
            runEnd = same + 1;
        };
    }

    private void workOut(RootRows.Visit row, long hash) {
        for (int i = 0; i < columns.length; i++) {
            columns[i].add(row.get(indexes[i]));
        }
        lineage.add(hash);
        rowsWorkedOut++;
    }

    private void copyRun() {
        ListTable before = previous;
        if (before == null || runStart == runEnd) {
            return;
        }
        for (int i = 0; i < columns.length; i++) {
            columns[i].addAll(before.column(indexes[i]), runStart, runEnd);
        }
        lineage.addAll(before.lineage, runStart, runEnd);
        runStart = runEnd;
    }
}
