package dev.readshape.planner.cost;

import static java.util.Objects.requireNonNullElse;

import dev.readshape.model.spec.ModelSpec;
import dev.readshape.model.yaml.Text;
import dev.readshape.planner.figure.Basis;
import dev.readshape.planner.figure.Figure;
import dev.readshape.planner.figure.FigureSet;
import dev.readshape.planner.figure.Unit;
import dev.readshape.planner.measure.QueryRecords;
import dev.readshape.planner.workload.AccessPattern;
import dev.readshape.planner.workload.AccessPattern.Verb;
import dev.readshape.sql.Strategy;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The load that one pattern puts on each layout. */
final class PatternCost {
    /** What a counter is taken to have until the model declares one. */
    private static final Figure USUAL_FLUSH = Figure.assumed("flush", 5, Unit.SECONDS, "a counter's default");

    private static final Figure CACHE_MISSES = Figure.assumed(
            "misses",
            0.5,
            Unit.PERCENT,
            "a cached answer lasts only until a change, and the pattern gives no `misses`");

    final AccessPattern pattern;

    /** The document or list that answers it in the split layout. */
    final @Nullable ShapeCost shape;

    /** The query that it calls. */
    final @Nullable QueryCost query;

    /** Whether the model has the shape, query or counter that would take it off the database. */
    final boolean isInModel;

    /** Operations a second. A scan that has a window is one long operation, and counts as none. */
    final Figure rate;

    /** Runs a second. */
    final Figure runs;

    final Figure singleRecords;
    final Figure splitRecords;

    /** The records of one run in the single layout at its best: with every index, and no needless join. */
    final Figure bestRecords;

    /** The share of its reads that the database would still answer beside a shape. */
    final Figure missShare;

    /** A {@code CREATE INDEX} for each. */
    final List<String> missingIndexes;

    /** What both stores do in the split layout. */
    final Figure splitOperations;

    private final PlanContext context;

    PatternCost(PlanContext context, AccessPattern pattern, List<ShapeCost> shapes, List<QueryCost> queries) {
        this.context = context;
        this.pattern = pattern;
        shape = pattern.shapeIn(context.model)
                .map(spec -> shapes.get(context.model.shapes().indexOf(spec)))
                .orElse(null);
        query = pattern.queryIn(context.model)
                .map(spec -> queries.get(context.model.queries().indexOf(spec)))
                .orElse(null);
        isInModel = shape != null
                || query != null
                || pattern.counterIn(context.model).isPresent();
        rate = pattern.rate() == null ? Figure.ZERO : context.scaled(pattern.rate());
        Figure window = pattern.scan().window();
        runs = window == null ? rate : Figure.ONE.over(window);
        missShare = switch (strategy()) {
            case MAINTAINED -> requireNonNullElse(pattern.misses(), Figure.ZERO);
            case CACHED -> requireNonNullElse(pattern.misses(), CACHE_MISSES);
            case PASSED -> Figure.ONE;
        };

        Figure today;
        Figure best;
        Figure rows;
        if (query != null) {
            QueryRecords counted = query.records(pattern);
            today = counted.today();
            best = query.missingIndexes.isEmpty() ? today : counted.needed();
            rows = missShare.value() < 1 ? Figure.ONE : today;
            missingIndexes = query.missingIndexes;
        } else {
            rows = rows();
            today = requireNonNullElse(pattern.records(), rows.times(recordsPerRow()));
            best = shape == null ? rows : rows.times(shape.records).times(shape.joins.shareLeftByIndexes());
            missingIndexes = shape == null ? List.of() : Indexes.missing(shape.outline);
        }
        singleRecords = today.named(pattern.name() + " records today", Unit.COUNT);
        bestRecords = best.atLeast(Figure.ONE).atMost(today).named(pattern.name() + " records at best", Unit.COUNT);
        splitRecords = rows.named(pattern.name() + " records", Unit.COUNT);

        if (pattern.verb().writes()) {
            TableCost table = table();
            long fed = shapes.stream()
                            .filter(each -> each.fanOuts.containsKey(table))
                            .count()
                    + queries.stream().filter(each -> each.isFedBy(table)).count();
            splitOperations = (isInModel ? rate : Figure.ZERO)
                    .plus(split().writes()
                            .times(Figure.ONE.plus(
                                    Figure.constant((double) fed).named("shapes fed by " + table.name(), Unit.COUNT))));
        } else {
            splitOperations = rate;
        }
    }

    DatabaseLoad single() {
        return load(singleRecords, Figure.ONE, rate);
    }

    /** With every index and no needless join, but nothing in Readshape. */
    DatabaseLoad atBest() {
        return load(bestRecords, Figure.ONE, rate);
    }

    /** The same beside a shape or a counter, whether or not the model has one. */
    DatabaseLoad moved() {
        return load(bestRecords, missShare, rowWrites());
    }

    /** Beside what the model has. */
    DatabaseLoad split() {
        return isInModel ? load(singleRecords, missShare, rowWrites()) : load(splitRecords, Figure.ONE, rate);
    }

    FigureSet figures(boolean split) {
        FigureSet figures = new FigureSet();
        figures.put("ops_per_s", "operations", Unit.PER_SECOND, split ? splitOperations : rate);
        if (!pattern.verb().writes()) {
            Figure records =
                    figures.put("records_per_read", "records a run", Unit.COUNT, split ? splitRecords : singleRecords);
            figures.put("records_per_s", "records", Unit.PER_SECOND, runs.times(records));
        }
        return figures;
    }

    private Strategy strategy() {
        if (pattern.adHoc() || pattern.verb() == Verb.TRAVERSE) {
            return Strategy.PASSED;
        }
        if (query != null) {
            return query.strategy();
        }
        return shape == null ? Strategy.MAINTAINED : shape.outline.strategy();
    }

    private DatabaseLoad load(Figure records, Figure share, Figure writes) {
        return pattern.verb().writes()
                ? new DatabaseLoad(Figure.ZERO, Figure.ZERO, writes)
                : new DatabaseLoad(rate.times(share), runs.times(records).times(share), Figure.ZERO);
    }

    /** The table that it starts from, unless it calls a query. */
    private TableCost table() {
        return context.table(pattern.tableIn(context.model));
    }

    /** The rows of its own table, or the documents, that one run wants. */
    private Figure rows() {
        if (pattern.verb() == Verb.SCAN) {
            return pattern.records() == null ? scannedRows() : pattern.records().over(recordsPerRow());
        }
        if (shape == null) {
            return requireNonNullElse(pattern.records(), Figure.ONE);
        }
        if (!shape.outline.isList()) {
            return Figure.ONE;
        }
        if (pattern.records() != null) {
            return pattern.records().over(shape.records);
        }
        if (shape.tenants == null) {
            throw pattern.name()
                    .problem(
                            "the size of a partition of %s is not known".formatted(pattern.subject()),
                            "say how many there are, as in `tenants: 5000`");
        }
        return shape.documents.over(shape.tenants);
    }

    private Figure scannedRows() {
        TableCost table = table();
        Figure period = pattern.scan().period();
        if (period != null && table.inserts().basis() == Basis.ASSUMED) {
            throw pattern.name()
                    .problem(
                            "the rows in a `period` of %s are not known".formatted(table.name()),
                            "give the table's `inserts` under workload.tables, or the pattern's `records`");
        }
        Figure rows = period == null
                ? (shape == null ? table.rows() : shape.documents)
                : table.inserts().times(period);
        return pattern.tenants() != null && pattern.rate() != null
                ? rows.over(context.scaled(pattern.tenants()))
                : rows;
    }

    private Figure recordsPerRow() {
        List<Text> joins = pattern.scan().joins();
        if (joins.isEmpty()) {
            return shape == null ? Figure.ONE : shape.records;
        }
        List<Figure> fanOuts = joins.stream()
                .map(join -> context.table(join).rowsPer(table()))
                .filter(fanOut -> fanOut.value() > 1)
                .toList();
        return Figure.sum(fanOuts, fanOut -> fanOut).atLeast(Figure.ONE).named("fan-out of the joins", Unit.COUNT);
    }

    /** A counter writes each row that is in use once a flush, or sooner when its batch fills. */
    private Figure rowWrites() {
        if (pattern.verb() != Verb.INCREMENT) {
            return rate;
        }
        Optional<ModelSpec.CounterSpec> counter = pattern.counterIn(context.model);
        Figure flush = counter.map(declared -> Figure.given(
                        "flush",
                        declared.flush().toMillis() / 1000.0,
                        Unit.SECONDS,
                        declared.name().at()))
                .orElse(USUAL_FLUSH);
        Figure rows = pattern.active() == null ? table().rows() : context.scaled(pattern.active());
        return rows.over(flush)
                .atLeast(counter.map(declared -> rate.over(Figure.constant(declared.batch())))
                        .orElse(Figure.ZERO))
                .atMost(rate)
                .named(pattern.name() + " row writes", Unit.PER_SECOND);
    }
}
