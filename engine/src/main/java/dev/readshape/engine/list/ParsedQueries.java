package dev.readshape.engine.list;

import dev.readshape.model.Shape;
import dev.readshape.model.query.Columns;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** The queries that one binding of a list has seen lately, since the same one tends to be put to many partitions. */
final class ParsedQueries {
    private static final int SLOTS = 64;
    private static final int MOST_KEPT_CHARS = 2000;

    private record Parsed(Map<String, List<String>> parameters, ListQuery query) {}

    final Columns columns;

    private final AtomicReferenceArray<@Nullable Parsed> byHash = new AtomicReferenceArray<>(SLOTS);

    ParsedQueries(Shape shape) {
        columns = new Columns(shape);
    }

    /** As {@link Columns#query}. Any thread. */
    ListQuery parse(Map<String, List<String>> parameters) {
        int slot = Math.floorMod(parameters.hashCode(), SLOTS);
        Parsed known = byHash.get(slot);
        if (known != null && known.parameters().equals(parameters)) {
            return known.query();
        }
        ListQuery query = ListQuery.of(columns.query(parameters), columns);
        Map<String, List<String>> copy = new HashMap<>();
        parameters.forEach((name, values) -> copy.put(name, List.copyOf(values)));

        if (copy.toString().length() <= MOST_KEPT_CHARS) {
            byHash.set(slot, new Parsed(copy, query));
        }
        return query;
    }
}
