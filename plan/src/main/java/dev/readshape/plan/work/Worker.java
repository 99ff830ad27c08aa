package dev.readshape.plan.work;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A background thread that repeats one step, and sleeps when the step finds nothing to do. A step that throws, or runs
 * out of heap, is tried again. Any other {@link Error} ends the thread, which its {@link ThreadMonitor} notices.
 */
public final class Worker implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(Worker.class.getName());
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(1);
    private static final Duration STOP_WAIT = Duration.ofSeconds(2);
    private static final int FAILURES_TO_REPORT = 3;
    private static final ThreadLocal<@Nullable Consumer<ReadshapeException>> IF_STEP_FAILS = new ThreadLocal<>();

    private final ThreadMonitor monitor;
    private final Thread thread;
    private final AtomicBoolean woken = new AtomicBoolean();
    private volatile boolean stopped;

    /** The step returns whether it did anything. It runs at least once in each period. */
    public Worker(String name, Duration period, BooleanSupplier step) {
        this(ThreadMonitor.current(), name, period, step);
    }

    /** For a worker of an engine that is made on a thread from outside it. */
    public Worker(ThreadMonitor monitor, String name, Duration period, BooleanSupplier step) {
        this.monitor = monitor;
        thread = new Thread(monitor, () -> run(period, step), ThreadMonitor.NAME_PREFIX + name);
        thread.setDaemon(true);
    }

    /** Has the calling worker run the action if its present step throws. */
    static void ifStepFails(Consumer<ReadshapeException> action) {
        IF_STEP_FAILS.set(action);
    }

    public void start() {
        thread.start();
    }

    /** Has the step run again soon, starting after this call. */
    public void wake() {
        if (!woken.getAndSet(true)) {
            LockSupport.unpark(thread);
        }
    }

    /** Lets the step under way finish. It is not interrupted, which would close any file that it is writing. */
    public void stop() {
        stopped = true;
        LockSupport.unpark(thread);
    }

    /** Stops, and waits briefly for the end. */
    @Override
    public void close() {
        stop();
        Waits.join(thread, STOP_WAIT);
    }

    private void run(Duration period, BooleanSupplier step) {
        String lastFailure = "";
        for (long failures = 0; !stopped; ) {
            woken.set(false);
            try {
                boolean worked = step.getAsBoolean();
                IF_STEP_FAILS.set(null);
                if (failures > 0) {
                    monitor.setFailing(thread, null);
                    failures = 0;
                    lastFailure = "";
                }
                if (!worked && !woken.get() && !stopped) {
                    LockSupport.parkNanos(period.toNanos());
                }
            } catch (RuntimeException | OutOfMemoryError e) {
                ReadshapeException reason = ReadshapeException.of(e);
                Optional.ofNullable(IF_STEP_FAILS.get()).ifPresent(action -> action.accept(reason));
                IF_STEP_FAILS.set(null);
                if (++failures >= FAILURES_TO_REPORT) {
                    monitor.setFailing(thread, reason);
                }
                if (!stopped && !lastFailure.equals(e.toString())) {
                    report(e);
                }
                lastFailure = e.toString();
                for (long end = Waits.deadline(AFTER_FAILURE); !stopped && !Waits.hasPassed(end); ) {
                    LockSupport.parkNanos(end - System.nanoTime());
                }
            }
        }
        monitor.setFailing(thread, null);
    }

    private void report(Throwable failure) {
        if (failure instanceof ReadshapeException known && known.code() != ErrorCode.INTERNAL) {
            LOG.log(Level.WARNING, "%s will retry: %s".formatted(thread.getName(), known.getMessage()));
        } else {
            LOG.log(Level.ERROR, thread.getName() + " failed, and will retry", failure);
        }
    }
}
