package dev.readshape.tests.simulation;

import static java.util.stream.Collectors.joining;

import dev.readshape.plan.source.Jdbc;
import dev.readshape.testkit.Database;
import dev.readshape.tests.simulation.Schema.Column;
import dev.readshape.tests.simulation.Schema.Table;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Writes random transactions, with foreign keys switched off so that children come and go without their parents. */
public final class Application implements AutoCloseable {
    private final Schema schema;
    private final Dice dice;
    private final Connection connection;
    private final List<String> history = new ArrayList<>();

    Application(Database database, Schema schema, Dice dice) throws SQLException {
        this.schema = schema;
        this.dice = dice;
        connection = database.connect();
        if (schema.isPostgres()) {
            Jdbc.execute(connection, "SET session_replication_role = replica");
        }
    }

    /** The statements that have run since the last call. */
    public List<String> takeHistory() {
        List<String> taken = List.copyOf(history);
        history.clear();
        return taken;
    }

    void fill() throws SQLException {
        List<String> inserts = new ArrayList<>();
        for (Table table : schema.tables) {
            inserts.addAll(dice.several(5, 25, i -> insert(table)));
        }
        run(inserts, "COMMIT");
    }

    public void transact() throws SQLException {
        run(
                dice.several(1, dice.oneIn(2) ? 1 : 6, i -> statement(dice.pick(schema.tables))),
                dice.oneIn(15) ? "ROLLBACK" : "COMMIT");
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }

    private void run(List<String> statements, String end) throws SQLException {
        Jdbc.execute(connection, schema.isPostgres() ? "BEGIN" : "BEGIN IMMEDIATE");
        for (String statement : statements) {
            Jdbc.execute(connection, "SAVEPOINT attempt");
            if (succeeds(statement) && !dice.oneIn(20)) {
                history.add(statement.replaceAll("'\\w{999,}'", "'(large)'"));
            } else {
                Jdbc.execute(connection, "ROLLBACK TO attempt");
            }
        }
        Jdbc.execute(connection, end);
        history.add(end);
    }

    /** A duplicate key is the only failure that the application could have without capture. */
    private boolean succeeds(String statement) throws SQLException {
        try {
            Jdbc.execute(connection, statement);
            return true;
        } catch (SQLException e) {
            if (!"23505".equals(e.getSQLState()) && !e.getMessage().contains("UNIQUE constraint")) {
                throw e;
            }
            return false;
        }
    }

    private String statement(Table table) {
        if (dice.oneIn(70)) {
            return (schema.isPostgres() ? "TRUNCATE %s CASCADE" : "DELETE FROM %s").formatted(table.name());
        }
        return switch (dice.between(0, 9)) {
            case 0, 1, 2, 3, 4 -> insert(table);
            case 5 -> "DELETE FROM " + table.name() + where(table);
            default ->
                "UPDATE %s%s SET %s%s"
                        .formatted(
                                orReplace(),
                                table.name(),
                                dice.several(1, 3, i -> dice.pick(table.written())).stream()
                                        .distinct()
                                        .map(column -> column.name() + " = " + dice.pick(column.values()))
                                        .collect(joining(", ")),
                                dice.oneIn(20) ? "" : where(table));
        };
    }

    private String insert(Table table) {
        return "INSERT %sINTO %s(%s) VALUES (%s)"
                .formatted(
                        orReplace(),
                        table.name(),
                        Schema.names(table.written()),
                        table.written().stream()
                                .map(column -> dice.pick(column.values()))
                                .collect(joining(", ")));
    }

    private String where(Table table) {
        Column column = table.key().isEmpty() || dice.oneIn(2)
                ? dice.pick(table.written(), each -> each.type().is(Type.Trait.ORDERED))
                        .orElseThrow()
                : table.key().get(0);
        return " WHERE %s = %s".formatted(column.name(), dice.pick(column.values()));
    }

    private String orReplace() {
        return !schema.isPostgres() && dice.oneIn(2) ? "OR REPLACE " : "";
    }
}
