package dev.readshape.plan.source;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.work.Worker;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Ends queries once they have run for too long. Closing it waits briefly for a stop under way, and none follows. */
public final class TimeLimit implements AutoCloseable {
    /** That of a query for a reader who waits. */
    public static final Duration OF_A_READ = Duration.ofSeconds(60);
    /** A stop that falls between two statements, or two of the driver's calls, is lost, so it is repeated. */
    private static final Duration REPEAT_PERIOD = Duration.ofMillis(20);

    private final Duration limit;
    private final CompletableFuture<Boolean> passed = new CompletableFuture<>();
    private final Worker stopper;

    public TimeLimit(SnapshotRead snapshot, Duration limit) {
        this(snapshot::cancel, limit);
    }

    /** The stop runs on a thread of its own, since reaching the database can take seconds. */
    public TimeLimit(Runnable stop, Duration limit) {
        this.limit = limit;
        stopper = new Worker("time-limit", REPEAT_PERIOD, () -> {
            stop.run();
            return false;
        });
        var unused = passed.completeOnTimeout(true, limit.toMillis(), TimeUnit.MILLISECONDS)
                .thenRun(stopper::start);
    }

    /** Runs the queries, and reports one that was ended as having passed the limit. */
    public void run(Runnable queries) {
        try {
            queries.run();
        } catch (ReadshapeException e) {
            check();
            throw e;
        }
    }

    /** Call it for each row, since the rows that have already arrived are past cancelling. */
    public void check() {
        if (passed.isDone()) {
            throw passed(limit);
        }
    }

    public static ReadshapeException passed(Duration limit) {
        return new ReadshapeException(
                ErrorCode.OVERLOADED,
                "the source has not answered this query within %s seconds".formatted(limit.toSeconds()),
                "ask for fewer rows, as by a list's partition, or add an index that suits the query");
    }

    @Override
    public void close() {
        passed.cancel(false);
        stopper.close();
    }
}
