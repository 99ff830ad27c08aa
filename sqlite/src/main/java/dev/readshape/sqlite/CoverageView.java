package dev.readshape.sqlite;

import static java.util.stream.Collectors.joining;

import dev.readshape.plan.catalog.Names;
import dev.readshape.plan.source.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The record of which tables {@code setup} covered, and which columns of each are logged. It is a view of constants, so
 * that it outlasts a migration that drops the change table and rebuilds the others.
 */
record CoverageView(String name) {
    /** Empty where the view does not exist. */
    Optional<Map<String, List<String>>> read(Connection connection) throws SQLException {
        if (Jdbc.strings(connection, "SELECT name FROM sqlite_schema WHERE type = 'view' AND name = ?", name)
                .isEmpty()) {
            return Optional.empty();
        }
        Map<String, List<String>> logged = new TreeMap<>();
        Jdbc.forEach(connection, "SELECT * FROM %s WHERE column1 IS NOT NULL".formatted(Names.quote(name)), row -> {
            List<String> columns = logged.computeIfAbsent(row.getString(1), table -> new ArrayList<>());
            Optional.ofNullable(row.getString(2)).ifPresent(columns::add);
        });
        return Optional.of(logged);
    }

    /** A table with no logged column has a row with a NULL for one. */
    String create(Map<String, List<String>> logged) {
        String rows = logged.entrySet().stream()
                .flatMap(table -> (table.getValue().isEmpty()
                                ? Stream.of("NULL")
                                : table.getValue().stream().map(Names::literal))
                        .map(column -> "(%s, %s)".formatted(Names.literal(table.getKey()), column)))
                .collect(joining(", "));
        return "CREATE VIEW %s AS VALUES %s".formatted(Names.quote(name), rows.isEmpty() ? "(NULL, NULL)" : rows);
    }

    String drop() {
        return "DROP VIEW " + Names.quote(name);
    }
}
