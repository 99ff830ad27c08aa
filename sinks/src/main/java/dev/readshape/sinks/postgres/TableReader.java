package dev.readshape.sinks.postgres;

import dev.readshape.plan.source.Jdbc;
import dev.readshape.sinks.delivery.Sink;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Reads a shape's table in short statements. */
record TableReader(SinkConnection session, String table) implements Sink.Reader<String> {
    private static final String PAGE = "SELECT key FROM %s WHERE key %s ? ORDER BY key LIMIT 5000";

    /** As text, {@code jsonb} has one spelling for each value, and keeps a number's trailing zeros. */
    private static final String DIFFERENCES = """
            SELECT key, coalesce(document::text, 'null')
            FROM unnest(?::text[], ?::text[]) AS expected (key, json) LEFT JOIN %s USING (key)
            WHERE document::text IS DISTINCT FROM json::jsonb::text""";

    @Override
    public void list(Consumer<List<String>> batches) {
        List<String> keys = session.strings(PAGE.formatted(table, ">="), "");
        while (!keys.isEmpty()) {
            batches.accept(keys);
            keys = session.strings(PAGE.formatted(table, ">"), keys.get(keys.size() - 1));
        }
    }

    @Override
    public Map<String, String> differences(List<Sink.Entry<String>> expected) {
        try {
            return session
                    .run(connection -> Jdbc.list(
                            connection,
                            DIFFERENCES.formatted(table),
                            row -> Map.entry(row.getString(1), row.getString(2)),
                            TableSink.keys(expected),
                            TableSink.texts(expected)))
                    .stream()
                    .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
        } catch (Sink.RejectedException e) {
            // What PostgreSQL cannot even read is not in the table.
            Map<String, String> differences = new HashMap<>();
            if (expected.size() > 1) {
                expected.forEach(entry -> differences.putAll(differences(List.of(entry))));
            } else if (expected.get(0).json().isPresent()) {
                differences.put(expected.get(0).id(), "null");
            }
            return differences;
        }
    }

    @Override
    public void close() {
        session.close();
    }
}
