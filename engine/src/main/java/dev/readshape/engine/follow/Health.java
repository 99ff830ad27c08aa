package dev.readshape.engine.follow;

import dev.readshape.engine.memory.Memory;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.source.ChangeStream;
import dev.readshape.plan.source.GapException;
import dev.readshape.plan.work.ThreadMonitor;
import dev.readshape.plan.work.Waits;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Whether held answers are keeping up with the source, and if not, how old they may be. */
public final class Health {
    private static final System.Logger LOG = System.getLogger(Health.class.getName());
    private static final Duration BACKLOG_MARK_PERIOD = Duration.ofSeconds(2);
    /** A stream is behind once a wait for it takes this long. */
    private static final Duration MOST_LAG = Duration.ofSeconds(5);

    /** Two such waits in a row vouch for no later time than the start of the first. */
    private static final Duration MOST_UNSTATED_AGE = MOST_LAG.multipliedBy(2);
    /** A stream that has failed so often within the window counts as failing, until one has lasted a while. */
    private static final int MOST_FAILURES = 3;

    private static final Duration FAILURE_WINDOW = Duration.ofMinutes(1);
    private static final Duration STEADY_AFTER = Duration.ofSeconds(10);

    private static final Duration FIRST_STALL_PATIENCE = Duration.ofSeconds(60);

    /** A stream that is silent for this long is behind, and after twice as long it is opened again. */
    private static final Duration MOST_SILENCE = Duration.ofSeconds(3);

    private record Failure(ReadshapeException reason, long untilNanos) {}

    private final ThreadMonitor threads = ThreadMonitor.current();
    private final Deque<Long> failureNanos = new ArrayDeque<>();
    private final Memory memory;
    private final CommitFence commitFence;
    private volatile boolean following;
    private volatile @Nullable ReadshapeException outage;
    private volatile long currentAtNanos = System.nanoTime();
    /** Null until a mark has passed. */
    private volatile @Nullable Instant currentAt;

    private volatile boolean startedWithoutSource;

    /** Counts streams, so that a mark which an earlier one delivered cannot vouch for a later one. */
    private long stream;

    private boolean marking;
    private long markSentNanos = System.nanoTime();
    private long nextBacklogMark = System.nanoTime();
    private volatile boolean markFailed;
    /** Whether a mark has come through the present stream. */
    private volatile boolean streamMarked;
    /** Nothing is held, so nothing can be behind. */
    private volatile boolean nothingHeld;

    private volatile @Nullable Failure repeatedFailure;
    private long appliedAtProgress;
    private long progressNanos = System.nanoTime();
    /** Doubled at each stall, in case the source only needs that long to decode something. */
    private int patienceFactor = 1;

    private volatile @Nullable ChangeStream followed;

    Health(Memory memory, CommitFence commitFence) {
        this.memory = memory;
        this.commitFence = commitFence;
    }

    /** Whether a stream is open and has caught up once. It may have fallen behind since. */
    public boolean isFollowing() {
        return following;
    }

    /** Why the source cannot be followed, until it has been caught up with again. */
    public Optional<ReadshapeException> outage() {
        return Optional.ofNullable(outage);
    }

    /** Why the stream cannot be relied on, although it is opened again each time. */
    public Optional<ReadshapeException> repeatedFailure() {
        return Optional.ofNullable(repeatedFailure)
                .filter(last -> !streamMarked || !Waits.hasPassed(last.untilNanos()))
                .map(Failure::reason);
    }

    /** Says so where the stream is stuck, or far behind. */
    public Optional<ReadshapeException> delay() {
        return !isBehind()
                ? Optional.empty()
                : Optional.of(new ReadshapeException(
                        ErrorCode.SOURCE_UNAVAILABLE,
                        "the change stream is stuck or behind, so answers may be %d seconds old"
                                .formatted(TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - currentAtNanos)),
                        "wait if the source has just written much; otherwise check the network and the log"));
    }

    /** How long ago held answers were last known to be current; empty while they are. */
    public OptionalLong ageMillis() {
        return outage == null && !isBehind() && threads.isAlive()
                ? OptionalLong.empty()
                : OptionalLong.of(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - currentAtNanos));
    }

    /** The same as a time of day, while the source is being followed. */
    public Optional<Instant> currentAt() {
        return Optional.ofNullable(currentAt).filter(time -> following);
    }

    /** False from a start without the source until that has been inspected. */
    public boolean hasReachedSource() {
        return !startedWithoutSource;
    }

    /** Has memory answer with what it has restored, which was current at that time. */
    public synchronized void startWithoutSource(ReadshapeException reason, Instant restoredAt) {
        currentAtNanos =
                System.nanoTime() - Duration.between(restoredAt, Instant.now()).toNanos();
        outage = reason;
        startedWithoutSource = true;
        memory.serveRestored();
        LOG.log(
                Level.WARNING,
                "serving the data folder as of %s, and will keep trying the source: %s"
                        .formatted(restoredAt.truncatedTo(ChronoUnit.SECONDS), reason.getMessage()));
    }

    synchronized void lose(ReadshapeException reason) {
        if (outage == null) {
            LOG.log(
                    Level.WARNING,
                    "lost the source, and will keep trying: " + reason.getMessage(),
                    reason.code() == ErrorCode.INTERNAL ? reason : null);
        }
        outage = reason;
        following = false;
        stream++;
    }

    synchronized void noteNothingHeld() {
        startedWithoutSource = false;
        outage = null;
        markFailed = false;
        nothingHeld = true;
        repeatedFailure = null;
        following = false;
        stream++;
    }

    synchronized void resume(ChangeStream opened) {
        followed = opened;
        startedWithoutSource = false;
        if (nothingHeld) {
            currentAtNanos = System.nanoTime();
            nothingHeld = false;
        }
        repeatedFailure = repeatedFailure().isPresent() ? repeatedFailure : null;
        streamMarked = false;
        commitFence.takeStreamFailure().ifPresent(this::noteFailure);
        progressNanos = System.nanoTime();
        stream++;
    }

    /**
     * Called after each good inspection, with the number of transactions applied so far. It starts a wait for the stream,
     * since one that has stalled looks like an idle one until then, and throws if it has.
     */
    synchronized void checkProgress(boolean backlogNeedsMark, long applied) {
        if (applied != appliedAtProgress) {
            appliedAtProgress = applied;
            progressNanos = System.nanoTime();
        } else if (isSilentFor(MOST_SILENCE.multipliedBy(2L * patienceFactor))
                || (marking && isOlder(progressNanos, FIRST_STALL_PATIENCE.multipliedBy(patienceFactor)))) {
            patienceFactor *= 2;
            throw new ReadshapeException(
                    ErrorCode.SOURCE_UNAVAILABLE,
                    "the change stream has stalled",
                    "check the network between here and the source");
        }
        if (!marking) {
            marking = true;
            markSentNanos = System.nanoTime();
            long markedStream = stream;
            // A restart needs a position to resume from, which only a commit gives.
            boolean needsMark = !streamMarked || (backlogNeedsMark && Waits.hasPassed(nextBacklogMark));
            nextBacklogMark = needsMark ? Waits.deadline(BACKLOG_MARK_PERIOD) : nextBacklogMark;
            var unused = (needsMark ? commitFence.passMark() : commitFence.pass())
                    .whenComplete((passed, failure) -> marked(markedStream, failure == null));
        }
    }

    /** It goes by the clock, since the thread that sends the marks can be stuck too. */
    private boolean isBehind() {
        return !nothingHeld
                && (markFailed
                        || isSilentFor(MOST_SILENCE)
                        || commitFence.lag().compareTo(MOST_LAG) > 0
                        || isOlder(currentAtNanos, MOST_UNSTATED_AGE));
    }

    private boolean isSilentFor(Duration time) {
        ChangeStream current = followed;
        return current != null && current.silence().compareTo(time) >= 0;
    }

    /** On SQLite each migration is a gap, so a run of gaps is over as soon as a stream has caught up. */
    private void noteFailure(Throwable failure) {
        failureNanos.removeIf(at -> isOlder(at, FAILURE_WINDOW));
        failureNanos.add(System.nanoTime());
        ReadshapeException reason = failure instanceof GapException
                ? new ReadshapeException(
                        ErrorCode.SOURCE_UNAVAILABLE, String.valueOf(failure.getMessage()), "see the log")
                : ReadshapeException.of(failure);
        repeatedFailure = failureNanos.size() < MOST_FAILURES
                ? null
                : new Failure(
                        new ReadshapeException(
                                reason.code(),
                                "the change stream keeps failing: " + reason.getMessage(),
                                reason.hint()),
                        Waits.deadline(failure instanceof GapException ? Duration.ZERO : STEADY_AFTER));
    }

    private static boolean isOlder(long nanos, Duration age) {
        return Waits.hasPassed(nanos + age.toNanos());
    }

    private synchronized void marked(long markedStream, boolean passed) {
        marking = false;
        if (markedStream != stream) {
            return;
        }
        following = passed;
        streamMarked |= passed;
        markFailed = !passed;
        if (passed) {
            if (outage != null) {
                LOG.log(Level.INFO, "following the source again");
            }
            memory.markCaughtUp();
            currentAtNanos = markSentNanos;
            currentAt = Instant.now().minusNanos(System.nanoTime() - markSentNanos);
            progressNanos = System.nanoTime();
            patienceFactor = 1;
            outage = null;
        }
    }
}
