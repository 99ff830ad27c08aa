package dev.readshape.plan.work;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A few threads for work that may block, behind a bounded queue. */
public final class Tasks implements AutoCloseable {
    private static final int MOST_QUEUED = 1000;
    private static final int MOST_SET_ASIDE = 200;
    private static final ThreadLocal<@Nullable Tasks> OWNER = new ThreadLocal<>();

    private final ThreadPoolExecutor pool;
    private final int threads;
    private int setAside;

    public Tasks(String name, int threads) {
        this.threads = threads;
        pool = new ThreadPoolExecutor(
                threads, threads, 1, TimeUnit.MINUTES, new ArrayBlockingQueue<>(MOST_QUEUED), task -> {
                    Thread thread = new Thread(
                            () -> {
                                OWNER.set(this);
                                task.run();
                            },
                            "readshape-" + name);
                    thread.setDaemon(true);
                    return thread;
                });

        pool.allowCoreThreadTimeOut(true);
    }

    /** Runs a long wait that costs nothing. If the calling thread is one of a pool's, another takes its place meanwhile. */
    public static <T> T aside(Supplier<T> wait) {
        Tasks owner = OWNER.get();
        if (owner == null) {
            return wait.get();
        }
        owner.addAside(1);
        try {
            return wait.get();
        } finally {
            owner.addAside(-1);
        }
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

    private synchronized void addAside(int count) {
        setAside += count;
        int size = threads + Math.min(setAside, MOST_SET_ASIDE);
        pool.setMaximumPoolSize(Math.max(size, pool.getMaximumPoolSize()));
        pool.setCorePoolSize(size);
        pool.setMaximumPoolSize(size);
    }
}
