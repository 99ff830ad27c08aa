package dev.readshape.engine.follow;

import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.work.SharedRun;
import dev.readshape.plan.work.Worker;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** A thread that runs one job on demand. Those who ask together share a run, which starts after all of them asked. */
final class SharedJob {
    private final SharedRun runs = new SharedRun();
    private final Worker worker;

    SharedJob(String name, Runnable job) {
        worker = new Worker(name, Duration.ofMinutes(1), () -> {
            boolean awaited = runs.isAwaited();
            if (awaited) {
                runs.run(job);
            }
            return awaited;
        });
    }

    void start() {
        worker.start();
    }

    /** Completes, or fails, as the next run does. */
    CompletableFuture<Boolean> request() {
        CompletableFuture<Boolean> done = runs.join();
        worker.wake();
        return done;
    }

    /** Fails those who wait for the next run, and all who ask later. */
    void close() {
        worker.stop();
        runs.close(ReadshapeException.stopping());
    }
}
