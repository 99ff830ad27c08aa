package dev.readshape.bench.sinks;

import dev.readshape.plan.source.Jdbc;
import dev.readshape.testkit.Database;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** One upsert of two arrays for each batch, since {@code COPY} cannot overwrite. */
record BareTable(Connection connection) implements BareClient<Map.Entry<String, String>> {
    private static final String UPSERT = """
            INSERT INTO bare SELECT key, json::jsonb FROM unnest(?::text[], ?::text[]) AS batch (key, json)
            ON CONFLICT (key) DO UPDATE SET document = excluded.document""";

    BareTable(Database database) throws SQLException {
        this(database.connect());
        Jdbc.execute(connection, "CREATE TABLE bare (key text COLLATE \"C\" PRIMARY KEY, document jsonb NOT NULL)");
    }

    @Override
    public Map.Entry<String, String> prepare(String key, String json) {
        return Map.entry(key, json);
    }

    @Override
    public void write(List<List<Map.Entry<String, String>>> batches) throws SQLException {
        try (PreparedStatement upsert = connection.prepareStatement(UPSERT)) {
            for (List<Map.Entry<String, String>> batch : batches) {
                upsert.setObject(1, batch.stream().map(Map.Entry::getKey).toArray(String[]::new));
                upsert.setObject(2, batch.stream().map(Map.Entry::getValue).toArray(String[]::new));
                upsert.executeUpdate();
            }
        }
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
