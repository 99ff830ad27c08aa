package dev.readshape.cli;

import dev.readshape.plan.work.Waits;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/** What a long-running command has open. It is closed, newest first, on a signal or on a failure. */
final class Lifetime implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(Lifetime.class.getName());

    private static final String SQLITE_FOLDER = "org.sqlite.tmpdir";

    private final Deque<AutoCloseable> open = new ArrayDeque<>();
    private @Nullable TemporaryFolder sqliteFolder;

    /** Halting skips the JVM's removal of temporary files, so the SQLite driver unpacks into a folder that is owned. */
    Lifetime() {
        if (System.getProperty(SQLITE_FOLDER) == null) {
            try {
                sqliteFolder = TemporaryFolder.create("readshape-");
                System.setProperty(SQLITE_FOLDER, sqliteFolder.path().toString());
                open.push(this::removeSqliteFolder);
            } catch (IOException e) {
                LOG.log(Level.DEBUG, "there is no temporary folder, so nothing can be left in it", e);
            }
        }
    }

    /** Runs the action on each SIGHUP. The compiler warns of {@code sun.misc.Signal} with no way to silence it, hence the reflection. */
    static void onHangUp(Runnable action) {
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handler = Class.forName("sun.misc.SignalHandler");
            MethodHandle run = MethodHandles.publicLookup()
                    .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
                    .bindTo(action);
            signal.getMethod("handle", signal, handler)
                    .invoke(
                            null,
                            signal.getConstructor(String.class).newInstance("HUP"),
                            MethodHandleProxies.asInterfaceInstance(
                                    handler, MethodHandles.dropArguments(run, 0, signal)));
        } catch (ReflectiveOperationException e) {
            LOG.log(Level.WARNING, "this JVM does not pass on SIGHUP; use `readshape reload`");
        }
    }

    synchronized <T extends AutoCloseable> T own(T resource) {
        open.push(resource);
        return resource;
    }

    /** Never returns: on SIGINT or SIGTERM the process closes everything, and exits with 0 if that went well. */
    void awaitSignal() {
        Runtime.getRuntime()
                .addShutdownHook(new Thread(() -> Runtime.getRuntime().halt(closeAll() ? Main.DONE : Main.FAILED)));
        // The library is loaded by now, and kill -9 would leave its file behind.
        removeSqliteFolder();
        Waits.block(new CountDownLatch(1)::await);
    }

    @Override
    public void close() {
        closeAll();
    }

    private synchronized void removeSqliteFolder() {
        if (sqliteFolder == null) {
            return;
        }
        System.clearProperty(SQLITE_FOLDER);
        try {
            sqliteFolder.close();
            sqliteFolder = null;
        } catch (IOException e) {
            LOG.log(Level.WARNING, "could not remove a temporary folder: " + e);
        }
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
