package dev.readshape.planner.cost;

import static java.util.Objects.requireNonNull;

import dev.readshape.engine.evaluate.QueryLayout;
import dev.readshape.engine.layout.ViewSet;
import dev.readshape.engine.view.MissingIndexes;
import dev.readshape.model.error.ModelException;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.spec.QuerySpec;
import dev.readshape.planner.evidence.Evidence;
import dev.readshape.planner.evidence.ViewSize;
import dev.readshape.planner.figure.Figure;
import dev.readshape.planner.figure.FigureSet;
import dev.readshape.planner.figure.Unit;
import dev.readshape.planner.measure.CannotRunException;
import dev.readshape.planner.measure.QueryRecords;
import dev.readshape.planner.measure.QueryTrial;
import dev.readshape.planner.workload.AccessPattern;
import dev.readshape.sql.Strategy;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one of the model's queries holds in memory, and how much of its load that takes off the database. */
final class QueryCost {

    /** A {@code CREATE INDEX} for each that filling its views needs. */
    final List<String> missingIndexes;

    private final PlanContext context;
    private final QuerySpec spec;

    /** Null without a source. */
    private final @Nullable QueryLayout layout;

    QueryCost(PlanContext context, QuerySpec spec) {
        this.context = context;
        this.spec = spec;
        Evidence evidence = context.evidence;
        layout = evidence == null ? null : evidence.query(context.model, spec);
        missingIndexes = evidence == null
                ? List.of()
                : MissingIndexes.of(requireNonNull(layout).views(), evidence.catalog());
    }

    /** The memory of all the queries, with the views that they would share. */
    static Figure sharedMemory(PlanContext context, List<QueryCost> queries) {
        List<ViewSet> own = queries.stream()
                .<ViewSet>flatMap(query -> Stream.ofNullable(query.layout))
                .toList();
        return memory(context, ViewSet.share(own, List.of())).named("the queries' memory", Unit.BYTES);
    }

    /** How it is answered, and why. */
    String description() {
        if (layout == null) {
            return "It is a query, whose strategy only the source can tell.";
        }
        String reason = layout.shape().reason();
        return switch (layout.shape().strategy()) {
            case MAINTAINED -> "It is maintained: memory works out its answers, after a change too.";
            case CACHED ->
                "It is cached, since it uses %s: after a change, the database answers once.".formatted(reason);
            case PASSED -> "It is passed to the database each time, since it uses %s.".formatted(reason);
        };
    }

    boolean isFedBy(TableCost table) {
        return layout != null
                && layout.watches().stream()
                        .anyMatch(watch -> watch.table().toString().equals(table.name()));
    }

    /** Without a source, it is taken to be maintained. */
    Strategy strategy() {
        return layout == null ? Strategy.MAINTAINED : layout.shape().strategy();
    }

    /** As the pattern gives them, or else as some calls on the source show. */
    QueryRecords records(AccessPattern pattern) {
        if (pattern.records() != null) {
            return new QueryRecords(pattern.records(), pattern.records());
        }
        String obstacle = "there is no source to ask";
        if (context.evidence != null) {
            try {
                return new QueryTrial(context.evidence, spec, requireNonNull(layout))
                        .records(pattern.trial().arguments());
            } catch (ModelException e) {
                throw e;
            } catch (CannotRunException | ReadshapeException e) {
                obstacle = String.valueOf(e.getMessage());
            }
        }
        context.notes.add("%s is taken to handle one record a run, because %s. Give its `records`."
                .formatted(pattern.name(), obstacle));
        Figure one = Figure.assumed("records", 1, Unit.COUNT, obstacle);
        return new QueryRecords(one, one);
    }

    CostPlan.Query toPlan() {
        FigureSet figures = new FigureSet();
        if (layout != null) {
            figures.put("memory_bytes", "memory in Readshape", Unit.BYTES, memory(context, List.of(layout)));
        }
        return new CostPlan.Query(
                spec.name().value(),
                layout == null ? null : layout.shape().strategy().id(),
                description(),
                missingIndexes,
                figures);
    }

    private static Figure memory(PlanContext context, List<ViewSet> layouts) {
        return Figure.sum(ViewSize.held(layouts), view -> {
            TableCost table = context.boundTable(view.scannedTable().toString());
            return table.isStillEmpty()
                    ? ViewSize.assumed(view, table.rows().value(), "its table is still empty")
                            .bytes()
                    : requireNonNull(context.evidence).size(view).bytes().times(table.growth());
        });
    }
}
