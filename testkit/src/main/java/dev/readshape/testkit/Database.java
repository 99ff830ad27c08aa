package dev.readshape.testkit;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A database that starts empty and is dropped on close. Each helper opens a connection of its own, so all of them are
 * safe from any thread and across a server's restart.
 */
public final class Database implements AutoCloseable {
    /** For {@code @EnumSource}: one test, both databases. */
    public enum Kind {
        POSTGRES,
        SQLITE;

        /** A new database: on the shared PostgreSQL server, or in a new SQLite file. */
        public Database create() {
            return this == POSTGRES ? PostgresServer.shared().newDatabase() : sqlite();
        }
    }

    private final Kind kind;
    private final String name;
    private final String url;
    private final String jdbcUrl;
    private final Runnable drop;

    Database(Kind kind, String name, String url, String jdbcUrl, Runnable drop) {
        this.kind = kind;
        this.name = name;
        this.url = url;
        this.jdbcUrl = jdbcUrl;
        this.drop = drop;
    }

    /** A new file with SQLite's defaults (no WAL, foreign keys off). Its connections wait for locks. */
    public static Database sqlite() {
        TempFolder folder = new TempFolder("sqlite");
        String file = folder.write("source.db", "").toString();
        return new Database(
                Kind.SQLITE, file, "sqlite:" + file, "jdbc:sqlite:" + file + "?busy_timeout=30000", folder::close);
    }

    public Kind kind() {
        return kind;
    }

    /** The database's name on PostgreSQL, the file's path on SQLite. */
    public String name() {
        return name;
    }

    /** The URL as a model's {@code source:} takes it. */
    public String url() {
        return url;
    }

    public String jdbcUrl() {
        return jdbcUrl;
    }

    /** A new connection in auto-commit mode, which the caller closes. */
    public Connection connect() throws SQLException {
        return DriverManager.getConnection(jdbcUrl);
    }

    /** Runs statements separated by semicolons. Write {@code BEGIN} and {@code COMMIT} to make them one transaction. */
    public void execute(String script) {
        Unchecked.run(() -> {
            try (Connection connection = connect();
                    Statement statement = connection.createStatement()) {
                if (kind == Kind.SQLITE) {
                    // The driver's execute() stops after the first statement.
                    statement.executeUpdate(script);
                } else {
                    statement.execute(script);
                }
            }
        });
    }

    /** Every row of a query, its values as text. */
    public List<List<@Nullable String>> rows(String sql, Object... parameters) {
        return Unchecked.get(() -> {
            try (Connection connection = connect();
                    PreparedStatement statement = connection.prepareStatement(sql)) {
                for (int i = 0; i < parameters.length; i++) {
                    statement.setObject(i + 1, parameters[i]);
                }
                try (ResultSet result = statement.executeQuery()) {
                    return readRows(result);
                }
            }
        });
    }

    /** The first column of a query, which holds no NULL. */
    public List<String> column(String sql, Object... parameters) {
        return rows(sql, parameters).stream()
                .map(row -> Objects.requireNonNull(row.get(0), () -> "NULL from " + sql))
                .toList();
    }

    /** The value of a query that returns exactly one row. */
    public String string(String sql, Object... parameters) {
        List<String> values = column(sql, parameters);
        if (values.size() != 1) {
            throw new IllegalStateException(values.size() + " rows from " + sql);
        }
        return values.get(0);
    }

    /** The whole number of a query that returns exactly one row. */
    public long number(String sql, Object... parameters) {
        return Long.parseLong(string(sql, parameters));
    }

    /** Drops the database, with its replication slots and the sessions still on it. */
    @Override
    public void close() {
        drop.run();
    }

    @Override
    public String toString() {
        return url;
    }

    private static List<List<@Nullable String>> readRows(ResultSet result) throws SQLException {
        int width = result.getMetaData().getColumnCount();
        List<List<@Nullable String>> rows = new ArrayList<>();
        while (result.next()) {
            List<@Nullable String> row = new ArrayList<>(width);
            for (int column = 1; column <= width; column++) {
                row.add(result.getString(column));
            }
            rows.add(row);
        }
        return rows;
    }
}
