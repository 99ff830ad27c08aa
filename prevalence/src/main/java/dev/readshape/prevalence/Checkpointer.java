package dev.readshape.prevalence;

import java.io.Closeable;
import java.io.IOException;
import java.util.concurrent.locks.LockSupport;

/** A thread that sleeps until a checkpoint is due, and writes it. */
final class Checkpointer implements Closeable {
    private static final System.Logger LOG = System.getLogger(Checkpointer.class.getName());

    private final Checkpoints checkpoints;
    private final Task task;
    private final Thread thread = new Thread(this::run, "readshape-checkpoint");
    private volatile Wake wake = Wake.NEVER;
    private volatile boolean closed;

    interface Task {
        void run() throws IOException;
    }

    /** Which appends would change how long the thread should sleep. */
    private enum Wake {
        ALWAYS,
        WHEN_LARGE,
        NEVER
    }

    Checkpointer(Checkpoints checkpoints, Task task) {
        this.checkpoints = checkpoints;
        this.task = task;
    }

    void start() {
        thread.setDaemon(true);
        thread.start();
    }

    void appended() {
        Wake when = wake;
        if (when == Wake.ALWAYS || (when == Wake.WHEN_LARGE && checkpoints.dueBySize())) {
            LockSupport.unpark(thread);
        }
    }

    /** One at a time, so that none holds commands up while it waits for another. */
    synchronized void checkpoint() throws IOException {
        task.run();
    }

    private void run() {
        while (!closed) {
            // Set first, so that no append goes unnoticed between here and parking.
            wake = Wake.ALWAYS;
            long nanos = checkpoints.nanosUntilDue();
            if (nanos != Long.MAX_VALUE) {
                wake = nanos <= 0 || checkpoints.dueBySize() ? Wake.NEVER : Wake.WHEN_LARGE;
            }
            if (nanos > 0) {
                LockSupport.parkNanos(this, nanos);
                continue;
            }
            try {
                checkpoint();
            } catch (IOException | RuntimeException | Error e) {
                checkpoints.holdOff();
                LOG.log(
                        System.Logger.Level.WARNING,
                        "A checkpoint failed and will be tried again; nothing is lost: " + e);
            }
        }
    }

    @Override
    public void close() {
        closed = true;
        LockSupport.unpark(thread);
        Threads.join(thread);
    }
}
