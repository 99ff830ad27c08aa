package dev.readshape.planner.probe;

import static java.util.stream.Collectors.joining;

import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Names;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.catalog.TableName;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.source.JdbcSource;
import dev.readshape.plan.source.SqlWork;
import dev.readshape.plan.source.TimeLimit;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Runs in auto-commit mode, so that writers wait for one statement at most. Temporary tables lie outside the file. */
final class SqliteProbe extends Probe {
    private static final int READ_ONLY_ERROR = 8;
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
                number(Call.of("SELECT count(*) FROM " + table.sql())),
                number(Call.of(
                        "SELECT sum((SELECT pgsize FROM dbstat('main', 1) d WHERE d.name = s.name)) FROM sqlite_schema s WHERE tbl_name = ? AND rootpage > 0",
                        table.name().name())),
                null);
    }

    @Override
    public List<String> steps(Call call) {
        Map<Integer, String> indents = new HashMap<>();
        return list(call.after("EXPLAIN QUERY PLAN "), row -> {
            String indent = indents.getOrDefault(row.getInt("parent"), "");
            indents.put(row.getInt("id"), indent + "  ");
            return indent + row.getString("detail");
        });
    }

    @Override
    public Set<String> tables(Call call) {
        Set<String> opened = Set.copyOf(list(
                call.after("EXPLAIN "),
                row -> OPENING_OPCODES.contains(row.getString("opcode"))
                        ? row.getInt("p3") + ":" + row.getInt("p2")
                        : ""));
        return list(
                        Call.of(
                                "SELECT '0:' || rootpage, tbl_name FROM sqlite_schema UNION ALL SELECT '1:' || rootpage, tbl_name FROM sqlite_temp_schema"),
                        row -> Map.entry(row.getString(1), row.getString(2)))
                .stream()
                .filter(tree -> opened.contains(tree.getKey()))
                .map(Map.Entry::getValue)
                .collect(Collectors.toSet());
    }

    @Override
    public void createCopy(Table table, String name) {
        execute(Call.of("CREATE TEMP TABLE %s AS SELECT * FROM %s LIMIT 0".formatted(name, table.sql())));
        for (int i = 0; i < table.indexes().size(); i++) {
            execute(Call.of("CREATE INDEX temp.%s_%s ON %s (%s)"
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
    public List<HeavyRead> heaviestReads(int most) {
        return List.of();
    }

    @Override
    public Set<TableName> partitions() {
        return Set.of();
    }

    @Override
    String sampleQuery(Table table, double share, int wanted) {
        String draw = table.rowId() == null
                ? "abs(random() %% %s)".formatted(PRIME)
                : "abs(%s %% %s) * %s %% %2$s".formatted(table.rowId().sql(), PRIME, GOLDEN_SECTION);
        return "SELECT * FROM " + table.sql() + " WHERE " + draw + " < " + Math.round(share * PRIME) + " LIMIT "
                + 2 * wanted;
    }

    @Override
    void begin(Access access) throws SQLException {
        Jdbc.execute(connection, "PRAGMA query_only = " + (access == Access.READ_ONLY));
    }

    @Override
    void end() throws SQLException {
        Jdbc.execute(connection, "PRAGMA query_only = false");
        for (String table : Jdbc.strings(
                connection, "SELECT name FROM sqlite_temp_schema WHERE type = 'table' AND name GLOB 'scratch_*'")) {
            Jdbc.execute(connection, "DROP TABLE temp." + Names.quote(table));
        }
    }

    /** Cancelling any statement interrupts whatever its connection is running. */
    @Override
    <T> T withinLimit(SqlWork<T> work) throws SQLException {
        try (Statement handle = connection.createStatement()) {
            TimeLimit stop = new TimeLimit(() -> interrupt(handle), limit);
            try {
                return work.run(connection);
            } finally {
                stop.close();
            }
        }
    }

    @Override
    void bind(PreparedStatement statement, int index, @Nullable Object value) throws SQLException {
        statement.setObject(index, value);
    }

    @Override
    @Nullable
    Object read(ResultSet row, int column) throws SQLException {
        return row.getObject(column);
    }

    @Override
    boolean isRefusedWrite(SQLException failure) {
        return failure.getErrorCode() == READ_ONLY_ERROR;
    }

    private static void interrupt(Statement handle) {
        try {
            handle.cancel();
        } catch (SQLException e) {
            // The work has ended meanwhile.
        }
    }
}
