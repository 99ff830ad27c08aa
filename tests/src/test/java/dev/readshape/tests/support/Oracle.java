package dev.readshape.tests.support;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.readshape.model.Shape;
import dev.readshape.model.ShapeSql;
import dev.readshape.plan.source.Source;
import java.io.IOException;
import java.io.StringWriter;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the database itself says that a shape is: the result of the query that {@code readshape sql} prints. */
public record Oracle(Source source) {
    private static final JsonFactory JSON = new JsonFactory();

    /** One result row: its key or partition as a URL spells it, and its {@linkplain #canonical canonical} JSON. */
    public record Entry(List<String> key, String json) {}

    /** The rows in the query's order. A part of a list's partition may be null. */
    public List<Entry> entries(Shape shape) {
        return source.withConnection(connection -> entries(
                connection, ShapeSql.of(shape, source.dialect()), shape.key().size()));
    }

    /** The same for any query that gives a key's parts and then JSON. */
    public List<Entry> entries(Connection connection, String sql, int keyParts) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(sql)) {
            List<Entry> entries = new ArrayList<>();
            while (row.next()) {
                List<String> key = new ArrayList<>();
                while (key.size() < keyParts) {
                    key.add(keyPart(row, key.size() + 1));
                }
                entries.add(new Entry(key, canonical(row.getString(keyParts + 1))));
            }
            return entries;
        }
    }

    /** Each document's canonical JSON, by its key. */
    public Map<List<String>, String> documents(Shape shape) {
        Map<List<String>, String> documents = new LinkedHashMap<>();
        entries(shape).forEach(entry -> documents.put(entry.key(), entry.json()));
        return documents;
    }

    /**
     * JSON without its freedoms of spacing and escaping. The order of fields stays, and so does each place of a decimal
     * on PostgreSQL. SQLite's reals are compared as doubles, which can be spelled in several ways.
     */
    public String canonical(String json) {
        StringWriter text = new StringWriter();
        try (JsonParser in = JSON.createParser(json);
                JsonGenerator out = JSON.createGenerator(text)) {
            for (JsonToken token = in.nextToken(); token != null; token = in.nextToken()) {
                if (token == JsonToken.VALUE_NUMBER_FLOAT && !source.dialect().streamsRows()) {
                    out.writeNumber(in.getDoubleValue() + 0.0);
                } else if (token.isNumeric()) {
                    out.writeNumber(in.getText());
                } else {
                    out.copyCurrentEvent(in);
                }
            }
        } catch (IOException e) {
            throw new AssertionError("this is not JSON: " + json, e);
        }
        return text.toString();
    }

    private @Nullable String keyPart(ResultSet row, int column) throws SQLException {
        return !source.dialect().streamsRows() && row.getObject(column) instanceof byte[] blob
                ? "\\x" + HexFormat.of().formatHex(blob)
                : row.getString(column);
    }
}
