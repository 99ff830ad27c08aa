package dev.readshape.engine.follow;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.work.SharedRun;
import dev.readshape.plan.work.Waits;
import dev.readshape.plan.work.Worker;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Waits until the stream has delivered every commit that has finished. Those who wait together share one mark. */
public final class CommitFence implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    /** How long a lost connection may take to come back before callers are turned away. */
    private static final Duration GRACE = Duration.ofSeconds(2);

    private static final Duration RETRY_PAUSE = Duration.ofMillis(20);

    private final SharedRun rounds = new SharedRun();
    private final Worker worker = new Worker("commit-fence", Duration.ofMinutes(1), this::step);
    private @Nullable StreamFollower follower;
    private boolean nothingHeld;
    private @Nullable ReadshapeException outage;
    private @Nullable Throwable streamFailure;
    private long graceEnd;
    private volatile long roundStartNanos;
    private volatile boolean inRound;
    private volatile long lastRoundNanos;

    public void start() {
        worker.start();
    }

    /** Completes once every commit that finished before this call has been applied. */
    public CompletableFuture<Boolean> pass() {
        CompletableFuture<Boolean> passed = rounds.join();
        worker.wake();
        return passed;
    }

    /** Waits for one commit that the stream is known to carry, with no mark. Returns whether it was applied in time. */
    public boolean awaitTransaction(long id, long deadline) {
        StreamFollower current;
        synchronized (this) {
            current = follower;
        }
        return current != null && current.awaitTransaction(id, deadline);
    }

    /** How long the last mark took to come through the stream, or the present one has taken so far. */
    public Duration lag() {
        return Duration.ofNanos(Math.max(lastRoundNanos, inRound ? System.nanoTime() - roundStartNanos : 0));
    }

    synchronized void follow(StreamFollower next) {
        set(next, false, null);
    }

    /** What ended the stream before the present one, if it failed. Each failure is given once. */
    synchronized Optional<Throwable> takeStreamFailure() {
        Optional<Throwable> failure = Optional.ofNullable(streamFailure);
        streamFailure = null;
        return failure;
    }

    /** With nothing in memory, every answer comes from the source and there is nothing to wait for. */
    synchronized void standDown() {
        set(null, true, null);
    }

    /** Call before anything is held again. */
    synchronized void standBy() {
        nothingHeld = false;
    }

    synchronized void interrupt(ReadshapeException reason) {
        graceEnd = outage == null ? Waits.deadline(GRACE) : graceEnd;
        set(null, nothingHeld, reason);
    }

    @Override
    public void close() {
        ReadshapeException stopping = ReadshapeException.stopping();
        synchronized (this) {
            graceEnd = System.nanoTime();
            set(null, false, stopping);
        }
        worker.close();
        rounds.close(stopping);
    }

    private void set(@Nullable StreamFollower next, boolean idle, @Nullable ReadshapeException reason) {
        if (follower != null) {
            streamFailure = follower.failure();
        }
        follower = next;
        nothingHeld = idle;
        outage = reason;
        notifyAll();
    }

    private boolean step() {
        boolean awaited = rounds.isAwaited();
        if (awaited) {
            roundStartNanos = System.nanoTime();
            inRound = true;
            rounds.run(this::await);
            lastRoundNanos = System.nanoTime() - roundStartNanos;
            inRound = false;
        }
        return awaited;
    }

    private void await() {
        long deadline = Waits.deadline(PATIENCE);
        long retriesEnd = Waits.deadline(GRACE);
        for (StreamFollower current = awaitFollower(deadline); current != null; current = awaitFollower(deadline)) {
            try {
                if (current.awaitOffset(current.stream().mark(), deadline)) {
                    return;
                }
            } catch (ReadshapeException e) {
                if (Waits.hasPassed(retriesEnd)) {
                    throw e;
                }
                Waits.sleep(RETRY_PAUSE);
            }
        }
    }

    /** Null where there is nothing to wait for. */
    private synchronized @Nullable StreamFollower awaitFollower(long deadline) {
        while (!nothingHeld) {
            if (outage != null && Waits.hasPassed(graceEnd)) {
                throw outage;
            }
            if (Waits.hasPassed(deadline)) {
                throw new ReadshapeException(
                        ErrorCode.SOURCE_UNAVAILABLE,
                        "the change stream is more than %d seconds behind".formatted(PATIENCE.toSeconds()),
                        "try again once /v1/status shows less lag");
            }
            if (follower != null && !follower.hasEnded()) {
                return follower;
            }
            Waits.on(this, outage == null ? deadline : graceEnd);
        }
        return null;
    }
}
