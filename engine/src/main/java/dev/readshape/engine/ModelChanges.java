package dev.readshape.engine;

import dev.readshape.model.spec.ModelSpec;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a reload did. Each entry is a kind and a name, such as {@code list billing}. Its JSON form is a contract with users. */
public record ModelChanges(List<String> added, List<String> changed, List<String> removed) {
    static ModelChanges between(ModelSpec before, ModelSpec after) {
        Map<String, String> old = definitions(before);
        Map<String, String> now = definitions(after);
        return new ModelChanges(
                now.keySet().stream().filter(name -> !old.containsKey(name)).toList(),
                now.keySet().stream()
                        .filter(name -> old.containsKey(name) && !old.get(name).equals(now.get(name)))
                        .toList(),
                old.keySet().stream().filter(name -> !now.containsKey(name)).toList());
    }

    @Override
    public String toString() {
        String text = phrase("added", added) + phrase("changed", changed) + phrase("removed", removed);
        return text.isEmpty() ? "nothing has changed" : text.substring("; ".length());
    }

    private static String phrase(String verb, List<String> entries) {
        return entries.isEmpty() ? "" : "; " + verb + " " + String.join(", ", entries);
    }

    /** A spec's text, unlike the spec, says nothing of the lines that it stands on. */
    private static Map<String, String> definitions(ModelSpec model) {
        Map<String, String> all = new LinkedHashMap<>();
        model.shapes().forEach(spec -> all.put(spec.kind().id() + " " + spec.name(), spec.toString()));
        model.queries().forEach(spec -> all.put("query " + spec.name(), spec.toString()));
        model.counters().forEach(spec -> all.put("counter " + spec.name(), spec.toString()));
        model.appends().forEach(spec -> all.put("append " + spec.name(), spec.toString()));
        model.sinks().forEach(spec -> all.put("sink " + spec.name(), spec.address() + " " + spec.documents()));
        return all;
    }
}
