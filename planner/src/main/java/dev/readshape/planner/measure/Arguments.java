package dev.readshape.planner.measure;

import static java.util.stream.Collectors.joining;

import dev.readshape.model.Shape;
import dev.readshape.model.yaml.Text;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Probe;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.value.Value;
import dev.readshape.planner.evidence.Evidence;
import dev.readshape.planner.outline.JoinSql;
import dev.readshape.planner.workload.QueryText;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;

/** Finds the values to run a pattern with. */
record Arguments(Evidence evidence) {

    static List<List<Value>> given(List<List<Text>> sets) {
        return sets.stream()
                .map(set -> set.stream().map(Arguments::value).toList())
                .toList();
    }

    /** A bare whole number is one, as {@code LIMIT ?} needs. Anything else is text, for the database to convert. */
    static Value value(Text text) {
        return !text.quoted() && text.value().matches("0|-?[1-9]\\d{0,17}")
                ? Value.of(Long.parseLong(text.value()))
                : Value.of(text.value());
    }

    /** The column of the table that each parameter is compared with, beyond those already known. */
    static List<Column> columnsOf(QueryText query, Table table, List<Column> known) {
        List<Column> columns = new ArrayList<>(known);
        while (columns.size() < query.parameterCount()) {
            int parameter = columns.size() + 1;
            columns.add(query.comparedWith(parameter, "[=<>]=?")
                    .map(table::findColumn)
                    .flatMap(Optional::stream)
                    .findFirst()
                    .orElseThrow(
                            () -> new CannotRunException("parameter %d is compared with no column of %s, so give `with`"
                                    .formatted(parameter, table))));
        }
        return columns;
    }

    List<List<Value>> keysOf(Shape shape, List<Column> columns) {
        return sampled(
                shape.table(), columns, JoinSql.filter(shape, evidence.source().dialect()));
    }

    /** Values of the columns from real rows, in a shuffled order. */
    List<List<Value>> sampled(Table table, List<Column> columns, String condition) {
        if (columns.isEmpty()) {
            return List.of(List.of());
        }
        List<List<Value>> values = new ArrayList<>(evidence.probe(
                Probe.Access.READ_ONLY,
                probe -> probe.values(Sql.of("SELECT DISTINCT %s FROM %s t WHERE %s AND %s"
                        .formatted(
                                Sql.columns("t", columns),
                                evidence.sampleSql(probe, table),
                                columns.stream()
                                        .map(column -> column.sql() + " IS NOT NULL")
                                        .collect(joining(" AND ")),
                                condition)))));
        if (values.isEmpty()) {
            throw new CannotRunException("no row of %s was found to take arguments from".formatted(table));
        }
        Collections.shuffle(values, new Random(1));
        return values.subList(0, Math.min(values.size(), RunStatistics.MOST_RUNS));
    }
}
