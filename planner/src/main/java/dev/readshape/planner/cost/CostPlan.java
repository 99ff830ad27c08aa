package dev.readshape.planner.cost;

import dev.readshape.model.error.ModelException;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.planner.evidence.Evidence;
import dev.readshape.planner.figure.FigureSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A model's costs in both layouts, with advice.
 *
 * @param source where measured figures come from; null where there are none
 * @param summary the conclusions, in sentences
 * @param notes what the reader should know about the figures
 * @param capacity the database engines that each layout needs
 * @param advised the same once all the advice is taken
 */
public record CostPlan(
        @Nullable String source,
        double scale,
        List<String> summary,
        List<String> notes,
        Both layouts,
        FigureSet factors,
        Both capacity,
        FigureSet advised,
        FigureSet limits,
        Map<String, FigureSet> tables,
        Map<String, FigureSet> shapes,
        List<Query> queries,
        List<Load> patterns,
        List<Topic> streams,
        List<Sink> sinks,
        List<Stored> growth) {
    /** The same figures for the tables alone, and for the tables with the shapes. */
    public record Both(FigureSet single, FigureSet split) {
        /** A new map, with the single layout first. */
        public Map<String, FigureSet> byLayout() {
            Map<String, FigureSet> sets = new LinkedHashMap<>();
            sets.put("single", single);
            sets.put("split", split);
            return sets;
        }

        Map<String, Object> toJson() {
            return setsToJson(byLayout());
        }
    }

    /** One access pattern. */
    public record Load(String name, String description, Both layouts, Advice advice) {}

    /**
     * One of the model's queries.
     *
     * @param strategy null without a source
     * @param description how it is answered and why, in a sentence
     * @param indexes a statement for each that filling it needs and the source lacks
     */
    public record Query(
            String name, @Nullable String strategy, String description, List<String> indexes, FigureSet figures) {
        Map<String, Object> toJson() {
            Map<String, Object> words = new HashMap<>(Map.of("reason", description, "statements", indexes));
            Optional.ofNullable(strategy).ifPresent(known -> words.put("strategy", known));
            return with(figures, words);
        }
    }

    /** One stream of a written topology. */
    public record Topic(String name, List<String> inputs, FigureSet figures) {}

    /**
     * One of the model's sinks.
     *
     * @param copiesPerChange the documents pushed for one changed row, by table
     */
    public record Sink(String name, String kind, FigureSet figures, FigureSet copiesPerChange) {}

    /** What is stored on one day. */
    public record Stored(double day, double tableBytes, double shapeBytes) {}

    /** Throws a {@link ModelException} for a missing or senseless figure. */
    public static CostPlan of(ModelSpec model, Evidence evidence, double scale) {
        return new Costing(new PlanContext(model, evidence, "", scale))
                .plan(evidence.source().description());
    }

    /** Plans from the workload alone. The reason ends the sentence "the size is not known, and ...". */
    public static CostPlan withoutSource(ModelSpec model, String reason, double scale) {
        PlanContext context = new PlanContext(model, null, reason, scale);
        if (!context.outlines.isEmpty()) {
            context.notes.add(
                    0,
                    "Nothing is measured, because %s. Memory rests on an assumed size for each value."
                            .formatted(reason));
        }
        return new Costing(context).plan(null);
    }

    /** A new map of the database's size in each layout, and under the advice. */
    public Map<String, FigureSet> capacities() {
        Map<String, FigureSet> sets = capacity.byLayout();
        sets.put("advised", advised);
        return sets;
    }

    /** Maps, lists, text and numbers. Their names are a contract with users. */
    public Map<String, Object> toJson() {
        Map<String, Object> json = new LinkedHashMap<>();
        Optional.ofNullable(source).ifPresent(description -> json.put("source", description));
        json.put("scale", scale);
        json.put("summary", summary);
        json.put("notes", notes);
        json.put("layouts", layouts.toJson());
        json.put("factors", factors.toJson());
        json.put("capacity", setsToJson(capacities()));
        json.put("limits", limits.toJson());
        json.put("tables", setsToJson(tables));
        json.put("shapes", setsToJson(shapes));
        json.put("queries", byName(queries, Query::name, Query::toJson));
        json.put("patterns", byName(patterns, Load::name, load -> load.layouts().toJson()));
        json.put("advice", byName(patterns, Load::name, load -> load.advice().toJson()));
        json.put(
                "streams",
                byName(streams, Topic::name, stream -> with(stream.figures(), Map.of("from", stream.inputs()))));
        json.put(
                "sinks",
                byName(
                        sinks,
                        Sink::name,
                        sink -> with(
                                sink.figures(),
                                Map.of(
                                        "kind",
                                        sink.kind(),
                                        "copies_per_change",
                                        sink.copiesPerChange().toNumbers()))));
        return json;
    }

    private static Map<String, Object> setsToJson(Map<String, FigureSet> sets) {
        return byName(sets.entrySet(), Map.Entry::getKey, set -> set.getValue().toJson());
    }

    private static Map<String, Object> with(FigureSet figures, Map<String, Object> more) {
        Map<String, Object> json = new LinkedHashMap<>(new TreeMap<>(more));
        json.putAll(figures.toJson());
        return json;
    }

    private static <T> Map<String, Object> byName(
            Collection<T> items, Function<T, String> name, Function<T, Object> json) {
        Map<String, Object> map = new LinkedHashMap<>();
        items.forEach(item -> map.put(name.apply(item), json.apply(item)));
        return map;
    }
}
