package dev.readshape.engine.follow;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.source.Snapshot;
import dev.readshape.plan.work.Patience;
import dev.readshape.plan.work.Waits;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Waits until the stream has delivered every commit that has finished. Mostly a snapshot shows that it has, or soon does. Only
 * otherwise is a mark sent through the stream, which those who wait together share.
 */
public final class CommitFence implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    /** How long a lost connection may take to come back before callers are turned away. */
    private static final Duration GRACE = Duration.ofSeconds(2);

    private static final Duration RETRY_PAUSE = Duration.ofMillis(20);

    /** A commit that has yet to arrive by then may not be on its way, as the source flushes an asynchronous one late. */
    private static final Duration BEFORE_MARKING = Duration.ofMillis(2);

    private static final Duration BRIEF_WAIT = Duration.ofNanos(300_000);

    private final AtomicBoolean markWanted = new AtomicBoolean();
    private final SharedJob passes = new SharedJob("commit-fence", this::timePass);
    private volatile @Nullable StreamFollower follower;
    private boolean nothingHeld;
    private @Nullable ReadshapeException outage;
    private @Nullable Throwable streamFailure;
    private long graceEnd;
    private volatile long passStartNanos;
    private volatile boolean passing;
    private volatile long lastPassNanos;

    public void start() {
        passes.start();
    }

    /** Completes once every commit that finished before this call has been applied. */
    public CompletableFuture<Boolean> pass() {
        return passes.request();
    }

    /** The same with a mark in any case, which gives the stream a position to move on to. */
    CompletableFuture<Boolean> passMark() {
        markWanted.set(true);
        return pass();
    }

    /** Returns whether every transaction that a snapshot sees has been applied within a {@link Patience#BRIEF brief} wait. */
    boolean awaitBriefly(Snapshot snapshot) {
        StreamFollower current = follower;
        return current != null && current.awaitSnapshot(snapshot, Waits.deadline(BRIEF_WAIT));
    }

    /** Waits until every transaction that a snapshot sees has been applied. */
    public void await(Snapshot snapshot) {
        StreamFollower current = follower;
        if (current == null || !awaitUnmarked(current, snapshot)) {
            Waits.result(current == null || snapshot.offset() == Long.MAX_VALUE ? pass() : passMark());
            if (current != null) {
                current.noteCovered(snapshot);
            }
        }
    }

    /** Waits for one commit that the stream is known to carry, with no mark. Returns whether it was applied in time. */
    public boolean awaitTransaction(long id, long deadline) {
        StreamFollower current = follower;
        return current != null && current.awaitTransaction(id, deadline);
    }

    /** Null while no stream is open. */
    @Nullable
    StreamFollower follower() {
        return follower;
    }

    /** How long the last wait for the stream took, or the present one has taken so far. */
    public Duration lag() {
        return Duration.ofNanos(Math.max(lastPassNanos, passing ? System.nanoTime() - passStartNanos : 0));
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
    synchronized void noteNothingHeld() {
        set(null, true, null);
    }

    /** Call before anything is held again. */
    synchronized void noteHolding() {
        nothingHeld = false;
    }

    synchronized void interrupt(ReadshapeException reason) {
        graceEnd = outage == null ? Waits.deadline(GRACE) : graceEnd;
        set(null, nothingHeld, reason);
    }

    @Override
    public void close() {
        synchronized (this) {
            graceEnd = System.nanoTime();
            set(null, false, ReadshapeException.stopping());
        }
        passes.close();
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

    private void timePass() {
        passStartNanos = System.nanoTime();
        passing = true;
        try {
            awaitPresent();
        } finally {
            lastPassNanos = System.nanoTime() - passStartNanos;
            passing = false;
        }
    }

    private static boolean awaitUnmarked(StreamFollower current, Snapshot snapshot) {
        return snapshot.offset() != Long.MAX_VALUE && current.awaitSnapshot(snapshot, Waits.deadline(BEFORE_MARKING));
    }

    private static boolean awaitPresent(StreamFollower current, boolean mustMark, long deadline) {
        Optional<Snapshot> present =
                mustMark ? Optional.empty() : current.stream().presentSnapshot(Patience.FULL);
        if (present.isPresent() && awaitUnmarked(current, present.get())) {
            return true;
        }
        boolean reached = current.awaitOffset(current.stream().mark(), deadline);
        present.filter(snapshot -> reached).ifPresent(current::noteCovered);
        return reached;
    }

    private void awaitPresent() {
        boolean mustMark = markWanted.getAndSet(false);
        long deadline = Waits.deadline(PATIENCE);
        long retriesEnd = Waits.deadline(GRACE);
        for (StreamFollower current = awaitFollower(deadline); current != null; current = awaitFollower(deadline)) {
            try {
                if (awaitPresent(current, mustMark, deadline)) {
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
