package dev.readshape.planner.measure;

import dev.readshape.planner.figure.FigureSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What the database did for each pattern. */
public record Measurement(String source, List<Result> patterns) {
    /**
     * One pattern in one layout.
     *
     * @param steps the database's plan
     */
    public record Run(FigureSet figures, List<String> steps) {
        Map<String, Object> toJson() {
            Map<String, Object> json = figures.toJson();
            json.put("steps", steps);
            return json;
        }
    }

    /**
     * One pattern.
     *
     * @param runs by layout, leaving out one that was not run
     * @param notes why a layout was not run
     * @param failed whether the database refused a query, or did not finish it in time
     */
    public record Result(String name, String description, Map<String, Run> runs, List<String> notes, boolean failed) {}

    public boolean anyFailed() {
        return patterns.stream().anyMatch(Result::failed);
    }

    /** Maps, lists, text and numbers. Their names are a contract with users. */
    public Map<String, Object> toJson() {
        Map<String, Object> byName = new LinkedHashMap<>();
        for (Result result : patterns) {
            Map<String, Object> json = new LinkedHashMap<>();
            result.runs().forEach((layout, run) -> json.put(layout, run.toJson()));
            json.put("notes", result.notes());
            json.put("failed", result.failed());
            byName.put(result.name(), json);
        }
        return new TreeMap<>(Map.of("source", source, "patterns", byName));
    }
}
