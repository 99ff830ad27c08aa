package dev.readshape.planner.probe;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.catalog.TableName;
import dev.readshape.plan.source.CurrentRow;
import dev.readshape.plan.source.Dialect;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.source.JdbcSource;
import dev.readshape.plan.source.Snapshot;
import dev.readshape.plan.source.SnapshotRead;
import dev.readshape.plan.source.Source;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.source.SqlWork;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.work.Waits;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A connection on which every statement has a time limit and nothing lasts. Each database has its own kind. After a
 * failure it is of no further use.
 */
public abstract class Probe {
    private static final int FETCH_ROWS = 2000;

    /** What a probe may do. */
    public enum Access {
        /** The database refuses every write. */
        READ_ONLY,
        /** Temporary tables named {@code scratch_*} may be made, and go with the probe. Never run a user's statement on it. */
        SCRATCH
    }

    /**
     * A table as the database sees it.
     *
     * @param storedBytes with its indexes
     * @param activity null where the database has not watched the table for long enough
     */
    public record Statistics(
            double rows, double storedBytes, @Nullable Activity activity) {}

    /** Average rates of writing. Deletes count as updates. */
    public record Activity(double insertsPerSecond, double updatesPerSecond) {}

    /** A query that the database has been running, with its parameters numbered. */
    public record HeavyRead(String sql, double perSecond, double meanMillis, double meanRows) {}

    /** How many rows a statement gave or changed, and how long that took. */
    public record Outcome(long rows, long nanos) {}

    final JdbcSource source;
    final Connection connection;
    final Duration limit;

    Probe(JdbcSource source, Connection connection, Duration limit) {
        this.source = source;
        this.connection = connection;
        this.limit = limit;
    }

    public static <T> T with(Source source, Access access, Duration limit, Function<Probe, T> work) {
        return source.withConnection(connection -> {
            Probe probe = connection.getMetaData().getDatabaseProductName().equals("SQLite")
                    ? new SqliteProbe((JdbcSource) source, connection, limit)
                    : new PostgresProbe((JdbcSource) source, connection, limit);
            probe.begin(access);
            try {
                return work.apply(probe);
            } finally {
                probe.end();
            }
        });
    }

    public abstract Statistics statistics(Table table);

    /** SQL that stands for about {@code wanted} of a table's rows, spread over it, in a {@code FROM} clause. */
    public final String sample(Table table, double rows, int wanted) {
        return rows <= wanted ? table.sql() : "(" + sampleQuery(table, wanted / rows, wanted) + ")";
    }

    /** The database's plan for a statement, as lines. A query may be run for it, and a write is not. */
    public abstract List<String> steps(Call call);

    /** The tables that the database's plan for a statement opens. Partitions count as their table. */
    public abstract Set<String> tables(Call call);

    /** Makes an empty temporary table with the columns and indexes of another, and with no trigger or foreign key. */
    public abstract void createCopy(Table table, String name);

    /** The hidden column that tells the rows of a copy apart. */
    public abstract String rowAddress();

    /** The queries that have taken the most time; none where the database does not keep count. */
    public abstract List<HeavyRead> heaviestReads(int most);

    /** The tables that are parts of others. */
    public abstract Set<TableName> partitions();

    abstract String sampleQuery(Table table, double share, int wanted);

    abstract void begin(Access access) throws SQLException;

    abstract void end() throws SQLException;

    /** Runs one statement, stopping it at the limit. */
    abstract <T> T withinLimit(SqlWork<T> work) throws SQLException;

    abstract void bind(PreparedStatement statement, int index, @Nullable Object value) throws SQLException;

    abstract @Nullable Object read(ResultSet row, int column) throws SQLException;

    public Dialect dialect() {
        return source.dialect();
    }

    public <T> List<T> list(Call call, Jdbc.RowMapper<T> mapper) {
        return run(call, statement -> {
            List<T> rows = new ArrayList<>();
            try (ResultSet result = statement.executeQuery()) {
                while (result.next()) {
                    rows.add(mapper.map(result));
                }
            }
            return rows;
        });
    }

    /** A query's rows, in a form that can be a statement's arguments. */
    public List<List<@Nullable Object>> values(Call call) {
        return list(call, row -> {
            List<@Nullable Object> values = new ArrayList<>();
            for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
                values.add(read(row, column));
            }
            return values;
        });
    }

    /** The only value of a query. */
    public double number(Call call) {
        return list(call, row -> row.getDouble(1)).get(0);
    }

    /** Runs a statement to its end. */
    public Outcome execute(Call call) {
        return run(call, statement -> {
            long start = System.nanoTime();
            long rows = 0;
            if (statement.execute()) {
                try (ResultSet result = statement.getResultSet()) {
                    while (result.next()) {
                        rows++;
                    }
                }
            } else {
                rows = statement.getUpdateCount();
            }
            return new Outcome(rows, System.nanoTime() - start);
        });
    }

    /** The probe as the engine's views read through it. */
    public SnapshotRead reading() {
        return new SnapshotRead() {
            @Override
            public Snapshot snapshot() {
                return transactionId -> true;
            }

            @Override
            public void scan(Sql sql, List<ColumnType> columns, Consumer<CurrentRow> rows) {
                guarded(same -> {
                    source.scan(connection, sql, columns, rows);
                    return true;
                });
            }

            @Override
            public void close() {}
        };
    }

    private interface Execution<T> {
        T run(PreparedStatement statement) throws SQLException;
    }

    private <T> T run(Call call, Execution<T> execution) {
        return guarded(same -> {
            try (PreparedStatement statement = connection.prepareStatement(call.sql())) {
                statement.setFetchSize(FETCH_ROWS);
                for (int i = 0; i < call.arguments().size(); i++) {
                    bind(statement, i + 1, call.arguments().get(i));
                }
                return execution.run(statement);
            }
        });
    }

    private <T> T guarded(SqlWork<T> work) {
        long deadline = Waits.deadline(limit);
        try {
            return withinLimit(work);
        } catch (SQLException e) {
            if (Waits.hasPassed(deadline)) {
                throw new ReadshapeException(
                        ErrorCode.QUERY_FAILED,
                        "a query was stopped at its time limit of %,d ms".formatted(limit.toMillis()),
                        "raise --timeout, or add the index that it lacks",
                        e);
            }
            if (isRefusedWrite(e)) {
                throw new ReadshapeException(
                        ErrorCode.QUERY_FAILED,
                        "the source refused to write",
                        "a query must only read, and scratch copies need a primary server",
                        e);
            }
            throw source.translate(e);
        }
    }

    abstract boolean isRefusedWrite(SQLException failure);
}
