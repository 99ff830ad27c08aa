package dev.readshape.postgres;

import static java.util.Objects.requireNonNull;

import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.ForeignKey;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.catalog.TableName;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.value.ColumnType;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads every table of a database from the system catalogs. */
final class PostgresTables {
    private static final String MATERIALIZED = "it is a materialized view";
    private static final String FOREIGN = "it is a foreign table";

    private static final String USER_TABLES = """
            pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
              AND c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname !~ '^(pg_|information_schema$|readshape_counters$)'""";

    private static final String TABLES = """
            SELECT c.oid, n.nspname, c.relname, pg_table_is_visible(c.oid),
                   CASE WHEN c.relkind = 'v' THEN 'it is a view' WHEN c.relkind = 'm' THEN '%s' WHEN c.relkind = 'f' THEN '%s'
                        WHEN c.relpersistence <> 'p' THEN 'it is unlogged' END,
                   c.relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid)
            FROM %s ORDER BY 2, 3""".formatted(MATERIALIZED, FOREIGN, USER_TABLES);

    /** From version 18, a column counts as {@code NOT NULL} even while that constraint is {@code NOT VALID}. */
    private static final String COLUMNS = """
            SELECT c.oid, a.attnum, a.attname, a.atttypid, a.attcollation,
                   NOT a.attnotnull OR (c.oid, a.attnum) IN (
                     SELECT conrelid, conkey[1] FROM pg_constraint WHERE contype = 'n' AND NOT convalidated),
                   a.attgenerated <> ''
            FROM %s JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
            ORDER BY 1, 2""".formatted(USER_TABLES);

    /** An index under another collation than its column's serves neither the column's order nor its equality. */
    private static final String INDEXES = """
            SELECT c.oid, i.indisprimary, i.indisunique, i.indnkeyatts,
                   ARRAY(SELECT CASE WHEN a.attcollation = i.indcollation[k] THEN a.attnum ELSE 0 END::int
                         FROM generate_series(0, i.indnkeyatts - 1) k
                         LEFT JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = i.indkey[k] ORDER BY k),
                   (SELECT opcdefault FROM pg_opclass WHERE oid = i.indclass[0])
            FROM %s JOIN pg_index i ON i.indrelid = c.oid AND i.indisvalid AND i.indpred IS NULL
            JOIN pg_class x ON x.oid = i.indexrelid JOIN pg_am m ON m.oid = x.relam AND m.amname = 'btree'
            ORDER BY i.indexrelid""".formatted(USER_TABLES);

    /** A key with a {@code PERIOD} relates rows by overlap, so it gives no join. */
    private static final String FOREIGN_KEYS = """
            SELECT conrelid, conkey::int[], confrelid, confkey::int[] FROM pg_constraint k
            WHERE contype = 'f' AND to_jsonb(k) ->> 'conperiod' IS DISTINCT FROM 'true' ORDER BY oid""";

    /** A table while its parts are being gathered. */
    private static final class Draft {
        final TableName name;
        final boolean visible;
        final @Nullable String unsupported;
        /** Constraints do not reach across plain inheritance, though queries do. */
        final boolean hasHeirs;

        final Map<Integer, Column> columns = new LinkedHashMap<>();
        final List<List<Column>> uniqueKeys = new ArrayList<>();
        final List<List<Column>> indexes = new ArrayList<>();
        final List<ForeignKey> foreignKeys = new ArrayList<>();
        List<Column> primaryKey = List.of();

        Draft(ResultSet row) throws SQLException {
            name = new TableName(row.getString(2), row.getString(3));
            visible = row.getBoolean(4);
            unsupported = row.getString(5);
            hasHeirs = row.getBoolean(6);
        }

        /** The columns with these numbers, up to the first that is no plain column. */
        List<Column> leading(java.sql.Array numbers) throws SQLException {
            return Arrays.stream((Integer[]) numbers.getArray())
                    .takeWhile(columns::containsKey)
                    .map(columns::get)
                    .toList();
        }

        void addIndex(ResultSet row) throws SQLException {
            List<Column> key = leading(row.getArray(5));
            if (!key.isEmpty() && row.getBoolean(6)) {
                indexes.add(key);
            }
            if (key.size() == row.getInt(4) && row.getBoolean(3) && !hasHeirs) {
                uniqueKeys.add(key);
                primaryKey = row.getBoolean(2) ? key : primaryKey;
            }
        }

        Table toTable() {
            return new Table(
                    name,
                    visible,
                    List.copyOf(columns.values()),
                    primaryKey,
                    uniqueKeys,
                    indexes,
                    foreignKeys,
                    null,
                    unsupported);
        }
    }

    private PostgresTables() {}

    static List<Table> read(Connection connection, PostgresTypes types) throws SQLException {
        Map<Long, Draft> drafts = new LinkedHashMap<>();
        Jdbc.forEach(connection, TABLES, row -> drafts.put(row.getLong(1), new Draft(row)));
        Jdbc.forEach(connection, COLUMNS, row -> {
            ColumnType type = types.of(connection, row.getLong(4), row.getLong(5));
            Draft draft = requireNonNull(drafts.get(row.getLong(1)));
            boolean nullable = row.getBoolean(6) || draft.hasHeirs;
            draft.columns.put(row.getInt(2), new Column(row.getString(3), type, nullable, row.getBoolean(7)));
        });
        Jdbc.forEach(
                connection,
                INDEXES,
                row -> requireNonNull(drafts.get(row.getLong(1))).addIndex(row));
        Jdbc.forEach(connection, FOREIGN_KEYS, row -> {
            Draft from = drafts.get(row.getLong(1));
            Draft to = drafts.get(row.getLong(3));
            if (from != null && to != null) {
                from.foreignKeys.add(new ForeignKey(
                        names(from.leading(row.getArray(2))), to.name, names(to.leading(row.getArray(4)))));
            }
        });
        return drafts.values().stream().map(Draft::toTable).toList();
    }

    static boolean isLockable(Table table) {
        return !MATERIALIZED.equals(table.unsupported()) && !FOREIGN.equals(table.unsupported());
    }

    private static List<String> names(List<Column> columns) {
        return columns.stream().map(Column::name).toList();
    }
}
