package dev.readshape.plan.source;

import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Value;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The part of a {@link Source} that is the same over any JDBC driver: the pool, transactions and result sets. */
public abstract class JdbcSource implements Source {
    private static final int FETCH_ROWS = 2000;
    private static final Duration SHORT_WORK_SILENCE = Duration.ofSeconds(60);

    /** Appends the cell for one column of the current row. */
    @FunctionalInterface
    protected interface CellReader {
        void read(ResultSet row, int column, Buffer out) throws SQLException;
    }

    private final ConnectionPool pool;

    /** These have no time-out, since a load's query may take minutes to give its first row. */
    private final Set<Connection> readers = ConcurrentHashMap.newKeySet();

    protected JdbcSource(ConnectionPool pool) {
        this.pool = pool;
    }

    /** The failure as the user should see it. */
    public abstract ReadshapeException translate(SQLException failure);

    /** The same for the failure of a query in a read-only transaction. */
    protected ReadshapeException translateQuery(SQLException failure) {
        return translate(failure);
    }

    /** Binds a value to a {@link Dialect#parameter}. */
    public abstract void bind(PreparedStatement statement, int index, Value value) throws SQLException;

    /** Fixes the snapshot of a transaction that has just begun. */
    protected abstract Snapshot takeSnapshot(Connection connection, Collection<Table> tables) throws SQLException;

    protected abstract CellReader readerOf(ResultSet result, int column, ColumnType type) throws SQLException;

    /** Watches over a read whose snapshot has just been fixed. */
    protected ReadGuard guard(Connection connection) throws SQLException {
        return ReadGuard.NONE;
    }

    /** Stops a query that another thread is running or fetching rows from. */
    protected void cancel(Statement query) throws SQLException {
        query.cancel();
    }

    /** Fails every open snapshot read. For when the database is out of reach, and they would wait for it without end. */
    public void abortSnapshotReads() {
        for (Connection connection : readers) {
            try {
                connection.abort(Runnable::run); // Closing would wait for the thread that is reading.
            } catch (SQLException e) {
                throw translate(e);
            }
        }
    }

    /** Has a pooled connection fail after this long a silence, until it goes back to the pool. */
    public static void limitSilence(Connection connection, Duration most) throws SQLException {
        connection.setNetworkTimeout(Runnable::run, (int) Math.min(Integer.MAX_VALUE, most.toMillis()));
    }

    /** The work fails after a minute's silence, unless it or the URL sets another {@linkplain #limitSilence limit}. */
    @Override
    public <T> T withConnection(SqlWork<T> work) {
        try (ConnectionPool.Lease lease = pool.borrow()) {
            Connection connection = lease.connection();
            if (connection.getNetworkTimeout() == 0) {
                limitSilence(connection, SHORT_WORK_SILENCE);
            }
            return work.run(connection);
        } catch (SQLException e) {
            throw translate(e);
        }
    }

    @Override
    public SnapshotRead read(Collection<Table> tables) {
        try {
            ConnectionPool.Lease lease = pool.borrow();
            Connection connection = lease.connection();
            readers.add(connection);
            try {
                connection.setAutoCommit(false);
                return new JdbcSnapshotRead(lease, takeSnapshot(connection, tables), guard(connection));
            } catch (SQLException | RuntimeException e) {
                readers.remove(connection);
                lease.close();
                throw e;
            }
        } catch (SQLException e) {
            throw translate(e);
        }
    }

    /** Runs a statement that returns rows, on a connection that the caller holds. */
    void scan(Connection connection, Sql sql, List<ColumnType> columns, Consumer<CurrentRow> rows) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql.text())) {
            scan(statement, sql, columns, rows);
        }
    }

    private void scan(PreparedStatement statement, Sql sql, List<ColumnType> columns, Consumer<CurrentRow> rows)
            throws SQLException {
        statement.setFetchSize(FETCH_ROWS);
        for (int i = 0; i < sql.parameters().size(); i++) {
            bind(statement, i + 1, sql.parameters().get(i));
        }
        try (ResultSet result = statement.executeQuery()) {
            CurrentRow current = currentRow(result, columns);
            while (result.next()) {
                rows.accept(current);
            }
        }
    }

    private CurrentRow currentRow(ResultSet result, List<ColumnType> columns) throws SQLException {
        CellReader[] readers = new CellReader[columns.size()];
        for (int i = 0; i < readers.length; i++) {
            readers[i] = readerOf(result, i + 1, columns.get(i));
        }
        return (from, to, out) -> {
            try {
                for (int i = from; i < to; i++) {
                    readers[i].read(result, i + 1, out);
                }
            } catch (SQLException e) {
                throw translate(e);
            }
        };
    }

    @Override
    public void close() {
        pool.close();
    }

    private final class JdbcSnapshotRead implements SnapshotRead {
        private final ConnectionPool.Lease lease;
        private final Connection connection;
        private final Snapshot snapshot;
        private final ReadGuard guard;
        private @Nullable Statement running;

        JdbcSnapshotRead(ConnectionPool.Lease lease, Snapshot snapshot, ReadGuard guard) {
            this.guard = guard;
            this.lease = lease;
            connection = lease.connection();
            this.snapshot = snapshot;
        }

        @Override
        public Snapshot snapshot() {
            return snapshot;
        }

        @Override
        public void scan(Sql sql, List<ColumnType> columns, Consumer<CurrentRow> rows) {
            try (PreparedStatement statement = connection.prepareStatement(sql.text())) {
                setRunning(statement);
                JdbcSource.this.scan(statement, sql, columns, rows);
            } catch (SQLException e) {
                throw guard.gaveWay() ? new GaveWayException() : translateQuery(e);
            } finally {
                setRunning(null);
            }
        }

        @Override
        public synchronized void cancel() {
            try {
                if (running != null && !guard.gaveWay()) {
                    JdbcSource.this.cancel(running);
                }
            } catch (SQLException e) {
                throw translate(e);
            }
        }

        private synchronized void setRunning(@Nullable Statement statement) {
            running = statement;
        }

        @Override
        public void close() {
            guard.close();
            // Committing keeps the driver's prepared statements, and after a failure it rolls back.
            try (lease) {
                connection.commit();
            } catch (SQLException e) {
                // Whatever it had read by then is right.
                if (!guard.gaveWay()) {
                    throw translate(e);
                }
            } finally {
                readers.remove(connection);
            }
        }
    }
}
