package dev.readshape.engine.work;

import static java.util.Objects.requireNonNullElse;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Lets many callers share one run of a job, each run starting after all of its callers asked. */
public final class Rounds {
    private @Nullable CompletableFuture<Boolean> next;

    /** Completes when the next run has. */
    public synchronized CompletableFuture<Boolean> join() {
        if (next == null) {
            next = new CompletableFuture<>();
        }
        return next.copy();
    }

    public synchronized boolean isAwaited() {
        return next != null;
    }

    /** Runs the job and tells those who were waiting for it. Its failure goes to them, and no further. */
    public void run(Runnable job) {
        CompletableFuture<Boolean> round;
        synchronized (this) {
            round = requireNonNullElse(next, new CompletableFuture<>());
            next = null;
        }
        try {
            job.run();
            round.complete(true);
        } catch (RuntimeException | OutOfMemoryError e) {
            round.completeExceptionally(e);
        }
    }
}
