package dev.readshape.bench.queries;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.jr.ob.JSON;
import dev.readshape.bench.harness.Trial;
import dev.readshape.bench.queries.Operation.Call;
import dev.readshape.testkit.Database;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;

/** A connection to PostgreSQL that prepares each statement once. */
final class SqlSession implements AutoCloseable {
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();

    /** The row {@code q}, with its columns in order and each as {@code to_jsonb} gives it. */
    private static final String ROW_JSON = "(SELECT json_object_agg(key, value::jsonb) FROM json_each(row_to_json(q)))";

    private record Prepared(PreparedStatement statement, List<String> parameters) {}

    private final Connection connection;
    private final Map<String, Prepared> prepared = new HashMap<>();

    SqlSession(Database database) throws SQLException {
        Properties properties = new Properties();
        properties.setProperty("prepareThreshold", "1");
        connection = DriverManager.getConnection(database.jdbcUrl(), properties);
    }

    /** Takes a value of {@code plan_cache_mode}. */
    void plan(String mode) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute("SET plan_cache_mode = " + mode);
        }
    }

    /** A read's rows arrive as they are, so PostgreSQL is spared the JSON. */
    void run(Call call) throws SQLException {
        bound(call, "%s").execute();
    }

    /** Fails unless the JSON has the rows that the call gives now. */
    void check(Call call, String json) throws SQLException, IOException {
        try (ResultSet row = bound(call, "SELECT coalesce(json_agg(" + ROW_JSON + "), '[]') FROM (%s) q")
                .executeQuery()) {
            row.next();
            List<String> expected = rows(call, row.getString(1));
            List<String> given = rows(call, json);
            int first = Arrays.mismatch(given.toArray(), expected.toArray());
            if (first >= 0) {
                Trial.check(
                        false,
                        "from row %d on, %s is%n  %.1000s%nand should be%n  %.1000s"
                                .formatted(
                                        first + 1,
                                        call.path(),
                                        given.subList(first, given.size()),
                                        expected.subList(first, expected.size())));
            }
        }
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }

    private PreparedStatement bound(Call call, String frame) throws SQLException {
        Operation operation = call.operation();
        String key = frame + operation.sql();
        Prepared found = prepared.get(key);
        if (found == null) {
            found = new Prepared(
                    connection.prepareStatement(frame.formatted(operation.placeholders())), operation.parameters());
            prepared.put(key, found);
        }
        for (int i = 0; i < found.parameters().size(); i++) {
            found.statement()
                    .setObject(
                            i + 1,
                            requireNonNull(
                                    call.arguments().get(found.parameters().get(i))),
                            Types.OTHER);
        }
        return found.statement();
    }

    private static List<String> rows(Call call, String json) throws IOException {
        Stream<String> rows = JSON.readTree(json).valueStream().map(JsonNode::toString);
        return (call.operation().isOrdered() ? rows : rows.sorted()).toList();
    }
}
