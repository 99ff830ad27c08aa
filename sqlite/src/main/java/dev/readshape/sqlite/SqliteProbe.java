package dev.readshape.sqlite;

import static java.util.stream.Collectors.joining;

import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Names;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.source.JdbcSource;
import dev.readshape.plan.source.Probe;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.source.SqlWork;
import dev.readshape.plan.source.TimeLimit;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Value;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.sqlite.SQLiteErrorCode;

/** Runs in auto-commit mode, so that writers wait for one statement at most. Temporary tables lie outside the file. */
final class SqliteProbe extends Probe {

    private static final Set<String> OPENING_OPCODES = Set.of("OpenRead", "OpenWrite", "ReopenIdx");

    /** Row ids times this prime's golden section, modulo the prime, spread evenly whatever their stride. */
    private static final long PRIME = 1_000_000_007;

    private static final long GOLDEN_SECTION = 618_033_993;

    SqliteProbe(JdbcSource source, Connection connection, Duration limit) {
        super(source, connection, limit);
    }

    @Override
    public Statistics statistics(Table table) {
        return new Statistics(
                number(Sql.of("SELECT count(*) FROM " + table.sql())),
                number(Sql.of(
                        "SELECT sum((SELECT pgsize FROM dbstat('main', 1) d WHERE d.name = s.name)) FROM sqlite_schema s WHERE tbl_name = ? AND rootpage > 0",
                        Value.of(table.name().name()))),
                null);
    }

    @Override
    public List<String> steps(Sql sql) {
        Map<Integer, String> indents = new HashMap<>();
        return list(sql.within("EXPLAIN QUERY PLAN ", ""), row -> {
            String indent = indents.getOrDefault(row.getInt("parent"), "");
            indents.put(row.getInt("id"), indent + "  ");
            return indent + row.getString("detail");
        });
    }

    @Override
    public Set<String> tables(Sql sql) {
        Set<String> opened = Set.copyOf(list(
                sql.within("EXPLAIN ", ""),
                row -> OPENING_OPCODES.contains(row.getString("opcode"))
                        ? row.getInt("p3") + ":" + row.getInt("p2")
                        : ""));
        return list(
                        Sql.of(
                                "SELECT '0:' || rootpage, tbl_name FROM sqlite_schema UNION ALL SELECT '1:' || rootpage, tbl_name FROM sqlite_temp_schema"),
                        row -> Map.entry(row.getString(1), row.getString(2)))
                .stream()
                .filter(tree -> opened.contains(tree.getKey()))
                .map(Map.Entry::getValue)
                .collect(Collectors.toSet());
    }

    @Override
    public void createCopy(Table table, String name) {
        execute(Sql.of("CREATE TEMP TABLE %s AS SELECT * FROM %s LIMIT 0".formatted(name, table.sql())));
        for (int i = 0; i < table.indexes().size(); i++) {
            execute(Sql.of("CREATE INDEX temp.%s_%s ON %s (%s)"
                    .formatted(
                            name,
                            i,
                            name,
                            table.indexes().get(i).stream().map(Column::sql).collect(joining(", ")))));
        }
    }

    @Override
    public String rowAddress() {
        return "_rowid_";
    }

    @Override
    protected String sampleQuery(Table table, double share, int wanted) {
        String draw = table.rowId() == null
                ? "abs(random() %% %s)".formatted(PRIME)
                : "abs(%s %% %s) * %s %% %2$s".formatted(table.rowId().sql(), PRIME, GOLDEN_SECTION);
        return "SELECT * FROM " + table.sql() + " WHERE " + draw + " < " + Math.round(share * PRIME) + " LIMIT "
                + 2 * wanted;
    }

    @Override
    protected void begin(Access access) throws SQLException {
        Jdbc.execute(connection, "PRAGMA query_only = " + (access == Access.READ_ONLY));
    }

    @Override
    protected void end() throws SQLException {
        Jdbc.execute(connection, "PRAGMA query_only = false");
        for (String table : Jdbc.strings(
                connection, "SELECT name FROM sqlite_temp_schema WHERE type = 'table' AND name GLOB 'scratch_*'")) {
            Jdbc.execute(connection, "DROP TABLE temp." + Names.quote(table));
        }
    }

    @Override
    protected <T> T withinLimit(SqlWork<T> work) throws SQLException {
        TimeLimit stop = new TimeLimit(() -> SqliteFile.interrupt(connection), limit);
        try {
            return work.run(connection);
        } finally {
            stop.close();
        }
    }

    @Override
    protected Value read(ResultSet row, int column) throws SQLException {
        Buffer cell = new Buffer();
        SqliteSource.readCell(row, column, cell);
        return new Value(cell.array(), 0);
    }

    @Override
    protected boolean isRefusedWrite(SQLException failure) {
        return failure.getErrorCode() == SQLiteErrorCode.SQLITE_READONLY.code;
    }
}
