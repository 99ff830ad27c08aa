package dev.readshape.planner.measure;

import dev.readshape.engine.evaluate.QueryLayout;
import dev.readshape.model.Argument;
import dev.readshape.model.NamedQuery;
import dev.readshape.model.spec.QuerySpec;
import dev.readshape.model.yaml.Text;
import dev.readshape.plan.source.Probe;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Value;
import dev.readshape.planner.evidence.Evidence;
import dev.readshape.planner.figure.Figure;
import dev.readshape.planner.figure.Unit;
import dev.readshape.planner.workload.QueryText;
import dev.readshape.sql.PlanText;
import dev.readshape.sql.Strategy;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tries one of the model's queries on the database, and in memory. */
public record QueryTrial(Evidence evidence, QuerySpec spec, QueryLayout layout) {
    private static final int COUNTED_CALLS = 20;

    /** Counts the records of some calls, and times nothing. Throws {@link Untriable} where no call can be made up. */
    public QueryRecords records(List<List<Text>> given) {
        List<List<Value>> calls = calls(given).stream().limit(COUNTED_CALLS).toList();
        MeasuredQuery sql = sql();
        RunStatistics onDatabase = new RunStatistics();
        int tried = evidence.probe(
                Probe.Access.READ_ONLY,
                probe -> RunStatistics.repeat(
                        calls.size(),
                        i -> onDatabase.count(
                                probe.rowsRead(sql.read().with(calls.get(i)))
                                        .orElseGet(() -> sql.countProcessed(probe, calls.get(i))),
                                0)));
        Figure today = mean(onDatabase, "counted by the database", tried);
        if (layout.shape().strategy() != Strategy.MAINTAINED) {
            return new QueryRecords(today, today);
        }
        try {
            RunStatistics inMemory = new RunStatistics();
            List<Key> answered = evidence.probe(
                    Probe.Access.READ_ONLY,
                    probe -> new MemoryRun(probe, layout).count(keys(calls.subList(0, tried)), inMemory));
            return new QueryRecords(
                    today, mean(inMemory, "visited by look-ups that stop at the limit", answered.size()));
        } catch (CannotRunException e) {
            return new QueryRecords(today, today);
        }
    }

    private static Figure mean(RunStatistics statistics, String how, int calls) {
        return Figure.measured(
                "records",
                Math.max(1, statistics.meanProcessed()),
                Unit.COUNT,
                "%s; the mean of %d calls".formatted(how, calls));
    }

    /** Runs its own SQL, or else the text that a pattern gives in its place. */
    Measurement.Run onDatabase(List<List<Text>> given, @Nullable QueryText text) {
        List<List<Value>> calls = calls(given);
        if (text != null && text.parameterCount() > calls.get(0).size()) {
            throw text.written()
                    .problem(
                            "it has more parameters than the query " + spec.name(),
                            "number them in the order of "
                                    + layout.shape().statement().parameters());
        }
        MeasuredQuery query =
                text == null ? sql() : MeasuredQuery.of(text, evidence.source().dialect());
        return evidence.probe(Probe.Access.READ_ONLY, probe -> query.run(probe, calls));
    }

    Measurement.Run inMemory(List<List<Text>> given) {
        NamedQuery query = layout.shape();
        if (query.strategy() != Strategy.MAINTAINED) {
            throw new CannotRunException("it is %s, since it uses %s, so memory works nothing out for it"
                    .formatted(query.strategy().id(), query.reason()));
        }
        List<Key> calls = keys(calls(given));
        return evidence.probe(Probe.Access.READ_ONLY, probe -> {
            MemoryRun run = new MemoryRun(probe, layout);
            RunStatistics statistics = new RunStatistics();
            List<Key> answered = run.count(calls, statistics);
            RunStatistics.repeat(
                    RunStatistics.MOST_RUNS, i -> statistics.time(run.nanos(answered.get(i % answered.size()))));
            Measurement.Run measured = statistics.toRun(
                    Set.of(),
                    PlanText.of(query.compiled(), query.statement().parameters()),
                    "visited in memory",
                    "worked out in this process, with no network");
            measured.figures()
                    .put(
                            "share_from_memory",
                            "from memory",
                            Unit.PERCENT,
                            Figure.measured(
                                    "from memory",
                                    (double) answered.size() / run.tried(),
                                    Unit.PERCENT,
                                    "of %d calls".formatted(run.tried())));
            return measured;
        });
    }

    private MeasuredQuery sql() {
        return MeasuredQuery.of(
                layout.shape(), evidence.catalog(), evidence.source().dialect());
    }

    private List<List<Value>> calls(List<List<Text>> given) {
        return new SampleCalls(evidence, spec, layout.shape()).calls(given);
    }

    private List<Key> keys(List<List<Value>> calls) {
        return calls.stream()
                .map(call -> layout.shape()
                        .call(call.stream().map(QueryTrial::argument).toList()))
                .toList();
    }

    private static Argument argument(Value value) {
        return value.isNull()
                ? Argument.NULL
                : value.isText() ? new Argument.Quoted(value.asText()) : new Argument.Spelled(value.plain());
    }
}
