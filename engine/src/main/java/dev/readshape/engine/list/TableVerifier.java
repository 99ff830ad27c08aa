package dev.readshape.engine.list;

import static java.util.stream.Collectors.joining;

import dev.readshape.engine.fetch.Verification;
import dev.readshape.engine.fetch.Verifier;
import dev.readshape.engine.layout.Cursor;
import dev.readshape.engine.layout.Groups;
import dev.readshape.engine.layout.RootRows;
import dev.readshape.engine.memory.HeldShape;
import dev.readshape.model.Field;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.JsonEncoder;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Retention;
import dev.readshape.plan.value.RowEncoder;
import dev.readshape.plan.value.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Compares the tables that a list's queries run on with the rows that they should have. It builds no new table. */
public final class TableVerifier implements Verifier.QueryTables {
    private static final int MOST_EXAMPLE_ROWS = 5;
    /** It needs no column, so it brings a table up to date as any query does, without having it made afresh. */
    private static final Map<String, List<String>> COUNT = Map.of("select", List.of("count()"));

    /** Gives each row's JSON, the same ones every time. */
    private interface RowSet {
        /** Returns false if any was missing. */
        boolean forEach(Consumer<Buffer> rows);
    }

    private final ListShape list;
    private final TableCache cache;
    private final HeldShape shape;
    private final RootRows rows;

    public TableVerifier(ListShape list, TableCache cache, HeldShape shape) {
        this.list = list;
        this.cache = cache;
        this.shape = shape;
        rows = shape.layout().rows();
    }

    @Override
    public List<Key> partitions() {
        cache.dropHeads(list.name()); // Loading one again is as cheap as comparing it.
        return cache.partitions(list.name());
    }

    @Override
    public Optional<List<Verification.Difference>> compare(@Nullable Key partition, Groups groups, boolean repair) {
        ListTable table = current(partition);
        if (table == null) {
            return Optional.empty();
        }
        List<Key> partitions = new ArrayList<>();
        if (partition == null) {
            shape.root().scan(0, Integer.MAX_VALUE, (key, group) -> partitions.add(key));
        } else {
            partitions.add(partition);
        }
        RowFormat format = new RowFormat(table);
        RowSet served = each -> {
            IntStream.range(0, table.rows())
                    .forEach(row -> format.write(column -> table.column(column).get(row), each));
            return true;
        };
        Cursor cursor = new Cursor();
        RowSet expected = each -> partitions.stream()
                .allMatch(key -> rows.forEach(cursor, groups, key, row -> format.write(row::get, each)));
        long[] servedHashes = hashes(served).orElseThrow();
        return hashes(expected).map(expectedHashes -> {
            if (Arrays.equals(servedHashes, expectedHashes)) {
                return List.of();
            }
            if (repair) {
                table.release();
            }
            return List.of(new Verification.Difference(
                    (partition == null ? Key.EMPTY : partition).toString(),
                    lackedBy(expectedHashes, served),
                    lackedBy(servedHashes, expected)));
        });
    }

    private @Nullable ListTable cached(@Nullable Key partition) {
        ListTable table = cache.get(new TableCache.Name(list.name(), partition));
        return table != null && table.shape.equals(shape) ? table : null;
    }

    /** Null where the next query would not be answered from it, or from it and a few deltas. */
    private @Nullable ListTable current(@Nullable Key partition) {
        ListTable table = cached(partition);
        if (table != null
                && partition != null
                && shape.layout().retention() == null
                && !table.isCurrent()
                && table.missedDeltas().isPresent()) {
            List<String> parts = partition.values().stream().map(Value::plain).toList();
            var unused = list.query(parts, COUNT, false).thenAccept(Answer::close);
            table = cached(partition);
        }
        return table != null && table.isCurrent() ? table : null;
    }

    /** Sorted, since a table's rows have no order. */
    private static Optional<long[]> hashes(RowSet set) {
        LongStream.Builder hashes = LongStream.builder();
        return set.forEach(row -> hashes.add(hash(row)))
                ? Optional.of(hashes.build().sorted().toArray())
                : Optional.empty();
    }

    /** The first few rows of the set that the other side does not have. */
    private static String lackedBy(long[] otherHashes, RowSet set) {
        List<String> lacked = new ArrayList<>();
        set.forEach(row -> {
            if (lacked.size() < MOST_EXAMPLE_ROWS && Arrays.binarySearch(otherHashes, hash(row)) < 0) {
                lacked.add(row.toString());
            }
        });
        return lacked.stream().collect(joining(",", "[", "]"));
    }

    private static long hash(Buffer row) {
        return Key.hash(row.array(), 0, row.length(), 0);
    }

    /** Writes the columns that a table has. It leaves out expired rows, which either side may still hold. */
    private final class RowFormat {
        private final Buffer json = new Buffer();
        private final int[] columns;
        private final RowEncoder encoder;
        private final @Nullable Retention retention;
        private final int[] timeColumns;

        RowFormat(ListTable table) {
            List<Field> fields = shape.layout().shape().columns();
            var keep = shape.layout().shape().keep();
            Retention moving = shape.layout().retention();
            retention = moving == null ? null : moving.frozen();
            columns = IntStream.range(0, fields.size()).filter(table::has).toArray();
            encoder = new JsonEncoder(
                    Arrays.stream(columns)
                            .mapToObj(column -> fields.get(column).name())
                            .toList(),
                    false,
                    false);
            timeColumns = Arrays.stream(columns)
                    .filter(column -> keep != null
                            && fields.get(column) instanceof Field.Stored stored
                            && stored.column().equals(keep.column()))
                    .toArray();
        }

        void write(IntFunction<Value> values, Consumer<Buffer> out) {
            for (int column : timeColumns) {
                if (retention != null && !retention.covers(values.apply(column))) {
                    return;
                }
            }
            json.clear();
            for (int i = 0; i < columns.length; i++) {
                values.apply(columns[i]).encode(i, encoder, json);
            }
            encoder.endRow(json);
            out.accept(json);
        }
    }
}
