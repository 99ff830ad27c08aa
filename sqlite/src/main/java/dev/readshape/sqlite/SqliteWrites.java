package dev.readshape.sqlite;

import static java.util.stream.Collectors.joining;

import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.source.WriteDialect;
import dev.readshape.plan.source.WriteRefusal;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.value.ValueKind;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;

/**
 * How SQLite is written to, by one transaction at a time. It has one lock for the whole file, so the only wait is for
 * that, at the start.
 */
final class SqliteWrites implements WriteDialect {
    private static final Duration QUIET = Duration.ofMillis(50);

    private static final String NOTE = "Counters and appends write to this database. In SQLite, any write fails another"
            + " connection's open transaction that has read and then tries to write (\"database is locked\"). Readshape"
            + " waits for a pause in the application's commits, but not for ever, and it cannot see a transaction that"
            + " has only read. Have the application start such transactions with BEGIN IMMEDIATE, and set a busy timeout.";

    /** The columns of integer or real affinity. Those of numeric affinity also hold dates. */
    private static final String NUMBER_COLUMNS = """
            SELECT name FROM pragma_table_info(?)
            WHERE type LIKE '%int%' OR type LIKE '%real%' OR type LIKE '%floa%' OR type LIKE '%doub%'""";

    private static final String ADD = """
            UPDATE %1$s SET %2$s = CASE WHEN typeof(%2$s) IN ('integer', 'null') THEN coalesce(%2$s, 0) + ?1 ELSE %2$s END
            WHERE %3$s RETURNING typeof(%2$s)""";

    private final SqliteSource source;
    private boolean writing;

    SqliteWrites(SqliteSource source) {
        this.source = source;
    }

    @Override
    public OptionalLong begin(Connection connection, Duration lockWait) throws SQLException {
        Jdbc.execute(connection, "BEGIN IMMEDIATE");
        source.file().beginOwnWrite();
        writing = true;
        return OptionalLong.empty();
    }

    @Override
    public void end() {
        if (writing) {
            writing = false;
            source.file().endOwnWrite();
        }
    }

    @Override
    public boolean isQuiet() {
        return source.file().isQuietFor(QUIET);
    }

    @Override
    public List<String> setupNotes() {
        return List.of(NOTE);
    }

    @Override
    public Optional<WriteRefusal> refusal(SQLException failure) {
        boolean aboutRows = Stream.of(
                        SQLiteErrorCode.SQLITE_CONSTRAINT,
                        SQLiteErrorCode.SQLITE_MISMATCH,
                        SQLiteErrorCode.SQLITE_TOOBIG)
                .anyMatch(code -> code.code == failure.getErrorCode());
        if (!aboutRows || !(failure instanceof SQLiteException known)) {
            return Optional.empty();
        }
        WriteRefusal.Reason reason = known.getResultCode() == SQLiteErrorCode.SQLITE_CONSTRAINT_FOREIGNKEY
                ? WriteRefusal.Reason.FOREIGN_KEY
                : WriteRefusal.Reason.VALUE;
        return Optional.of(new WriteRefusal(reason, SqliteSource.message(failure), failure));
    }

    /** The upsert clause overrides a table's own {@code ON CONFLICT REPLACE}, and unlike {@code OR} spares its triggers. */
    @Override
    public void insert(Connection connection, Rows rows) throws SQLException {
        requireNumbers(connection, rows);
        String sql = "INSERT INTO %s (%s) VALUES (?%s) ON CONFLICT DO NOTHING RETURNING 1"
                .formatted(
                        rows.table().sql(),
                        rows.columns().stream().map(Column::sql).collect(joining(", ")),
                        ", ?".repeat(rows.columns().size() - 1));
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (List<Value> row : rows.values()) {
                if (run(statement, row).isEmpty()) {
                    throw new WriteRefusal(
                            WriteRefusal.Reason.DUPLICATE, "UNIQUE constraint failed: " + rows.table(), null);
                }
            }
        }
    }

    /** The first comparison is for an index to use; the second tells apart what its collation does not. */
    @Override
    public Set<Integer> findStored(Connection connection, Rows rows) throws SQLException {
        String same = IntStream.range(0, rows.columns().size())
                .mapToObj(i -> "%1$s IS ?%2$s AND %1$s IS ?%2$s COLLATE BINARY"
                        .formatted(rows.columns().get(i).sql(), i + 1))
                .collect(joining(" AND "));
        Set<Integer> stored = new HashSet<>();
        try (PreparedStatement statement = connection.prepareStatement(
                "SELECT 1 FROM %s WHERE %s LIMIT 1".formatted(rows.table().sql(), same))) {
            for (int i = 0; i < rows.values().size(); i++) {
                if (!run(statement, rows.values().get(i)).isEmpty()) {
                    stored.add(i);
                }
            }
        }
        return stored;
    }

    /** Where SQLite knows the column, its message names it. */
    @Override
    public List<String> blame(Rows rows, WriteRefusal refusal) {
        return List.of();
    }

    @Override
    public Skipped add(Connection connection, Table table, List<Column> key, Column column, Map<Key, Long> amounts)
            throws SQLException {
        // In a column with no type, a key that looks like a number may be stored as text.
        String match = IntStream.range(0, key.size())
                .mapToObj(i -> key.get(i).type().kind() == ValueKind.ANY
                        ? source.dialect().joinUntyped(key.get(i).sql(), "?" + (i + 2))
                        : key.get(i).sql() + " = ?" + (i + 2))
                .collect(joining(" AND "));
        Set<Key> missing = new HashSet<>();
        try (PreparedStatement statement =
                connection.prepareStatement(ADD.formatted(table.sql(), column.sql(), match))) {
            for (Map.Entry<Key, Long> amount : amounts.entrySet()) {
                List<Value> parameters = amount.getKey().values();
                parameters.add(0, Value.of(amount.getValue()));
                List<String> types = run(statement, parameters);
                if (types.isEmpty()) {
                    missing.add(amount.getKey());
                } else if (!types.equals(List.of("integer"))) {
                    throw new WriteRefusal(
                            WriteRefusal.Reason.VALUE,
                            types.size() > 1
                                    ? "several rows have this key"
                                    : column + " would not hold a 64-bit integer",
                            null);
                }
            }
        }
        return new Skipped(Set.of(), missing);
    }

    /** SQLite itself would store any text in a column that is declared to hold numbers. */
    private static void requireNumbers(Connection connection, Rows rows) throws SQLException {
        List<String> numeric =
                Jdbc.strings(connection, NUMBER_COLUMNS, rows.table().name().name());
        for (int i = 0; i < rows.columns().size(); i++) {
            Column column = rows.columns().get(i);
            int index = i;
            if (numeric.contains(column.name())
                    && rows.values().stream()
                            .map(row -> row.get(index))
                            .anyMatch(value -> value.isText() || value.isBytes())) {
                throw new WriteRefusal(WriteRefusal.Reason.VALUE, column + " must be a number", null);
            }
        }
    }

    private List<String> run(PreparedStatement statement, List<Value> parameters) throws SQLException {
        for (int i = 0; i < parameters.size(); i++) {
            source.bind(statement, i + 1, parameters.get(i));
        }
        List<String> firstColumn = new ArrayList<>();
        try (ResultSet result = statement.executeQuery()) {
            while (result.next()) {
                firstColumn.add(result.getString(1));
            }
        }
        return firstColumn;
    }
}
