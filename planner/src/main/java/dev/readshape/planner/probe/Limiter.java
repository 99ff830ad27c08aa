package dev.readshape.planner.probe;

import java.time.Duration;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Stops work that overruns, from another thread. */
final class Limiter {
    /** A stop that falls between two of the driver's calls is lost, so it is repeated. */
    private static final long REPEAT_MILLIS = 20;

    private static final ScheduledThreadPoolExecutor TIMER = new ScheduledThreadPoolExecutor(1, task -> {
        Thread thread = new Thread(task, "readshape-time-limit");
        thread.setDaemon(true);
        return thread;
    });

    static {
        TIMER.setRemoveOnCancelPolicy(true);
    }

    private Limiter() {}

    /** Cancel the result once the work is done. */
    static ScheduledFuture<?> after(Duration limit, Runnable stop) {
        return TIMER.scheduleWithFixedDelay(stop, limit.toMillis(), REPEAT_MILLIS, TimeUnit.MILLISECONDS);
    }
}
