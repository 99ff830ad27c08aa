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
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Puts a plan together from its parts, and draws its conclusions. */
final class Costing {
    private final Facts facts;
    private final List<ShapeCost> shapes;
    private final List<PatternCost> patterns;
    private final LayoutCosts layouts;

    Costing(Facts facts) {
        this.facts = facts;
        shapes = facts.outlines.stream()
                .map(outline -> new ShapeCost(facts, outline))
                .toList();
        patterns = Problems.mapAll(facts.workload.patterns(), pattern -> new PatternCost(facts, pattern, shapes));
        layouts = new LayoutCosts(facts, shapes, patterns);
    }

    CostPlan plan(@Nullable String source) {
        CostPlan.Both totals = new CostPlan.Both(layouts.layout(false), layouts.layout(true));
        CostPlan.Both capacity = new CostPlan.Both(layouts.capacity(false), layouts.capacity(true));
        Map<String, FigureSet> tableSheets = new LinkedHashMap<>();
        facts.tables().forEach(table -> tableSheets.put(table.name(), table.sheet()));
        Map<String, FigureSet> shapeSheets = new LinkedHashMap<>();
        shapes.forEach(shape -> shapeSheets.put(shape.outline.name(), shape.sheet(layouts.recordBytes())));
        List<CostPlan.Load> loads = patterns.stream()
                .map(each -> new CostPlan.Load(
                        each.pattern.name().value(),
                        each.pattern.description(),
                        new CostPlan.Both(each.sheet(false), each.sheet(true)),
                        Adviser.advise(facts, each, patterns)))
                .toList();
        StreamCosts streams = new StreamCosts(facts);
        List<CostPlan.Topic> topics = streams.streams();
        addNotes();
        return new CostPlan(
                source,
                facts.scale.value(),
                summary(loads, totals, capacity, topics),
                List.copyOf(facts.notes),
                totals,
                LayoutCosts.factors(totals.single(), totals.split()),
                capacity,
                limits(),
                tableSheets,
                shapeSheets,
                loads,
                topics,
                Problems.mapAll(facts.model.sinks(), sink -> streams.sink(sink, shapes)),
                layouts.growth());
    }

    private FigureSet limits() {
        Workload.Limits limits = facts.workload.limits();
        FigureSet sheet = new FigureSet();
        sheet.put("reads_per_s", "reads", Unit.PER_SECOND, limits.reads());
        sheet.put("records_per_s", "records", Unit.PER_SECOND, limits.records());
        sheet.put("writes_per_s", "writes", Unit.PER_SECOND, limits.writes());
        sheet.put("storage_gb", "storage", Unit.BYTES, limits.storage());
        sheet.put("memory_gb", "memory for Readshape", Unit.BYTES, limits.memory());
        return sheet;
    }

    private void addNotes() {
        if (!facts.model.queries().isEmpty()) {
            facts.notes.add(
                    "The memory of queries is not counted. `readshape explain` shows their views, and `readshape status` their size.");
        }
        for (PatternCost each : patterns) {
            if (each.pattern.rate() == null && each.pattern.scan().window() == null) {
                facts.notes.add(
                        "%s has neither a `window` nor a `rate`, so it adds no load.".formatted(each.pattern.name()));
            }
        }
        for (ShapeCost shape : shapes) {
            String name = shape.outline.name();
            if (shape.rewrites.value() > 0) {
                facts.notes.add(
                        "Daily growth counts each document of %s once. A store of whole documents writes one again at each change: %s more."
                                .formatted(
                                        name, Unit.BYTES_PER_DAY.format(shape.rewrites.value() * shape.bytes.value())));
            }
            if (shape.worstFanOut.value() >= 2) {
                facts.notes.add("One change to %s can alter %s documents of %s. A sink rewrites each of them."
                        .formatted(
                                shape.worstTable.name(),
                                Unit.COUNT.format(Math.rint(shape.worstFanOut.value())),
                                name));
            }
            if (shape.outline.spec().onDemand()
                    && shape.given(AccessPattern::active).isEmpty()) {
                facts.notes.add(
                        "%s loads on demand, so its memory is an upper bound. Give a pattern's `active` for a closer one."
                                .formatted(name));
            }
            if (!shape.outline.spec().search().isEmpty()) {
                facts.notes.add("The search index of %s is not counted.".formatted(name));
            }
        }
    }

    private List<String> summary(
            List<CostPlan.Load> loads, CostPlan.Both totals, CostPlan.Both capacity, List<CostPlan.Topic> topics) {
        List<String> summary = new ArrayList<>();
        if (!loads.isEmpty()) {
            String moved = loads.stream()
                    .filter(load -> Set.of(Advice.Verdict.SHAPE, Advice.Verdict.COUNTER)
                            .contains(load.advice().verdict()))
                    .map(CostPlan.Load::name)
                    .collect(joining(", "));
            summary.add(
                    moved.isEmpty()
                            ? "The load does not call for a second layout."
                            : "A second layout pays for %s.".formatted(moved));
            Figure engines = capacity.single().get("engines");
            summary.add(
                    engines.value() == 1
                            ? "Everything fits one engine."
                            : "The single layout needs %s database engines, and the split one %s."
                                    .formatted(engines, capacity.split().get("engines")));
        }
        if (!shapes.isEmpty()) {
            Figure memory = totals.split().get("memory_bytes");
            Figure limit = facts.workload.limits().memory();
            summary.add("Readshape would hold the shapes in " + memory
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
        if (loads.isEmpty() && topics.isEmpty()) {
            summary.add("To learn whether they pay, or an index would do, give the model a `workload` with your rates;"
                    + " see docs/planning.md.");
        }
        return summary;
    }
}
