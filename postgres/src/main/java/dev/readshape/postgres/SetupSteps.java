package dev.readshape.postgres;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.source.JdbcSource;
import dev.readshape.plan.work.Waits;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/** Runs the steps that {@link Setup} plans. Each is some statements in one transaction. */
final class SetupSteps {
    static final Duration PATIENCE = Duration.ofSeconds(30);

    /** Making a slot waits for one open transaction after another. */
    private static final Duration MOST_SILENCE = Duration.ofMinutes(10);

    private static final Duration RETRY_PAUSE = Duration.ofMillis(500);
    private static final Duration SLOT_PATIENCE = Duration.ofSeconds(5);

    private static final String DUPLICATE_OBJECT = "42710";

    private SetupSteps() {}

    static String text(List<String> step) {
        return step.size() == 1 ? step.get(0) : "BEGIN; " + String.join("; ", step) + "; COMMIT";
    }

    /** What a step would add may have come since it was planned, as a server and {@code setup} can be at work together. */
    static void runOnce(Connection connection, List<String> step) throws SQLException {
        JdbcSource.limitSilence(connection, MOST_SILENCE);
        connection.setAutoCommit(false);
        try {
            Jdbc.execute(connection, step);
            connection.commit();
        } catch (SQLException e) {
            connection.rollback();
            if (!DUPLICATE_OBJECT.equals(e.getSQLState())) {
                throw e;
            }
        }
        connection.setAutoCommit(true);
    }

    /** Each wait for a lock is short, since the application's own queries queue up behind it. */
    static void runPatiently(Connection connection, List<String> step) {
        long start = System.nanoTime();
        while (true) {
            try {
                runOnce(connection, step);
                return;
            } catch (SQLException e) {
                boolean inUse = PostgresSource.OBJECT_IN_USE.equals(e.getSQLState());
                boolean locked = PostgresSource.LOCK_NOT_AVAILABLE.equals(e.getSQLState());
                if ((!inUse && !locked) || Waits.hasPassed(start + (inUse ? SLOT_PATIENCE : PATIENCE).toNanos())) {
                    String hint = inUse
                            ? "stop the server that is using it"
                            : locked ? "end the open transactions in the way" : "correct that";
                    throw new ReadshapeException(
                            ErrorCode.SOURCE_NOT_READY,
                            "`%s` failed: %s".formatted(String.join("; ", step), PostgresSource.message(e)),
                            hint + ", and run this again; it carries on from where it stopped",
                            e);
                }
                Waits.sleep(RETRY_PAUSE);
            }
        }
    }
}
