package dev.readshape.postgres;

import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.source.ReadGuard;
import dev.readshape.plan.work.ThreadMonitor;
import dev.readshape.plan.work.Waits;
import dev.readshape.plan.work.Worker;
import java.lang.System.Logger.Level;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/**
 * Ends each of our reads that another session is waiting for. That is a migration, as a rule, and the application's own statements
 * queue behind it. PostgreSQL is asked only while some read has run for a whole period. Any thread.
 */
final class BlockingReads implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(BlockingReads.class.getName());
    private static final Duration PERIOD = Duration.ofMillis(100);

    /** A concurrent index build waits for old snapshots by their virtual ids, but nobody queues behind it. */
    private static final String BLOCKERS = """
            SELECT DISTINCT unnest(pg_blocking_pids(pid)) FROM pg_locks WHERE NOT granted AND locktype <> 'virtualxid'""";

    private final ControlConnection control;
    private final Map<Connection, Read> reads = new ConcurrentHashMap<>();
    private final Map<PGConnection, Boolean> hasOwnSession = Collections.synchronizedMap(new WeakHashMap<>());
    private volatile @Nullable Worker worker;
    private volatile boolean isMonitored;

    BlockingReads(ControlConnection control) {
        this.control = control;
    }

    /** Behind a pooler the read's transaction must have begun, since a process is ours only for that long. */
    ReadGuard guard(Connection connection) throws SQLException {
        PGConnection driver = connection.unwrap(PGConnection.class);
        int process = driver.getBackendPID();
        if (!hasOwnSession.getOrDefault(driver, false)) {
            process = Jdbc.one(connection, "SELECT pg_backend_pid()", row -> row.getInt(1));
            hasOwnSession.put(driver, process == driver.getBackendPID());
        }
        return guard(connection, driver, process);
    }

    /** For a connection that is known to have its session to itself. It sends nothing. */
    ReadGuard guardOwnSession(Connection connection) throws SQLException {
        PGConnection driver = connection.unwrap(PGConnection.class);
        return guard(connection, driver, driver.getBackendPID());
    }

    private ReadGuard guard(Connection connection, PGConnection driver, int process) {
        if (worker == null || (!isMonitored && ThreadMonitor.isInEngine())) {
            startWorker();
        }
        Read read = new Read(connection, driver, process);
        reads.put(connection, read);
        return read;
    }

    @Override
    public void close() {
        stopWorker();
        control.close();
    }

    private synchronized void stopWorker() {
        if (worker != null) {
            worker.stop();
        }
    }

    /** The source is older than its engine, whose first read replaces the worker with one whose death it would notice. */
    private synchronized void startWorker() {
        stopWorker();
        Worker next = new Worker("give-way", PERIOD, this::step);
        next.start();
        worker = next;
        isMonitored = ThreadMonitor.isInEngine();
    }

    private boolean step() {
        List<Read> slow = reads.values().stream()
                .filter(read -> Waits.hasPassed(read.slowFrom))
                .toList();
        if (slow.isEmpty()) {
            return false;
        }
        try {
            List<Integer> blockers = control.run(connection -> Jdbc.list(connection, BLOCKERS, row -> row.getInt(1)));
            slow.stream().filter(read -> blockers.contains(read.process)).forEach(Read::end);
        } catch (ReadshapeException e) {
            Waits.sleep(Duration.ofSeconds(1)); // The source is out of reach, which the supervisor reports.
        }
        return false;
    }

    private final class Read implements ReadGuard {
        final Connection connection;
        final PGConnection driver;
        final int process;
        final long slowFrom = Waits.deadline(PERIOD);
        private boolean closed;
        private volatile boolean ended;

        Read(Connection connection, PGConnection driver, int process) {
            this.connection = connection;
            this.driver = driver;
            this.process = process;
        }

        /**
         * The request goes the driver's way, which a pooler routes to whichever process is ours. It does nothing to a transaction
         * that is between two statements, and could arrive late for the next user, so the connection goes too.
         */
        synchronized void end() {
            if (closed || ended) {
                return;
            }
            ended = true;
            LOG.log(Level.INFO, "cancelling a query, since another session of the source is waiting for its lock");
            try {
                try {
                    driver.cancelQuery();
                } finally {
                    connection.abort(Runnable::run);
                }
            } catch (SQLException e) {
                LOG.log(Level.WARNING, "the query could not be cancelled: " + PostgresSource.message(e));
            }
        }

        @Override
        public boolean gaveWay() {
            return ended;
        }

        @Override
        public synchronized void close() {
            closed = true;
            reads.remove(connection, this);
        }
    }
}
