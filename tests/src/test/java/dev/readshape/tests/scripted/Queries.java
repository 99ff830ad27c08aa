package dev.readshape.tests.scripted;

import dev.readshape.plan.source.Sql;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Row;
import dev.readshape.plan.value.Value;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Answers the engine's SQL for any state, from an SQLite database in memory. */
final class Queries implements AutoCloseable {
    private static final Pattern LATERAL = Pattern.compile(
            "(?s)SELECT page.\\* FROM (?<parent>.*?)(?<join>,| LEFT JOIN) LATERAL (?<page>.*\\) page(?: ON true)?)(?<where>.*)");

    private final Connection connection;
    private @Nullable State loaded;

    Queries() throws SQLException {
        connection = DriverManager.getConnection("jdbc:sqlite::memory:");
        for (Schema.Definition table : Schema.TABLES) {
            execute("CREATE TABLE %s(%s)".formatted(table.name(), String.join(", ", table.columns())));
        }
    }

    static Row row(List<?> values) {
        Buffer cells = new Buffer();
        for (Object value : values) {
            (value == null ? Value.NULL : value instanceof String text ? Value.of(text) : Value.of((int) value))
                    .writeTo(cells);
        }
        return new Row(cells.toArray(), 0, values.size());
    }

    synchronized List<Row> run(State state, Sql sql) {
        try (PreparedStatement statement = connection.prepareStatement(withoutLateral(sql.text()))) {
            load(state);
            for (int i = 0; i < sql.parameters().size(); i++) {
                Value value = sql.parameters().get(i);
                statement.setObject(i + 1, value.isNull() ? null : value.isText() ? value.asText() : value.asLong());
            }
            List<Row> rows = new ArrayList<>();
            try (ResultSet result = statement.executeQuery()) {
                while (result.next()) {
                    Object[] values = new Object[result.getMetaData().getColumnCount()];
                    for (int i = 0; i < values.length; i++) {
                        values[i] = result.getObject(i + 1);
                    }
                    rows.add(row(Arrays.asList(values)));
                }
            }
            return rows;
        } catch (SQLException e) {
            throw new IllegalStateException(sql.text(), e);
        }
    }

    @Override
    public synchronized void close() throws SQLException {
        connection.close();
    }

    /** SQLite has no lateral join. A page's parent is one row at most, so a subquery can give each of its columns. */
    private static String withoutLateral(String sql) {
        int[] parameters = {0};
        Matcher parts = LATERAL.matcher(Pattern.compile("\\?").matcher(sql).replaceAll(mark -> "?" + ++parameters[0]));
        if (!parts.matches()) {
            return sql;
        }
        String parent = parts.group("parent");
        String where = parts.group("where");
        String page = parts.group("page").replaceAll("\\bt0\\.\"\\w+\"", "(SELECT $0 FROM " + parent + where + ")");
        return "SELECT page.* FROM " + parent + parts.group("join") + " " + page + where;
    }

    private void load(State state) throws SQLException {
        if (state.equals(loaded)) {
            return;
        }
        for (Schema.Definition table : Schema.TABLES) {
            execute("DELETE FROM " + table.name());
            List<String> columns = table.columns();
            try (PreparedStatement insert = connection.prepareStatement(
                    "INSERT INTO %s VALUES (?%s)".formatted(table.name(), ", ?".repeat(columns.size() - 1)))) {
                for (Map<String, Object> row : state.rows(table.name())) {
                    for (int i = 0; i < columns.size(); i++) {
                        insert.setObject(i + 1, row.get(columns.get(i)));
                    }
                    insert.addBatch();
                }
                insert.executeBatch();
            }
        }
        loaded = state;
    }

    private void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }
}
