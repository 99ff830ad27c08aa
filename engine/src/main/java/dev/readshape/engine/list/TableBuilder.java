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
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes one attempt at a {@link ListTable}, inside a read. A row is worked out again only if its own cells or one of
 * its related groups have changed; the others are copied from the previous version.
 */
final class TableBuilder implements Groups {
    private static final long SEED = ThreadLocalRandom.current().nextLong();
    /** Rows keep their order as others come and go, so each one's previous version lies just ahead. */
    private static final int LOOKAHEAD_ROWS = 64;

    private final HeldShape shape;
    private final Groups groups;
    private final @Nullable ListTable previous;
    private final PackedColumn.Builder[] columns;
    private final LongStream.Builder rowHashes = LongStream.builder();
    private final IntStream.Builder sourceStarts = IntStream.builder().add(0);
    private final StringBuilder sources = new StringBuilder();
    private final Map<View, Set<Key>> missing = new HashMap<>();
    private int nextPrevious;

    TableBuilder(HeldShape shape, Columns names, Groups groups, @Nullable ListTable previous) {
        ListTable reusable =
                previous == null || !previous.shape.equals(shape) || previous.isCluttered() ? null : previous;
        this.shape = shape;
        this.groups = groups;
        this.previous = reusable;
        columns = new PackedColumn.Builder[names.all().size()];
        Arrays.setAll(
                columns,
                i -> new PackedColumn.Builder(
                        names.plain(i).orElse(null), reusable == null ? null : reusable.columns.get(i)));
    }

    void addPartition(Cursor cursor, Key partition) {
        shape.layout().rows().forEach(cursor, this, partition, this::add);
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
                rowHashes.build().toArray(),
                sources.toString().toCharArray(),
                sourceStarts.build().toArray(),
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
        if (before != null && same >= 0 && before.isRowCurrent(same)) {
            for (int i = 0; i < columns.length; i++) {
                columns[i].add(before.columns.get(i).forms[same], before.columns.get(i).payloads[same]);
            }
            sources.append(
                    before.sources,
                    before.sourceStarts[same],
                    before.sourceStarts[same + 1] - before.sourceStarts[same]);
        } else {
            for (int i = 0; i < columns.length; i++) {
                columns[i].add(row.get(i));
            }
        }
        rowHashes.add(hash);
        sourceStarts.add(sources.length());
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
