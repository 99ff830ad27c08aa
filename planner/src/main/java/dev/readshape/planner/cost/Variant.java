package dev.readshape.planner.cost;

import static java.util.stream.Collectors.joining;

import dev.readshape.planner.workload.Setting;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The plan that some other values would give. */
public record Variant(List<Setting> settings, CostPlan plan) {
    /** The values alone, to head a column. */
    public String title() {
        return settings.stream().map(Setting::value).collect(joining(", "));
    }

    public Map<String, Object> toJson() {
        Map<String, String> values = new LinkedHashMap<>();
        settings.forEach(setting -> values.put(setting.path(), setting.value()));
        Map<String, Object> json = new LinkedHashMap<>(Map.of("settings", values));
        json.putAll(plan.toJson());
        return json;
    }
}
