package dev.readshape.planner.workload;

import dev.readshape.model.error.Suggestions;
import dev.readshape.model.yaml.Text;
import dev.readshape.planner.workload.Workload.StreamSpec;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Puts each stream after its inputs, and refuses unknown inputs and cycles. */
final class StreamOrder {
    private final Map<String, StreamSpec> byName = new LinkedHashMap<>();
    private final Map<String, StreamSpec> ordered = new LinkedHashMap<>();
    private final List<String> path = new ArrayList<>();

    private StreamOrder() {}

    static List<StreamSpec> of(List<StreamSpec> streams) {
        StreamOrder order = new StreamOrder();
        streams.forEach(stream -> order.byName.put(stream.name().value(), stream));
        streams.forEach(stream -> order.visit(stream.name()));
        return List.copyOf(order.ordered.values());
    }

    private void visit(Text mention) {
        String name = mention.value();
        StreamSpec stream = byName.get(name);
        if (stream == null) {
            throw mention.problem("there is no stream " + name, Suggestions.hint(name, byName.keySet()));
        }
        if (path.contains(name)) {
            throw mention.problem(
                    "the streams form a cycle: %s <- %s"
                            .formatted(String.join(" <- ", path.subList(path.indexOf(name), path.size())), name),
                    "remove one of these inputs, since a change would go round for ever");
        }
        if (stream.inputs().stream().map(Text::value).distinct().count()
                < stream.inputs().size()) {
            throw stream.name().problem(name + " names an input twice", "name each input once");
        }
        if (!ordered.containsKey(name)) {
            path.add(name);
            stream.inputs().forEach(this::visit);
            path.remove(name);
            ordered.put(name, stream);
        }
    }
}
