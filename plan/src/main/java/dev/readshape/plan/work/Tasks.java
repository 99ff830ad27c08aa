package dev.readshape.plan.work;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** A few threads for work that may block, behind a bounded queue. */
public final class Tasks implements AutoCloseable {
    private static final int MOST_QUEUED = 1000;

    private final ThreadPoolExecutor pool;

    public Tasks(String name, int threads) {
        pool = new ThreadPoolExecutor(
                threads, threads, 1, TimeUnit.MINUTES, new ArrayBlockingQueue<>(MOST_QUEUED), task -> {
                    Thread thread = new Thread(task, "readshape-" + name);
                    thread.setDaemon(true);
                    return thread;
                });
        pool.allowCoreThreadTimeOut(true);
    }

    public <T> CompletableFuture<T> submit(Supplier<T> task) {
        try {
            return CompletableFuture.supplyAsync(task, pool);
        } catch (RejectedExecutionException e) {
            return CompletableFuture.failedFuture(
                    new ReadshapeException(ErrorCode.OVERLOADED, "too many queries are waiting", "try again shortly"));
        }
    }

    @Override
    public void close() {
        pool.shutdown();
    }
}
