package dev.readshape.plan.work;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;

/** Waiting, without the checked exceptions. An interrupt ends any wait with a failure. */
public final class Waits {
    /** A wait that can be interrupted. */
    @FunctionalInterface
    public interface Blocking {
        void run() throws InterruptedException;
    }

    private Waits() {}

    /** A time on the {@link System#nanoTime} clock. */
    public static long deadline(Duration fromNow) {
        return System.nanoTime() + fromNow.toNanos();
    }

    public static boolean hasPassed(long deadline) {
        return System.nanoTime() - deadline >= 0;
    }

    public static void sleep(Duration duration) {
        block(() -> TimeUnit.NANOSECONDS.sleep(duration.toNanos()));
    }

    /** Waits on a monitor that the caller holds. */
    public static void on(Object monitor, long deadline) {
        block(() -> TimeUnit.NANOSECONDS.timedWait(monitor, deadline - System.nanoTime()));
    }

    public static void join(Thread thread, Duration most) {
        block(() -> thread.join(most.toMillis()));
    }

    /** The future's result, or its failure as a {@link ReadshapeException}. */
    public static <T> T result(CompletableFuture<T> future) {
        try {
            return future.join();
        } catch (CompletionException e) {
            throw ReadshapeException.of(e);
        }
    }

    public static void block(Blocking wait) {
        try {
            wait.run();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new ReadshapeException(ErrorCode.SOURCE_UNAVAILABLE, "the wait was interrupted", "try again", e);
        }
    }
}
