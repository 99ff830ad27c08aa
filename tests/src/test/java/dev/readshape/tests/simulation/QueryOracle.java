package dev.readshape.tests.simulation;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.jr.ob.JSON;
import dev.readshape.testkit.Database;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;

/** What the database says to a query, by way of JDBC alone. */
final class QueryOracle implements AutoCloseable {
    private static final JsonFactory JSON = new JsonFactory();

    /** The row {@code q}, with its columns in order and each as {@code to_jsonb} gives it. */
    private static final String ROW_JSON = "(SELECT json_object_agg(key, value::jsonb) FROM json_each(row_to_json(q)))";

    private final boolean postgres;
    private final Connection connection;
    private final Set<String> prepared = new HashSet<>();

    QueryOracle(Database database) throws SQLException {
        postgres = database.kind() == Database.Kind.POSTGRES;
        connection = DisplaySettings.plainConnection(database);
    }

    /** The rows as a JSON array. */
    String answer(DrawnQuery query, List<String> call) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            List<String> rows = new ArrayList<>();
            try (ResultSet row = statement.executeQuery(
                    postgres ? execution(statement, query, call) : query.sql(i -> "(" + call.get(i) + ")"))) {
                while (row.next() && !(query.one() && rows.size() == 1)) {
                    rows.add(postgres ? row.getString(1) : object(row));
                }
            }
            return rows.stream().collect(joining(",", "[", "]"));
        }
    }

    /** Each element of an array. Decimals keep their places, and nested values their order. */
    static List<String> elements(String array) {
        List<String> elements = new ArrayList<>();
        try (JsonParser in = JSON.createParser(array)) {
            in.nextToken();
            while (in.nextToken() != JsonToken.END_ARRAY) {
                int start = (int) in.currentTokenLocation().getCharOffset();
                in.skipChildren();
                elements.add(array.substring(start, (int) in.currentLocation().getCharOffset()));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return elements;
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }

    /** PostgreSQL works out the parameters' types, and reads each from text. */
    private String execution(Statement statement, DrawnQuery query, List<String> call) throws SQLException {
        if (!prepared.contains(query.name())) {
            statement.execute("PREPARE %s AS SELECT %s FROM (%s) q"
                    .formatted(query.name(), ROW_JSON, query.sql(i -> "$" + (i + 1))));
            prepared.add(query.name());
        }
        String arguments = call.stream()
                .map(literal -> literal.equals("NULL") ? literal : "'" + DrawnQuery.unquoted(literal) + "'")
                .collect(joining(", "));
        return "EXECUTE " + query.name() + (call.isEmpty() ? "" : "(" + arguments + ")");
    }

    private static String object(ResultSet row) throws SQLException {
        StringJoiner fields = new StringJoiner(",", "{", "}");
        for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
            Object value = row.getObject(column);
            if (value instanceof byte[] blob) {
                value = "\\x" + HexFormat.of().formatHex(blob);
            }
            fields.add(quoted(row.getMetaData().getColumnLabel(column)) + ":"
                    + (value instanceof String text
                            ? quoted(text)
                            : String.valueOf(value).replace("Infinity", "9e999")));
        }
        return fields.toString();
    }

    private static String quoted(String text) {
        return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
    }
}
