package dev.readshape.testkit;

import java.time.Duration;
import java.util.concurrent.Callable;

/** Waits for a condition instead of for a length of time. */
public final class Await {
    private static final long SHORTEST_PAUSE_MILLIS = 5;

    private Await() {}

    /** Waits for a minute at most. */
    public static void until(String description, Callable<Boolean> condition) {
        until(description, Duration.ofMinutes(1), condition);
    }

    /** Returns once the condition holds. An exception from the condition ends the wait. */
    public static void until(String description, Duration timeout, Callable<Boolean> condition) {
        long startNanos = System.nanoTime();
        while (!Unchecked.get(condition)) {
            long waitedMillis = (System.nanoTime() - startNanos) / 1_000_000;
            if (waitedMillis > timeout.toMillis()) {
                throw new IllegalStateException("waited " + timeout.toMillis() + " ms in vain until " + description);
            }
            // A long wait overshoots by 1% at most, and leaves the cores to what is awaited.
            Unchecked.run(() -> Thread.sleep(Math.max(SHORTEST_PAUSE_MILLIS, waitedMillis / 100)));
        }
    }
}
