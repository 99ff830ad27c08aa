package dev.readshape.planner.evidence;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.readshape.engine.fetch.Fetcher;
import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.TableView;
import dev.readshape.engine.view.View;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Probe;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.KeyForm;
import dev.readshape.plan.value.Row;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Estimates a whole view from the real groups of some keys. Keys are found by sampling rows, which favours those with
 * many; so a key that has {@code m} of its {@code c} rows in the sample weighs {@code m / c}.
 */
record ViewSampler(Probe probe, Evidence evidence) {

    /** How many groups a view has, the bytes of their records, and their rows where those were counted. */
    record Size(double groups, double recordBytes, double rows) {
        Size(double groups, double recordBytes) {
            this(groups, recordBytes, 0);
        }

        double bytes() {
            return recordBytes + Footprint.indexBytes(groups);
        }
    }

    Size of(TableView view) {
        Map<Key, Double> weights = view.scannedKeySql().isEmpty()
                ? Map.of(new Key(new byte[0]), 1.0)
                : weights(
                        view.scannedTable(),
                        view.scannedKeySql(),
                        view.scannedKeyTypes(),
                        view.selection().forms());
        double[] totals = new double[3];
        DictionarySavings savings = new DictionarySavings();
        fetch(probe, view, weights.keySet(), (key, group) -> {
            if (!Group.isEmpty(group)) {
                double weight = requireNonNull(weights.get(key));
                totals[0] += weight;
                savings.add(group, weight);
                totals[1] += weight * Footprint.recordBytes(key.bytes().length, group.length);
                totals[2] += weight * rows(view, group);
            }
        });
        return new Size(Math.rint(totals[0]), totals[1] - savings.bytes(view, totals[0]), totals[2]);
    }

    /** A group that is too large to hold has no rows to count. */
    private double rows(TableView view, byte[] group) {
        return group[0] == Group.TOO_LARGE
                ? evidence.statistics(view.scannedTable()).rows()
                : Group.rows(group, view.width()).size();
    }

    /** Some values of a key, whose parts are SQL over the alias {@code t}, each with the number of distinct values that it stands for. */
    Map<Key, Double> weights(Table table, List<String> key, List<ColumnType> types, List<KeyForm> forms) {
        double rows = evidence.statistics(table).rows();
        List<Integer> parts = IntStream.range(0, key.size()).boxed().toList();
        String sql = """
                WITH readshape_sample AS MATERIALIZED (SELECT %1$s FROM %2$s t)
                SELECT %3$s, max(readshape_rows), count(*), (SELECT count(*) FROM readshape_sample)
                FROM (SELECT %4$s, count(*) AS readshape_rows FROM readshape_sample s GROUP BY %4$s) s
                JOIN %5$s t ON %6$s GROUP BY %4$s""".formatted(
                        each(parts, i -> key.get(i) + " AS k" + i, ", "),
                        evidence.sampleSql(probe, table),
                        each(parts, i -> probe.dialect().selectable("s.k" + i, types.get(i)), ", "),
                        each(parts, i -> "s.k" + i, ", "),
                        table.sql(),
                        each(parts, i -> key.get(i) + " = s.k" + i, " AND "));
        Map<Key, Double> weights = new LinkedHashMap<>();
        int width = key.size();
        probe.read()
                .query(
                        Sql.of(sql),
                        withNumbers(types, 3),
                        row -> weights.put(
                                key(row, forms),
                                rows
                                        * row.get(width).asDouble()
                                        / row.get(width + 1).asDouble()
                                        / row.get(width + 2).asDouble()));
        return weights;
    }

    static void fetch(Probe probe, View view, Collection<Key> keys, BiConsumer<Key, byte[]> groups) {
        Fetcher.batches(List.copyOf(keys)).forEach(batch -> view.fetch(probe.read(), batch, groups));
    }

    /** The key in a row's first cells. */
    static Key key(Row row, List<KeyForm> forms) {
        Buffer key = new Buffer();
        for (int i = 0; i < forms.size(); i++) {
            forms.get(i).write(row.get(i), key);
        }
        return new Key(key.toArray());
    }

    /** Some types, and those of some numbers after them. */
    static List<ColumnType> withNumbers(List<ColumnType> types, int numbers) {
        return Stream.concat(types.stream(), Collections.nCopies(numbers, ColumnType.BIGINT).stream())
                .toList();
    }

    static <T> String each(List<T> items, Function<T, String> sql, String separator) {
        return items.stream().map(sql).collect(joining(separator));
    }
}
