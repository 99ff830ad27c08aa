package dev.readshape.postgres;

import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.catalog.TableName;
import dev.readshape.plan.source.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The columns that lead an index which can find equal values, plainly or within an expression. It may be partial. */
final class IndexedColumns {
    /** The expressions are read as stored, since printing them would lock the table. */
    private static final String QUERY = """
            SELECT n.nspname, c.relname, a.attname, a.attnum, CASE WHEN i.indkey[0] = 0 THEN i.indexprs::text END
            FROM pg_index i JOIN pg_class c ON c.oid = i.indrelid JOIN pg_namespace n ON n.oid = c.relnamespace
            JOIN pg_class x ON x.oid = i.indexrelid JOIN pg_am m ON m.oid = x.relam AND m.amname IN ('btree', 'hash')
            JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0
              AND (i.indkey[0] = 0 OR a.attnum = i.indkey[0] AND a.attcollation = i.indcollation[0])
            WHERE i.indisvalid AND n.nspname !~ '^pg_'""";

    private final Map<TableName, Set<String>> byTable = new HashMap<>();

    IndexedColumns(Connection connection) throws SQLException {
        Jdbc.forEach(connection, QUERY, row -> {
            String expressions = row.getString(5);
            if (expressions == null || first(expressions).contains(":varattno " + row.getInt(4) + " ")) {
                byTable.computeIfAbsent(new TableName(row.getString(1), row.getString(2)), absent -> new HashSet<>())
                        .add(row.getString(3));
            }
        });
    }

    boolean hasAny(Table table, List<Column> columns) {
        return columns.stream().map(Column::name).anyMatch(byTable.getOrDefault(table.name(), Set.of())::contains);
    }

    /** The first of a list of nodes, each of which is in braces. */
    private static String first(String nodes) {
        int depth = 0;
        for (int i = 0; i < nodes.length(); i++) {
            depth += nodes.charAt(i) == '{' ? 1 : 0;
            if (nodes.charAt(i) == '}' && --depth == 0) {
                return nodes.substring(0, i);
            }
        }
        return nodes;
    }
}
