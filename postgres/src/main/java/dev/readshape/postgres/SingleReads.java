package dev.readshape.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.readshape.plan.source.ReadGuard;
import dev.readshape.plan.source.SingleRead;
import dev.readshape.plan.source.Snapshot;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.source.TimeLimit;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.CellWriter;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Row;
import dev.readshape.plan.work.Patience;
import dev.readshape.plan.work.Tasks;
import dev.readshape.plan.work.Waits;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Runs a query and takes the snapshots around it in one round trip, on sessions that do nothing else. Each statement takes its
 * locks before its snapshot, so a table that has been rewritten does not look empty. Any thread.
 */
final class SingleReads implements AutoCloseable {
    /** A wait for a lock is repeated without the connection. */
    private static final List<String> SETTINGS = List.of(
            "default_transaction_read_only = on",
            "lock_timeout = '2ms'",
            "statement_timeout = " + TimeLimit.OF_A_READ.toMillis());

    private static final Sql SNAPSHOT = Sql.of(PostgresSnapshot.QUERY);
    private static final String QUERY_CANCELED = "57014";
    private static final int MOST_IDLE = 8;
    private static final int MOST_TIMED = 2000;
    /** A statement that took longer the last time is not worth a brief wait. */
    private static final long MOST_BRIEF_NANOS = 400_000;

    /** What is done with the answer to what has been sent. */
    private interface Exchange<T> {
        Optional<T> read(Pipeline pipeline) throws IOException, SQLException;
    }

    private final PostgresSource source;
    private final Deque<Pipeline> idle = new ArrayDeque<>();
    private final Set<Pipeline> open = ConcurrentHashMap.newKeySet();
    /** Those that have not been evicted. */
    private final Set<Pipeline> current = ConcurrentHashMap.newKeySet();

    private final Set<String> quick = ConcurrentHashMap.newKeySet();
    private final Tasks drains = new Tasks("drain", 2);
    /** There, a session can neither be made read-only nor keep its statements. */
    private volatile boolean isBehindPooler;

    private volatile boolean closed;

    SingleReads(PostgresSource source) {
        this.source = source;
    }

    Optional<Snapshot> snapshot(Patience patience) {
        return run(List.of(SNAPSHOT), 0, patience, pipeline -> Optional.of(snapshot(pipeline)));
    }

    /** The one row of a query that is known to be cheap; empty unless it comes within a brief wait. */
    Optional<Row> rowBriefly(Sql sql, List<ColumnType> columns) {
        noteTime(sql.text(), 0);
        return run(
                List.of(sql),
                0,
                Patience.BRIEF,
                pipeline -> Optional.of(row(requireNonNull(pipeline.nextRow()), columns)));
    }

    /** As {@link Source#readOnce}. */
    Optional<Snapshot> read(SingleRead read, Patience patience) {
        Predicate<Snapshot> earlier = read.earlier();
        return run(
                earlier == null ? List.of(read.sql(), SNAPSHOT) : List.of(SNAPSHOT, read.sql(), SNAPSHOT),
                read.mostRows(),
                patience,
                pipeline -> {
                    if (earlier != null && !earlier.test(snapshot(pipeline))) {
                        return Optional.empty();
                    }
                    for (ByteBuffer row = pipeline.nextRow(); row != null; row = pipeline.nextRow()) {
                        read.rows().accept(row(row, read.columns()));
                    }
                    return Optional.of(snapshot(pipeline));
                });
    }

    /** Replaces every session, and with {@code abort} fails the reads that are under way. */
    void evict(boolean abort) {
        List<Pipeline> closing;
        synchronized (this) {
            closing = List.copyOf(abort ? open : idle);
            idle.clear();
            current.clear();
        }
        closing.forEach(this::discard);
    }

    @Override
    public void close() {
        closed = true;
        drains.close();
        evict(true);
    }

    private <T> Optional<T> run(List<Sql> statements, int mostRows, Patience patience, Exchange<T> exchange) {
        String text = statements.get(Math.max(0, statements.size() - 2)).text();
        boolean isBrief = patience == Patience.BRIEF;
        long start = System.nanoTime();
        Pipeline pipeline = null;
        ReadGuard guard = ReadGuard.NONE;
        try {
            pipeline = isBrief && !quick.contains(text) ? null : borrow(isBrief);
            if (pipeline == null) {
                return Optional.empty();
            }
            for (Sql statement : statements) {
                pipeline.add(statement, statement.equals(SNAPSHOT) ? 0 : mostRows);
            }
            pipeline.send(statements.size() == 1 ? ControlConnection.PATIENCE : Duration.ZERO);
            guard = source.blockingReads.guardOwnSession(pipeline.connection());
            if (isBrief && !pipeline.awaitAnswer()) {
                quick.remove(text);
                drain(pipeline, guard);
                pipeline = null;
                return Optional.empty();
            }
            Optional<T> result = exchange.read(pipeline);
            pipeline.finish();
            noteTime(text, System.nanoTime() - start);
            return result;
        } catch (IOException e) {
            requireUncancelled(guard);
            throw source.translate(new SQLException(e.getMessage(), "08006", e));
        } catch (SQLException e) {
            requireUncancelled(guard);
            throw QUERY_CANCELED.equals(e.getSQLState()) && Waits.hasPassed(start + TimeLimit.OF_A_READ.toNanos())
                    ? TimeLimit.passed(TimeLimit.OF_A_READ)
                    : source.translateQuery(e);
        } finally {
            if (pipeline != null) {
                giveBack(pipeline, guard);
            }
        }
    }

    /** A read that gave way fails as if it had found its table locked, and so is run again. */
    private void requireUncancelled(ReadGuard guard) {
        if (guard.gaveWay()) {
            throw source.translate(
                    new SQLException("the query gave way to a migration", PostgresSource.LOCK_NOT_AVAILABLE));
        }
    }

    private void noteTime(String text, long nanos) {
        if (nanos > MOST_BRIEF_NANOS) {
            quick.remove(text);
        } else if (!quick.contains(text)) {
            if (quick.size() >= MOST_TIMED) {
                quick.clear();
            }
            quick.add(text);
        }
    }

    private void drain(Pipeline pipeline, ReadGuard guard) {
        var unused = drains.submit(() -> {
                    try {
                        pipeline.finish();
                    } catch (IOException e) {
                        // It is not idle, so it is discarded.
                    }
                    return true;
                })
                .whenComplete((drained, failure) -> giveBack(pipeline, guard));
    }

    private @Nullable Pipeline borrow(boolean onlyIdle) throws SQLException, IOException {
        synchronized (this) {
            if (!idle.isEmpty() || onlyIdle || isBehindPooler) {
                return idle.poll();
            }
        }
        if (closed) {
            throw new SQLException("the source has been closed", "08003");
        }
        Properties properties = source.url().properties();
        properties.setProperty("socketTimeout", Long.toString(ControlConnection.PATIENCE.toSeconds()));
        Connection connection = source.url().connect(properties);
        try {
            isBehindPooler = !SessionSettings.hasOwnSession(connection);
            if (isBehindPooler) {
                connection.close();
                return null;
            }
            SessionSettings.applyToSession(connection, SETTINGS);
            Pipeline pipeline = new Pipeline(connection);
            open.add(pipeline);
            current.add(pipeline);
            return pipeline;
        } catch (SQLException | IOException | RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    /** One that is left in the middle of an answer is closed, which also ends its query at the next row. */
    private void giveBack(Pipeline pipeline, ReadGuard guard) {
        guard.close();
        synchronized (this) {
            if (!guard.gaveWay()
                    && pipeline.isIdle()
                    && current.contains(pipeline)
                    && idle.size() < MOST_IDLE
                    && !closed) {
                idle.push(pipeline);
                return;
            }
        }
        discard(pipeline);
    }

    private void discard(Pipeline pipeline) {
        open.remove(pipeline);
        current.remove(pipeline);
        try {
            pipeline.close();
        } catch (SQLException e) {
            throw source.translate(e);
        }
    }

    private static Snapshot snapshot(Pipeline pipeline) throws IOException, SQLException {
        ByteBuffer row = requireNonNull(pipeline.nextRow());
        row.getShort();
        Snapshot snapshot = PostgresSnapshot.of(requireNonNull(text(row)), text(row));
        pipeline.nextRow();
        return snapshot;
    }

    /** Takes a row's next value. */
    private static @Nullable String text(ByteBuffer row) {
        int length = row.getInt();
        int from = row.arrayOffset() + row.position();
        row.position(row.position() + Math.max(0, length));
        return length < 0 ? null : new String(row.array(), from, length, UTF_8);
    }

    private static Row row(ByteBuffer message, List<ColumnType> columns) throws SQLException {
        if (Short.toUnsignedInt(message.getShort()) < columns.size()) {
            throw new SQLException("the query no longer has all of its columns", "42804");
        }
        Buffer cells = new Buffer(message.remaining());
        for (int column = 0; column < columns.size(); column++) {
            int length = message.getInt();
            int from = message.arrayOffset() + message.position();
            if (length < 0) {
                CellWriter.nothing(cells);
            } else {
                PostgresValues.writeSelected(columns.get(column), message.array(), from, from + length, cells);
                message.position(message.position() + length);
            }
        }
        return new Row(cells.array(), 0, columns.size());
    }
}
