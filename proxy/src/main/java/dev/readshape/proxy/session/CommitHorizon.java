package dev.readshape.proxy.session;

import dev.readshape.plan.work.Waits;
import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Knows up to which moment every commit is being served. A read from memory needs that moment to be later than the last commit that
 * was acknowledged without a wait, later than the last thing that its session heard from the source, and less than a second ago.
 * Any thread.
 */
public final class CommitHorizon {
    static final Duration MOST_LAG = Duration.ofSeconds(1);

    /** After a longer wait nobody waits, and reads are passed, until a sync has been quicker. */
    private static final Duration MOST_WAIT = Duration.ofMillis(25);

    private static final Duration AFTER_FAILURE = Duration.ofMillis(100);

    private final Supplier<CompletableFuture<Boolean>> sync;
    private final BooleanSupplier isFresh;
    private final AtomicLong servedNanos = new AtomicLong(System.nanoTime() - MOST_LAG.toNanos());
    private final AtomicLong unheldCommitNanos = new AtomicLong(System.nanoTime());
    private final AtomicBoolean isCatchingUp = new AtomicBoolean();
    private volatile long readNanos = servedNanos.get();
    private volatile long retryNanos = System.nanoTime();
    private volatile boolean isBehind;

    /** Whether a sync has begun since one last ended, and when the first of those did. */
    private volatile boolean isSyncing;

    private volatile long syncingSinceNanos;

    /** A sync completes once every commit that finished before it began is being served. Where it is fresh, each read needs one. */
    public CommitHorizon(Supplier<CompletableFuture<Boolean>> sync, BooleanSupplier isFresh) {
        this.sync = sync;
        this.isFresh = isFresh;
    }

    /** Whether memory may answer at once a session that last heard from the source at this time. */
    boolean covers(long heardNanos) {
        long now = System.nanoTime();
        if (now - readNanos > MOST_LAG.toNanos() / 10) {
            readNanos = now;
        }
        if (isFresh.getAsBoolean()) {
            return false;
        }
        long served = servedNanos.get();
        if (now - served > MOST_LAG.toNanos() / 2) {
            catchUp();
        }
        return now - served < MOST_LAG.toNanos() && served - heardNanos >= 0 && served - unheldCommitNanos.get() >= 0;
    }

    /** Whether a sync is likely to be quick. */
    boolean mayWait() {
        boolean isSlow = isBehind || (isSyncing && Waits.hasPassed(syncingSinceNanos + MOST_WAIT.toNanos()));
        if (isSlow) {
            catchUp();
        }
        return !isSlow;
    }

    /** Whether the reply to a commit is to wait for a sync. It spares the readers theirs, so it is worth it only while there are some. */
    boolean holdsCommits() {
        return !Waits.hasPassed(readNanos + MOST_LAG.toNanos()) && !isFresh.getAsBoolean() && mayWait();
    }

    /** Call it before a commit is acknowledged that no sync has covered. */
    void noteUnheldCommit() {
        advance(unheldCommitNanos, System.nanoTime());
    }

    /** Tells, on the loop, whether a sync has ended within a short wait. */
    void await(EventLoop loop, Consumer<Boolean> then) {
        CompletableFuture<Boolean> synced = sync().copy();
        ScheduledFuture<?> timer = loop.schedule(
                () -> {
                    if (synced.complete(false)) {
                        isBehind = true;
                    }
                },
                MOST_WAIT.toNanos(),
                TimeUnit.NANOSECONDS);
        var unused = synced.thenAcceptAsync(
                inTime -> {
                    timer.cancel(false);
                    then.accept(inTime);
                },
                loop);
    }

    /** Gives whether it has succeeded, and never fails. */
    CompletableFuture<Boolean> sync() {
        long start = System.nanoTime();
        if (!isSyncing) {
            syncingSinceNanos = start;
            isSyncing = true;
        }
        return sync.get().handle((done, failure) -> {
            isSyncing = false;
            if (failure == null) {
                advance(servedNanos, start);
            } else {
                retryNanos = Waits.deadline(AFTER_FAILURE);
            }
            isBehind = failure != null || Waits.hasPassed(start + MOST_WAIT.toNanos());
            return failure == null;
        });
    }

    private void catchUp() {
        if (!isCatchingUp.get() && Waits.hasPassed(retryNanos) && !isCatchingUp.getAndSet(true)) {
            var unused = sync().thenRun(() -> isCatchingUp.set(false));
        }
    }

    private static void advance(AtomicLong time, long nanos) {
        time.accumulateAndGet(nanos, (known, given) -> given - known > 0 ? given : known);
    }
}
