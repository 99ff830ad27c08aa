package dev.readshape.sqlite;

import static java.util.stream.Collectors.joining;

import dev.readshape.plan.catalog.Names;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.source.Position;
import dev.readshape.plan.sql.SqlLexer;
import dev.readshape.plan.sql.Token;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * One instance's log of changed keys, and the triggers that write it. They run inside the application's own SQLite, so
 * they use only old, plain SQL, and nothing in them can fail.
 *
 * <p>A row holds a sequence number, a random number that tells it from its namesake in a restored copy, a table's name,
 * and that table's key columns as {@code v0}, {@code v1} and so on, perhaps with the row's identity among them. The last row is never deleted.
 */
final class ChangeTable {
    /** The application's own writes trim the table to this. A server never does, since any write can fail another's. */
    static final int MOST_ROWS = 1_000_000;

    static final int FIRST_VALUE_COLUMN = 4;

    private static final int TRIM_PERIOD_ROWS = 1024;

    private static final String NEWER_TRIGGERS = """
            SELECT older.name, newer.sql FROM sqlite_schema older JOIN sqlite_schema newer
              ON newer.tbl_name = older.tbl_name COLLATE NOCASE AND newer.rowid > older.rowid
            WHERE newer.type = 'trigger' AND older.name GLOB 'readshape_*'""";

    private final String prefix;

    ChangeTable(String instance) {
        prefix = "readshape_" + instance + "_";
    }

    String name() {
        return prefix + "changes";
    }

    String sql() {
        return Names.quote(name());
    }

    String create() {
        return "CREATE TABLE %s(seq INTEGER PRIMARY KEY, nonce, source)".formatted(sql());
    }

    String addFirstRow() {
        return "INSERT INTO %s(nonce) VALUES (random())".formatted(sql());
    }

    /** The number of value columns, or empty where the table does not exist. */
    Optional<Integer> width(Connection connection) throws SQLException {
        int columns = Jdbc.strings(connection, "SELECT name FROM pragma_table_info(?)", name())
                .size();
        return columns == 0 ? Optional.empty() : Optional.of(columns - FIRST_VALUE_COLUMN + 1);
    }

    /** The SQL of each of this instance's triggers, by name. */
    Map<String, String> existingTriggers(Connection connection) throws SQLException {
        Map<String, String> triggers = new TreeMap<>();
        Jdbc.forEach(connection, "SELECT name, sql FROM sqlite_schema WHERE type = 'trigger'", row -> {
            if (row.getString(1).startsWith(prefix) && row.getString(2).contains(sql())) {
                triggers.put(row.getString(1), row.getString(2));
            }
        });
        return triggers;
    }

    /** Those of {@link #existingTriggers} that are sure to run. */
    Map<String, String> workingTriggers(Connection connection) throws SQLException {
        Map<String, String> triggers = existingTriggers(connection);
        triggers.keySet().removeAll(preemptedTriggers(connection));
        return triggers;
    }

    /** Empty where the table is. */
    Optional<Position> last(Connection connection) throws SQLException {
        return Jdbc.list(
                        connection,
                        "SELECT seq, nonce FROM %s ORDER BY seq DESC LIMIT 1".formatted(sql()),
                        ChangeTable::positionOf)
                .stream()
                .findFirst();
    }

    boolean contains(Connection connection, Position position) throws SQLException {
        return Jdbc.list(
                        connection,
                        "SELECT seq, nonce FROM %s WHERE seq = ?".formatted(sql()),
                        ChangeTable::positionOf,
                        position.offset())
                .contains(position);
    }

    static Position positionOf(ResultSet row) throws SQLException {
        return new Position(row.getLong(1), row.getLong(2));
    }

    Map<String, String> trimTrigger() {
        String name = prefix + "trim";
        return Map.of(
                name,
                "CREATE TRIGGER %s AFTER INSERT ON %s WHEN NEW.seq %% %s = 0 BEGIN DELETE FROM %2$s WHERE seq < NEW.seq - %s; END"
                        .formatted(Names.quote(name), sql(), TRIM_PERIOD_ROWS, MOST_ROWS));
    }

    /**
     * The triggers that log these columns of a table, by name. They keep no column from being dropped.
     *
     * <p>Each {@code INSERT ... SELECT} into a table with a trigger costs SQLite a temporary table, so an ordinary write runs none.
     */
    Map<String, String> triggers(Connection connection, Table table, List<String> columns) throws SQLException {
        TriggerColumns names = TriggerColumns.of(connection, table, columns);
        String insert = "INSERT INTO %s(nonce, source%s) "
                .formatted(
                        sql(),
                        IntStream.range(0, columns.size())
                                .mapToObj(i -> ", v" + i)
                                .collect(joining()));
        UnaryOperator<String> values = row -> columns.stream()
                .map(column -> ", " + names.column(row, column))
                .collect(joining("", "random(), " + Names.literal(table.name().name()), ""));
        List<String> logOld = List.of(insert + "VALUES (" + values.apply("OLD") + ")");
        List<String> logNew = List.of(insert + "VALUES (" + values.apply("NEW") + ")");
        String moved = columns.stream()
                .map(column -> " OR %s IS NOT %s COLLATE BINARY"
                        .formatted(names.column("OLD", column), names.column("NEW", column)))
                .collect(joining("", " WHEN 0", ""));
        Map<String, String> triggers = new TreeMap<>();
        add(triggers, table, "insert", "AFTER INSERT", "", logNew);
        add(triggers, table, "update", "AFTER UPDATE", "", logOld);
        add(triggers, table, "move", "AFTER UPDATE", moved, logNew);
        add(triggers, table, "delete", "AFTER DELETE", "", logOld);
        // REPLACE removes the rows in its way without firing their delete triggers.
        List<Conflict> conflicts = Conflict.notCoveredBy(
                columns,
                names,
                SqliteIndex.read(connection, table.name().name()),
                Jdbc.strings(
                        connection,
                        "SELECT name FROM pragma_table_info(?) WHERE \"notnull\" AND dflt_value IS NOT NULL",
                        table.name().name()));
        for (boolean updating : List.of(false, true)) {
            List<String> inTheWay = conflicts.stream()
                    .map(conflict -> " WHERE " + (updating ? conflict.inTheWayOfUpdate() : conflict.inTheWay()))
                    .toList();
            add(
                    triggers,
                    table,
                    updating ? "update_over" : "insert_over",
                    updating ? "BEFORE UPDATE" : "BEFORE INSERT",
                    inTheWay.stream()
                            .map(where -> "EXISTS (SELECT 1" + names.from(where) + where + ")")
                            .collect(joining(" OR ", " WHEN ", "")),
                    inTheWay.stream()
                            .map(where -> insert + "SELECT " + values.apply("") + names.from(values.apply("") + where)
                                    + where)
                            .toList());
        }
        return triggers;
    }

    /**
     * The triggers that one of the application's could keep from running. SQLite fires the newest trigger
     * first, and {@code RAISE(IGNORE)} or {@code FAIL} skips the others although the row stays changed.
     */
    private static Set<String> preemptedTriggers(Connection connection) throws SQLException {
        Set<String> preempted = new HashSet<>();
        Jdbc.forEach(connection, NEWER_TRIGGERS, row -> {
            if (canSkipOthers(row.getString(2))) {
                preempted.add(row.getString(1));
            }
        });
        return preempted;
    }

    private static boolean canSkipOthers(String trigger) {
        List<Token.Plain> words = Token.withoutSpaces(SqlLexer.SQLITE.tokens(trigger));
        return words.stream().anyMatch(word -> word.is("after"))
                && IntStream.range(1, words.size())
                        .anyMatch(i -> words.get(i).is("fail")
                                || (words.get(i).is("ignore")
                                        && words.get(i - 1).is("(")));
    }

    private void add(
            Map<String, String> triggers,
            Table table,
            String suffix,
            String event,
            String when,
            List<String> statements) {
        if (!statements.isEmpty()) {
            String name = triggerName(table, suffix);
            triggers.put(
                    name,
                    "CREATE TRIGGER %s %s ON %s%s BEGIN %s; END"
                            .formatted(Names.quote(name), event, table.sql(), when, String.join("; ", statements)));
        }
    }

    private String triggerName(Table table, String suffix) {
        return prefix + "on_" + table.name().name() + "_" + suffix;
    }
}
