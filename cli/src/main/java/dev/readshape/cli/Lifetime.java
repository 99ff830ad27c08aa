package dev.readshape.cli;

import dev.readshape.engine.work.Waits;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CountDownLatch;

/** What a long-running command has open. It is closed, newest first, on a signal or on a failure. */
final class Lifetime implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(Lifetime.class.getName());

    private final Deque<AutoCloseable> open = new ArrayDeque<>();

    synchronized <T extends AutoCloseable> T own(T resource) {
        open.push(resource);
        return resource;
    }

    /** Never returns: on SIGINT or SIGTERM the process closes everything, and exits with 0 if that went well. */
    void awaitSignal() {
        Runtime.getRuntime()
                .addShutdownHook(new Thread(() -> Runtime.getRuntime().halt(closeAll() ? Main.DONE : Main.FAILED)));
        Waits.block(new CountDownLatch(1)::await);
    }

    @Override
    public void close() {
        closeAll();
    }

    private synchronized boolean closeAll() {
        boolean clean = true;
        while (!open.isEmpty()) {
            try {
                open.pop().close();
            } catch (Exception e) {
                LOG.log(Level.WARNING, "could not stop cleanly: " + e.getMessage());
                clean = false;
            }
        }
        return clean;
    }
}
