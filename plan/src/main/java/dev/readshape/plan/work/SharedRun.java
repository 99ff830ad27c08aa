package dev.readshape.plan.work;

import static java.util.Objects.requireNonNullElse;

import dev.readshape.model.error.ReadshapeException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Lets many callers share one run of a job, each run starting after all of its callers asked. */
public final class SharedRun {
    private final ThreadMonitor monitor = ThreadMonitor.current();
    private @Nullable CompletableFuture<Boolean> next;
    private @Nullable RuntimeException closedBy;

    /** Completes when the next run has, and fails once a thread of the engine has died. */
    public synchronized CompletableFuture<Boolean> join() {
        if (closedBy != null) {
            return CompletableFuture.failedFuture(closedBy);
        }
        if (next == null) {
            next = monitor.guard(new CompletableFuture<>());
        }
        return next.copy();
    }

    public synchronized boolean isAwaited() {
        return next != null;
    }

    /** Fails those who wait, and everyone who joins later. */
    public void close(RuntimeException reason) {
        synchronized (this) {
            closedBy = reason;
        }
        run(() -> {
            throw reason;
        });
    }

    /** Runs the job and tells those who were waiting for it. Its failure goes to them, and is returned. */
    public Optional<RuntimeException> run(Runnable job) {
        CompletableFuture<Boolean> round;
        synchronized (this) {
            round = requireNonNullElse(next, new CompletableFuture<>());
            next = null;
        }
        try {
            job.run();
            round.complete(true);
            return Optional.empty();
        } catch (RuntimeException | OutOfMemoryError e) {
            round.completeExceptionally(e);
            return Optional.of(e instanceof RuntimeException failure ? failure : ReadshapeException.of(e));
        }
    }
}
