package dev.readshape.plan.work;

import static java.util.Objects.requireNonNull;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Notices when one of an engine's threads dies, or keeps failing. A thread joins the group of the thread that makes it,
 * so an engine that is built in {@link #submit} is covered whole, down to its journals, with nothing to register.
 *
 * <p>A dead thread may have left anything half done. So it is not replaced, and nothing waits for any thread after it.
 */
public final class ThreadMonitor extends ThreadGroup {
    static final String NAME_PREFIX = "readshape-";

    private static final System.Logger LOG = System.getLogger(ThreadMonitor.class.getName());
    /** For the workers of no engine. It takes no notice of a death. */
    private static final ThreadMonitor NONE = new ThreadMonitor();

    private static final Duration RETRY_PAUSE = Duration.ofMillis(100);

    /** What a thread last failed with. */
    public record Failure(String thread, ReadshapeException reason) {}

    /** For each guarded future that is not done, the way to fail it. */
    private final Set<Consumer<ReadshapeException>> awaited = ConcurrentHashMap.newKeySet();

    private final Map<Thread, ReadshapeException> failing = new ConcurrentHashMap<>();
    private volatile @Nullable Thread dead;
    private volatile @Nullable Throwable causeOfDeath;

    public ThreadMonitor() {
        super("readshape");
    }

    /** The monitor of the engine that the calling thread belongs to. */
    public static ThreadMonitor current() {
        return Thread.currentThread().getThreadGroup() instanceof ThreadMonitor monitor ? monitor : NONE;
    }

    public static boolean isInEngine() {
        return !current().equals(NONE);
    }

    /** Runs the work on a new thread. Whatever it makes belongs to this monitor's engine. */
    public <T> CompletableFuture<T> submit(String name, Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, task -> new Thread(this, task, NAME_PREFIX + name).start());
    }

    /** Returns the same future, which now fails if a thread dies, or has died, before it is done. */
    public <T> CompletableFuture<T> guard(CompletableFuture<T> future) {
        guard(future, future::completeExceptionally);
        return future;
    }

    /** The same for a future that has its own way to fail. */
    void guard(CompletableFuture<?> future, Consumer<ReadshapeException> fail) {
        awaited.add(fail);
        var unused = future.whenComplete((result, failure) -> awaited.remove(fail));
        death().ifPresent(death -> fail.accept(death.reason()));
    }

    public boolean isAlive() {
        return dead == null;
    }

    /** The first thread that died. */
    public Optional<Failure> death() {
        return Optional.ofNullable(dead)
                .map(
                        thread -> new Failure(
                                thread.getName(),
                                new ReadshapeException(
                                        ErrorCode.SOURCE_UNAVAILABLE,
                                        "the thread %s has died of %s"
                                                .formatted(
                                                        thread.getName(),
                                                        requireNonNull(causeOfDeath)
                                                                .getClass()
                                                                .getSimpleName()),
                                        "restart the server, whose log has the details; a write under way may have been made")));
    }

    /** The workers that have failed several times in a row, and are still trying. */
    public List<Failure> failing() {
        return failing.entrySet().stream()
                .map(worker -> new Failure(worker.getKey().getName(), worker.getValue()))
                .sorted(Comparator.comparing(Failure::thread))
                .toList();
    }

    @Override
    public void uncaughtException(Thread thread, Throwable cause) {
        // The JVM's shared pools also make their threads in the group of whoever needs one first.
        if (equals(NONE) || !thread.getName().startsWith(NAME_PREFIX)) {
            super.uncaughtException(thread, cause);
            return;
        }
        noteDeath(thread, cause);
        while (true) {
            try {
                ReadshapeException reason = death().orElseThrow().reason();
                awaited.forEach(fail -> fail.accept(reason));
                LOG.log(Level.ERROR, thread.getName() + " has died, and the server must be restarted", cause);
                return;
            } catch (OutOfMemoryError e) {
                LockSupport.parkNanos(RETRY_PAUSE.toNanos());
            }
        }
    }

    /** Null says that the worker has recovered, or stopped. */
    void setFailing(Thread worker, @Nullable ReadshapeException reason) {
        failing.compute(worker, (same, before) -> reason);
    }

    /** It allocates nothing, since the heap may be full. */
    private synchronized void noteDeath(Thread thread, Throwable cause) {
        if (dead == null) {
            causeOfDeath = cause;
            dead = thread;
        }
    }
}
