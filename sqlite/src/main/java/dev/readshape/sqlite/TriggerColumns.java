package dev.readshape.sqlite;

import static java.util.stream.Collectors.joining;

import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Names;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Lets a trigger read a table's columns without keeping them from being dropped.
 *
 * <p>SQLite refuses {@code DROP COLUMN} if a name in any trigger would no longer resolve. So each name gets a second
 * meaning further out, in a row of NULLs, which counts only once the column has gone.
 *
 * @param droppable all but those of the primary key and of {@code UNIQUE} constraints, which SQLite never drops
 */
record TriggerColumns(Table table, List<String> droppable) {
    private static final String PERMANENT = """
            SELECT name FROM pragma_table_info(?1) WHERE pk
            UNION SELECT c.name FROM pragma_index_list(?1) i, pragma_index_info(i.name) c WHERE i.origin = 'u'""";

    /** Some of the logged columns may have gone already. */
    static TriggerColumns of(Connection connection, Table table, List<String> logged) throws SQLException {
        List<String> permanent =
                Jdbc.strings(connection, PERMANENT, table.name().name());
        return new TriggerColumns(
                table,
                Stream.concat(table.columns().stream().map(Column::name), logged.stream())
                        .filter(name -> !permanent.contains(name) && !isRowId(table, name))
                        .distinct()
                        .sorted()
                        .toList());
    }

    static boolean isRowId(Table table, String name) {
        return table.rowId() != null && table.rowId().name().equalsIgnoreCase(name);
    }

    /** A column of {@code NEW} or {@code OLD}, or with no row, of the table in {@link #from}. */
    String column(String row, String name) {
        return expression(row, reference(row, name));
    }

    /** The bare name of a column, for an {@link #expression}. */
    String reference(String row, String name) {
        // Some builds of SQLite give the row of NULLs a row id too.
        String qualifier = row.isEmpty() && isRowId(table, name) ? table.sql() : row;
        return (qualifier.isEmpty() ? "" : qualifier + ".") + Names.quote(name);
    }

    /** An expression over {@linkplain #reference references} to one row. */
    String expression(String row, String sql) {
        return row.isEmpty()
                ? sql
                : nulls(sql)
                        .map(nulls -> "(SELECT (SELECT %s) FROM %s AS %s)".formatted(sql, nulls, row))
                        .orElse(sql);
    }

    /** A {@code FROM} clause for this SQL. A natural join lets the table's own columns hide those of the same name. */
    String from(String sql) {
        return " FROM " + table.sql()
                + nulls(sql).map(nulls -> " NATURAL LEFT JOIN " + nulls).orElse("");
    }

    private Optional<String> nulls(String sql) {
        String columns = droppable.stream()
                .map(Names::quote)
                .filter(sql::contains)
                .map(name -> "NULL AS " + name)
                .collect(joining(", "));
        return columns.isEmpty() ? Optional.empty() : Optional.of("(SELECT " + columns + ")");
    }
}
