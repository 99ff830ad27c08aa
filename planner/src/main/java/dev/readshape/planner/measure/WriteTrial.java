package dev.readshape.planner.measure;

import static java.util.stream.Collectors.joining;

import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Probe;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.value.Value;
import dev.readshape.planner.evidence.Evidence;
import dev.readshape.planner.measure.MeasuredQuery.Template;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Tries a write on a scratch copy of some of a table. An insert puts back real rows that were taken out of the copy.
 * In the split layout, each write also rewrites a document in every shape that the table feeds.
 *
 * @param counted the column that an increment raises; null for an insert
 */
record WriteTrial(Evidence evidence, Table table, @Nullable Column counted) {
    private static final String COPY = "scratch_rows";
    private static final int COPIED_ROWS = 10_000;
    private static final int DOCUMENTS = 10;

    /** A statement, and the arguments that it takes in turn. */
    private record Write(Template statement, List<List<Value>> arguments) {
        Sql call(int turn) {
            return statement.with(arguments.get(turn % arguments.size()));
        }
    }

    Measurement.Run run(List<StoredShape> fed) {
        List<List<List<Value>>> keys = fed.stream()
                .map(stored -> new Arguments(evidence)
                        .keysOf(stored.shape(), stored.shape().key()))
                .toList();
        return evidence.probe(Probe.Access.SCRATCH, probe -> {
            List<Write> writes = new ArrayList<>(List.of(onCopy(probe)));
            for (int i = 0; i < fed.size(); i++) {
                writes.add(new Write(
                        fed.get(i).rewrite(probe),
                        fed.get(i)
                                .create(
                                        probe,
                                        keys.get(i).stream().limit(DOCUMENTS).toList())));
            }
            RunStatistics statistics = new RunStatistics();
            RunStatistics.repeat(writes.get(0).arguments().size(), turn -> {
                List<Probe.Outcome> outcomes = writes.stream()
                        .map(write -> probe.execute(write.call(turn)))
                        .toList();
                statistics.count(
                        outcomes.stream()
                                .mapToDouble(outcome -> (double) outcome.rows())
                                .sum(),
                        0);
                statistics.time(
                        outcomes.stream().mapToLong(Probe.Outcome::nanos).sum());
            });
            return statistics.toRun(
                    writes.stream()
                            .flatMap(write -> probe.tables(write.call(0)).stream())
                            .collect(Collectors.toSet()),
                    writes.stream()
                            .flatMap(write -> probe.steps(write.call(0)).stream())
                            .toList());
        });
    }

    private Write onCopy(Probe probe) {
        String columns = table.columns().stream().map(Column::sql).collect(joining(", "));
        probe.createCopy(table, COPY);
        if (probe.execute(Sql.of("INSERT INTO %s (%s) SELECT %2$s FROM %s LIMIT %s"
                                .formatted(COPY, columns, table.sql(), COPIED_ROWS)))
                        .rows()
                == 0) {
            throw new CannotRunException(table + " has no row to try a write with");
        }
        String some = "SELECT %s FROM %s LIMIT %s".formatted(probe.rowAddress(), COPY, RunStatistics.MOST_RUNS);
        if (counted != null) {
            return new Write(
                    Template.inOrder(
                            "UPDATE %1$s SET %2$s = %2$s + 1 WHERE %3$s = ?"
                                    .formatted(COPY, counted.sql(), probe.rowAddress()),
                            1),
                    probe.values(Sql.of(some)));
        }
        int width = table.columns().size();
        return new Write(
                Template.inOrder(
                        "INSERT INTO %s (%s) VALUES (%s)"
                                .formatted(COPY, columns, String.join(", ", Collections.nCopies(width, "?"))),
                        width),
                probe.values(Sql.of("DELETE FROM %s WHERE %s IN (%s) RETURNING %s"
                        .formatted(COPY, probe.rowAddress(), some, columns))));
    }
}
