package dev.readshape.engine.follow;

import static java.util.Objects.requireNonNullElse;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.source.Capture;
import dev.readshape.plan.source.Snapshot;
import dev.readshape.plan.work.Patience;
import dev.readshape.plan.work.Waits;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Waits until what is served has every commit that has finished, or one of them, migrations included. Those who wait together
 * share one look at the source. Where nothing has committed since the last, that is all it costs.
 */
public final class Freshness implements AutoCloseable {
    private static final CompletableFuture<Boolean> DONE = CompletableFuture.completedFuture(true);
    /** For a transaction that is still open. */
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private static final long LONGEST_PAUSE_MILLIS = 100;

    /** A snapshot of which all is being served, as far as this stream goes. */
    private record Served(StreamFollower follower, Snapshot snapshot) {}

    private final Capture capture;
    private final CommitFence commitFence;
    private final Supervisor supervisor;
    private final SharedJob syncs = new SharedJob("fresh", this::awaitPresent);
    private volatile @Nullable Served served;

    public Freshness(Capture capture, CommitFence commitFence, Supervisor supervisor) {
        this.capture = capture;
        this.commitFence = commitFence;
        this.supervisor = supervisor;
    }

    public void start() {
        syncs.start();
    }

    /** Completes once every commit that finished before this call is being served. */
    public CompletableFuture<Boolean> sync() {
        return syncs.request();
    }

    /** Returns whether that is so within a {@link Patience#BRIEF brief} wait. */
    public boolean syncBriefly() {
        Served last = served;
        if (last == null || !isFollowed(last)) {
            return false;
        }
        Snapshot present;
        try {
            present = last.follower().stream().presentSnapshot(Patience.BRIEF).orElse(null);
        } catch (ReadshapeException e) {
            return false;
        }
        if (present == null || isUnchanged(requireNonNullElse(served, last), present)) {
            return present != null;
        }
        boolean isServed = isCatalogFollowed(Patience.BRIEF) && commitFence.awaitBriefly(present) && isFollowed(last);
        if (isServed) {
            served = new Served(last.follower(), present);
        }
        return isServed;
    }

    /** The same for one transaction. Where the source's transactions have no ids, it waits for them all. */
    public CompletableFuture<Boolean> after(long transactionId) {
        return isServed(transactionId) ? DONE : after(transactionId, 1, Waits.deadline(PATIENCE));
    }

    @Override
    public void close() {
        syncs.close();
    }

    private CompletableFuture<Boolean> after(long id, long pauseMillis, long deadline) {
        return sync().thenCompose(synced -> {
            Served last = served;
            if (last == null || last.snapshot().hasEnded(id)) {
                return DONE;
            }
            if (Waits.hasPassed(deadline)) {
                throw new ReadshapeException(
                        ErrorCode.INVALID_ARGUMENT,
                        "the transaction %d has not ended in the source within %d seconds"
                                .formatted(id, PATIENCE.toSeconds()),
                        "give what pg_current_xact_id() returned in a write to this database, once that has committed");
            }
            return new CompletableFuture<Boolean>()
                    .completeOnTimeout(true, pauseMillis, TimeUnit.MILLISECONDS)
                    .thenCompose(paused -> after(id, Math.min(2 * pauseMillis, LONGEST_PAUSE_MILLIS), deadline));
        });
    }

    private boolean isServed(long id) {
        Served last = served;
        if (last == null || !isFollowed(last)) {
            return false;
        }
        // The stream's ids have only the low 32 bits.
        return last.snapshot().hasEnded(id)
                || (supervisor.isToldOfMigrations() && last.follower().hasApplied(Integer.toUnsignedLong((int) id)));
    }

    private void awaitPresent() {
        StreamFollower follower = commitFence.follower();
        Served last = served;
        Snapshot present = null;
        boolean answers = follower != null;
        try {
            present = follower == null
                    ? null
                    : follower.stream().presentSnapshot(Patience.FULL).orElse(null);
        } catch (ReadshapeException e) {
            answers = false; // The supervisor tries again, and says what is wrong.
        }
        if (present != null && last != null && isUnchanged(last, present)) {
            return;
        }
        // The catalog comes first, since the stream mostly catches up meanwhile.
        if (!answers || !isCatalogFollowed(Patience.FULL)) {
            Waits.result(supervisor.check());
        }
        if (present == null) {
            Waits.result(commitFence.pass());
        } else {
            commitFence.await(present);
        }

        served = present == null || follower == null ? null : new Served(follower, present);
    }

    private boolean isUnchanged(Served last, Snapshot present) {
        return isFollowed(last) && present.addsOnly(last.snapshot(), id -> false);
    }

    private boolean isFollowed(Served last) {
        return last.follower().equals(commitFence.follower())
                && !last.follower().hasEnded();
    }

    private boolean isCatalogFollowed(Patience patience) {
        try {
            return supervisor.isToldOfMigrations()
                    && capture.unannouncedStamp(patience)
                            .filter(supervisor::hasActedOn)
                            .isPresent();
        } catch (ReadshapeException e) {
            return false;
        }
    }
}
