package dev.readshape.testkit;

import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/** An action that runs once: when it is closed, or else when the JVM exits, the newest first. */
final class Cleanup implements AutoCloseable {
    private static final Deque<Cleanup> PENDING = new ConcurrentLinkedDeque<>();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(Cleanup::runPending, "testkit-cleanup"));
    }

    private final Runnable action;

    private Cleanup(Runnable action) {
        this.action = action;
    }

    static Cleanup register(Runnable action) {
        Cleanup cleanup = new Cleanup(action);
        PENDING.push(cleanup);
        return cleanup;
    }

    @Override
    public void close() {
        if (PENDING.remove(this)) {
            action.run();
        }
    }

    private static void runPending() {
        for (Cleanup cleanup = PENDING.poll(); cleanup != null; cleanup = PENDING.poll()) {
            try {
                cleanup.action.run();
            } catch (RuntimeException e) {
                System.err.println("Could not clean up: " + e);
            }
        }
    }
}
