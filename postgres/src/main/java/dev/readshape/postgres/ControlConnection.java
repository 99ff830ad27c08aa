package dev.readshape.postgres;

import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.source.SqlWork;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * One connection outside the pool, for the short statements that show whether the source is there. A busy pool cannot
 * hold them up, a server that refuses connections fails them at once, and one that is silent within seconds. It
 * also speaks for the snapshot reads, which cannot tell a slow query from a lost server.
 */
final class ControlConnection implements AutoCloseable {
    /** Acts on a statement's failure, and gives what to throw. The server {@code isLost} after several without an answer. */
    @FunctionalInterface
    interface FailureHandler {
        ReadshapeException handle(SQLException failure, boolean isLost);
    }

    static final Duration PATIENCE = Duration.ofSeconds(5);

    /** A single failure may be only a cut connection or a busy moment, which is no reason to lose a long load. */
    private static final int FAILURES_OF_A_LOST_SERVER = 3;

    private static final String CONNECTION_FAILURE_CLASS = "08";

    private final FailureHandler onFailure;
    private final PostgresUrl url;
    private @Nullable Connection connection;
    private int failuresInARow;
    private boolean closed;

    ControlConnection(PostgresUrl url, FailureHandler onFailure) {
        this.url = url;
        this.onFailure = onFailure;
    }

    /** Runs work in auto-commit mode. After a failure, the next call connects again. */
    synchronized <T> T run(SqlWork<T> work) {
        if (closed) {
            throw PostgresSource.unavailable(url, new SQLException("the source has been closed", "08003"));
        }
        try {
            if (connection == null) {
                Properties properties = url.properties();
                properties.setProperty("socketTimeout", Long.toString(PATIENCE.toSeconds()));
                connection = url.connect(properties);
                // Left to choose, PostgreSQL plans an inspection anew each time, which takes longer than running it.
                connection = SessionSettings.apply(connection, url, List.of("plan_cache_mode = force_generic_plan"))
                        .apply(connection);
                failuresInARow = 0;
            }
            T result = work.run(connection);
            failuresInARow = 0;
            return result;
        } catch (SQLException e) {
            boolean unanswered = String.valueOf(e.getSQLState()).startsWith(CONNECTION_FAILURE_CLASS);
            failuresInARow = unanswered ? failuresInARow + 1 : 0;

            disconnect();
            throw onFailure.handle(e, failuresInARow >= FAILURES_OF_A_LOST_SERVER);
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        disconnect();
    }

    /** The next call connects again. */
    synchronized void disconnect() {
        Connection open = connection;
        connection = null;
        try {
            if (open != null) {
                open.close();
            }
        } catch (SQLException e) {
            throw PostgresSource.unavailable(url, e);
        }
    }
}
