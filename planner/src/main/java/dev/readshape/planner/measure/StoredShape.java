package dev.readshape.planner.measure;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.readshape.model.Shape;
import dev.readshape.model.ShapeSql;
import dev.readshape.plan.source.Dialect;
import dev.readshape.plan.source.Probe;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.value.Value;
import dev.readshape.planner.measure.MeasuredQuery.Template;
import dev.readshape.planner.outline.JoinSql;
import dev.readshape.planner.outline.Outline;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A shape as a table of finished documents, which is how the split layout looks to a database. */
record StoredShape(Outline outline, Dialect dialect, String table) {
    /** The shape's own SQL, for one key. */
    MeasuredQuery fromTables() {
        String ofKey = MeasuredQuery.matching(
                shape().key().stream().map(column -> "t." + column.sql()).toList());
        return new MeasuredQuery(
                Template.inOrder(with() + "SELECT document FROM readshape_shape WHERE " + byKey(), keySize()),
                Template.inOrder(new JoinSql(outline, dialect, shape().table().sql(), ofKey).records(), keySize()));
    }

    MeasuredQuery fromCopy() {
        return MeasuredQuery.byKey("document", table, keyNames());
    }

    /** Writes one document of a key again. */
    Template rewrite(Probe probe) {
        return Template.inOrder(
                "UPDATE %1$s SET document = document WHERE %2$s = (SELECT %2$s FROM %1$s WHERE %3$s LIMIT 1)"
                        .formatted(table, probe.rowAddress(), byKey()),
                keySize());
    }

    /** Makes the table, with the documents of as many of the keys as there is time for. Returns those keys. */
    List<List<Value>> create(Probe probe, List<List<Value>> keys) {
        probe.execute(
                Sql.of("CREATE TEMP TABLE %s AS %sSELECT * FROM readshape_shape LIMIT 0".formatted(table, with())));
        if (keySize() > 0) {
            probe.execute(Sql.of("CREATE %sINDEX %2$s_key ON %2$s (%3$s)"
                    .formatted(outline.isList() ? "" : "UNIQUE ", table, String.join(", ", keyNames()))));
        }
        List<List<Value>> distinct =
                keys.stream().map(key -> key.subList(0, keySize())).distinct().toList();
        Template insert = Template.inOrder(
                "INSERT INTO %s %sSELECT * FROM readshape_shape WHERE %s".formatted(table, with(), byKey()), keySize());
        return distinct.subList(
                0, RunStatistics.repeat(distinct.size(), i -> probe.execute(insert.with(distinct.get(i)))));
    }

    Shape shape() {
        return requireNonNull(outline.bound());
    }

    private int keySize() {
        return shape().key().size();
    }

    private List<String> keyNames() {
        return IntStream.range(0, keySize()).mapToObj(i -> "k" + i).toList();
    }

    private String with() {
        return "WITH readshape_shape(%s) AS (%s) "
                .formatted(
                        Stream.concat(keyNames().stream(), Stream.of("document"))
                                .collect(joining(", ")),
                        dialect.escape(ShapeSql.of(shape(), dialect)));
    }

    private String byKey() {
        return MeasuredQuery.matching(keyNames());
    }
}
