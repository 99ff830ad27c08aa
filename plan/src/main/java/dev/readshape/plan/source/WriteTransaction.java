package dev.readshape.plan.source;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.work.Waits;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;

/** One short transaction that writes to the source. */
public final class WriteTransaction {
    /** The source failed during the commit, which may or may not have taken effect. */
    public static final class InDoubtException extends ReadshapeException {
        InDoubtException(SQLException cause) {
            super(
                    ErrorCode.SOURCE_UNAVAILABLE,
                    "the source failed during the commit, so it is unknown whether the rows were written: "
                            + cause.getMessage(),
                    "send the same request again; rows with a unique key are not written twice",
                    cause);
        }
    }

    /** The id is as {@link WriteDialect#begin} gives it. */
    public record Committed<T>(T result, OptionalLong id) {}

    private static final Duration QUIET_POLL = Duration.ofMillis(5);

    private WriteTransaction() {}

    /** Waits until the source {@linkplain WriteDialect#isQuiet is quiet}, for this long at most. */
    public static void awaitQuiet(Source source, Duration most) {
        awaitQuiet(source, most, () -> false);
    }

    /** The same, but no longer once the write has become urgent. */
    public static void awaitQuiet(Source source, Duration most, BooleanSupplier urgent) {
        long deadline = Waits.deadline(most);
        while (!urgent.getAsBoolean() && !source.writes().isQuiet() && !Waits.hasPassed(deadline)) {
            Waits.sleep(QUIET_POLL);
        }
    }

    /**
     * Returns once the work is committed. After any failure but an {@link InDoubtException}, nothing has been written.
     *
     * @throws WriteRefusal where the database objects to what the work wrote
     */
    public static <T> Committed<T> run(Source source, Duration lockWait, SqlWork<T> work) {
        WriteDialect writes = source.writes();
        return source.withConnection(connection -> {
            boolean committing = false;
            try {
                OptionalLong id = writes.begin(connection, lockWait);
                T result = work.run(connection);
                committing = true;
                Jdbc.execute(connection, "COMMIT");
                return new Committed<>(result, id);
            } catch (SQLException e) {
                Jdbc.rollBack(connection, e);
                Optional<WriteRefusal> refusal = writes.refusal(e);
                if (refusal.isEmpty() && !committing) {
                    throw e;
                }
                throw refusal.isPresent() ? refusal.get() : new InDoubtException(e);
            } catch (RuntimeException | Error e) {
                Jdbc.rollBack(connection, e);
                throw e;
            } finally {
                writes.end();
            }
        });
    }
}
