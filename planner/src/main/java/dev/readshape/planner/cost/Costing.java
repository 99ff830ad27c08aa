package dev.readshape.planner.cost;

import static java.util.stream.Collectors.joining;

import dev.readshape.model.error.Problems;
import dev.readshape.planner.figure.Figure;
import dev.readshape.planner.figure.FigureSet;
import dev.readshape.planner.figure.Unit;
import dev.readshape.planner.workload.AccessPattern;
import dev.readshape.planner.workload.Workload;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Puts a plan together from its parts, and draws its conclusions. */
final class Costing {
    private final PlanContext context;
    private final List<ShapeCost> shapes;
    private final List<QueryCost> queries;
    private final List<PatternCost> patterns;
    private final LayoutCosts layouts;

    Costing(PlanContext context) {
        this.context = context;
        shapes = context.outlines.stream()
                .map(outline -> new ShapeCost(context, outline))
                .toList();
        queries = context.model.queries().stream()
                .map(spec -> new QueryCost(context, spec))
                .toList();
        patterns = Problems.mapAll(
                context.workload.patterns(), pattern -> new PatternCost(context, pattern, shapes, queries));
        layouts = new LayoutCosts(context, shapes, QueryCost.sharedMemory(context, queries), patterns);
    }

    CostPlan plan(@Nullable String source) {
        CostPlan.Both totals = new CostPlan.Both(layouts.layout(false), layouts.layout(true));
        CostPlan.Both capacity =
                new CostPlan.Both(layouts.capacity(layouts.load(false)), layouts.capacity(layouts.load(true)));
        Adviser adviser = new Adviser(context.workload.limits(), patterns);
        FigureSet advised = layouts.capacity(adviser.load());
        Map<String, FigureSet> tableFigures = new LinkedHashMap<>();
        context.tables().forEach(table -> tableFigures.put(table.name(), table.figures()));
        Map<String, FigureSet> shapeFigures = new LinkedHashMap<>();
        shapes.forEach(shape -> shapeFigures.put(shape.outline.name(), shape.figures(layouts.recordBytes())));
        List<CostPlan.Load> loads = patterns.stream()
                .map(each -> new CostPlan.Load(
                        each.pattern.name().value(),
                        each.pattern.description(),
                        new CostPlan.Both(each.figures(false), each.figures(true)),
                        adviser.adviceOn(each)))
                .toList();
        StreamCosts streams = new StreamCosts(context);
        List<CostPlan.Topic> topics = streams.streams();
        addNotes();
        return new CostPlan(
                source,
                context.scale.value(),
                summary(adviser, totals, capacity.single(), advised, topics),
                List.copyOf(context.notes),
                totals,
                LayoutCosts.factors(totals.single(), totals.split()),
                capacity,
                advised,
                limits(),
                tableFigures,
                shapeFigures,
                queries.stream().map(QueryCost::toPlan).toList(),
                loads,
                topics,
                Problems.mapAll(context.model.sinks(), sink -> streams.sink(sink, shapes)),
                layouts.growth());
    }

    private FigureSet limits() {
        Workload.Limits limits = context.workload.limits();
        FigureSet figures = new FigureSet();
        figures.put("reads_per_s", "reads", Unit.PER_SECOND, limits.reads());
        figures.put("records_per_s", "records", Unit.PER_SECOND, limits.records());
        figures.put("writes_per_s", "writes", Unit.PER_SECOND, limits.writes());
        figures.put("storage_gb", "storage", Unit.BYTES, limits.storage());
        figures.put("memory_gb", "memory for Readshape", Unit.BYTES, limits.memory());
        return figures;
    }

    private void addNotes() {
        if (context.model.proxy() != null) {
            context.notes.add("The proxy is not counted. `readshape plan --statements` estimates it.");
        }
        if (!queries.isEmpty()) {
            context.notes.add(
                    context.evidence == null
                            ? "Only the source can tell a query's strategy and memory. Each is taken to be maintained, and its memory is not counted."
                            : "A query's memory is that of its views with every key loaded. The total counts once a view that several queries share.");
        }
        for (PatternCost each : patterns) {
            if (each.pattern.rate() == null && each.pattern.scan().window() == null) {
                context.notes.add(
                        "%s has neither a `window` nor a `rate`, so it adds no load.".formatted(each.pattern.name()));
            }
        }
        for (ShapeCost shape : shapes) {
            String name = shape.outline.name();
            if (shape.rewrites.value() > 0) {
                context.notes.add(
                        "Daily growth counts each document of %s once. A store of whole documents writes one again at each change: %s more."
                                .formatted(
                                        name, Unit.BYTES_PER_DAY.format(shape.rewrites.value() * shape.bytes.value())));
            }
            if (shape.worstFanOut.value() >= 2) {
                context.notes.add("One change to %s can alter %s documents of %s. A sink rewrites each of them."
                        .formatted(
                                shape.worstTable.name(),
                                Unit.COUNT.format(Math.rint(shape.worstFanOut.value())),
                                name));
            }
            if (shape.outline.spec().onDemand()
                    && shape.given(AccessPattern::active).isEmpty()) {
                context.notes.add(
                        "%s loads on demand, so its memory is an upper bound. Give a pattern's `active` for a closer one."
                                .formatted(name));
            }
            if (!shape.outline.spec().search().isEmpty()) {
                context.notes.add("The search index of %s is not counted.".formatted(name));
            }
        }
    }

    /** A sentence for the patterns that the model's own shapes relieve, and one for those that have none yet. */
    private List<String> conclusions(Adviser adviser) {
        Map<Boolean, String> moved = patterns.stream()
                .filter(each -> adviser.adviceOn(each).verdict().moves())
                .collect(Collectors.partitioningBy(
                        each -> each.isInModel,
                        Collectors.mapping(each -> each.pattern.name().value(), joining(", "))));
        List<String> sentences = new ArrayList<>();
        Optional.ofNullable(moved.get(true))
                .filter(names -> !names.isEmpty())
                .ifPresent(names -> sentences.add("Readshape pays for %s.".formatted(names)));
        Optional.ofNullable(moved.get(false))
                .filter(names -> !names.isEmpty())
                .ifPresent(names ->
                        sentences.add("Readshape would pay for %s, once the model has a shape or a counter for each."
                                .formatted(names)));
        return sentences.isEmpty() ? List.of("The load does not call for Readshape.") : sentences;
    }

    private List<String> summary(
            Adviser adviser, CostPlan.Both totals, FigureSet single, FigureSet advised, List<CostPlan.Topic> topics) {
        List<String> summary = new ArrayList<>();
        if (!patterns.isEmpty()) {
            summary.addAll(conclusions(adviser));
            Figure engines = single.get("engines");
            summary.add(
                    engines.value() == 1
                            ? "Everything fits one database engine."
                            : "As it stands, the load needs %s database engines. With the advice below, it needs %s."
                                    .formatted(engines, advised.get("engines")));
        }
        if (!shapes.isEmpty() || (!queries.isEmpty() && context.evidence != null)) {
            Figure memory = totals.split().get("memory_bytes");
            Figure limit = context.workload.limits().memory();
            summary.add("Readshape would hold the model in " + memory
                    + (memory.value() <= limit.value()
                            ? "."
                            : ", which is past the limit of %s: shorten `keep`, or use `load: on-demand`."
                                    .formatted(limit)));
        }
        if (!topics.isEmpty()) {
            summary.add("The streams store %s in all."
                    .formatted(Unit.BYTES.format(topics.stream()
                            .mapToDouble(topic -> topic.figures().get("held_gb").value())
                            .sum())));
        }
        if (patterns.isEmpty() && topics.isEmpty()) {
            summary.add(
                    "To learn whether Readshape pays, or an index would do, give the model a `workload` with your rates;"
                            + " see docs/planning.md.");
        }
        return summary;
    }
}
