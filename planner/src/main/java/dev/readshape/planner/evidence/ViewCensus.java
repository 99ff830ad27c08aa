package dev.readshape.planner.evidence;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.readshape.engine.fetch.Fetcher;
import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.TableView;
import dev.readshape.engine.view.View;
import dev.readshape.plan.catalog.Column;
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
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * Estimates a whole view from the real groups of some keys. Keys are found by sampling rows, which favours those with
 * many; so a key that has {@code m} of its {@code c} rows in the sample weighs {@code m / c}.
 */
record ViewCensus(Probe probe, ToDoubleFunction<Table> rowsOf) {
    static final int SAMPLED_ROWS = 2000;

    /** How many groups a view has, and the bytes of their records. */
    record Size(double groups, double recordBytes) {
        double bytes() {
            return recordBytes + Footprint.indexBytes(groups);
        }
    }

    Size of(TableView view) {
        Map<Key, Double> weights =
                weights(view.scannedTable(), view.scannedKey(), view.selection().forms());
        double[] totals = new double[2];
        Savings savings = new Savings();
        fetch(probe, view, weights.keySet(), (key, group) -> {
            if (!Group.isEmpty(group)) {
                double weight = requireNonNull(weights.get(key));
                totals[0] += weight;
                savings.add(group, weight);
                totals[1] += weight * Footprint.recordBytes(key.bytes().length, group.length);
            }
        });
        return new Size(Math.rint(totals[0]), totals[1] - savings.bytes(view, totals[0]));
    }

    /** Some values of a table's columns, each with the number of distinct values that it stands for. */
    Map<Key, Double> weights(Table table, List<Column> key, List<KeyForm> forms) {
        double rows = rowsOf.applyAsDouble(table);
        String columns = each(key, Column::sql, ", ");
        String sql =
                "WITH readshape_sample AS MATERIALIZED (SELECT %s FROM %s t) SELECT %s, max(readshape_rows), count(*), (SELECT count(*) FROM readshape_sample)"
                                .formatted(
                                        columns,
                                        probe.sample(table, rows, SAMPLED_ROWS),
                                        each(
                                                key,
                                                column ->
                                                        probe.dialect().selectable("s." + column.sql(), column.type()),
                                                ", "))
                        + " FROM (SELECT %1$s, count(*) AS readshape_rows FROM readshape_sample GROUP BY %1$s) s JOIN %2$s t ON %3$s GROUP BY %4$s"
                                .formatted(
                                        columns,
                                        table.sql(),
                                        each(key, column -> "t.%1$s = s.%1$s".formatted(column.sql()), " AND "),
                                        Sql.columns("s", key));
        Map<Key, Double> weights = new LinkedHashMap<>();
        int width = key.size();
        probe.read()
                .query(
                        Sql.of(sql),
                        types(key, 3),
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

    /** The types of a key's columns, and of some numbers after them. */
    static List<ColumnType> types(List<Column> key, int numbers) {
        return Stream.concat(key.stream().map(Column::type), Collections.nCopies(numbers, ColumnType.BIGINT).stream())
                .toList();
    }

    static String each(List<Column> columns, Function<Column, String> sql, String separator) {
        return columns.stream().map(sql).collect(joining(separator));
    }
}
