package dev.readshape.engine.follow;

import dev.readshape.engine.held.Memory;
import dev.readshape.engine.work.Waits;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Whether held answers are keeping up with the source, and if not, how old they may be. */
public final class Health {
    private static final System.Logger LOG = System.getLogger(Health.class.getName());
    private static final Duration MARK_PERIOD = Duration.ofSeconds(2);

    private final Memory memory;
    private final Barrier barrier;
    private volatile boolean following;
    private volatile @Nullable ReadshapeException outage;
    private volatile long currentAtNanos = System.nanoTime();
    /** Counts streams, so that a mark which an earlier one delivered cannot vouch for a later one. */
    private long stream;

    private boolean marking;
    private long nextMark = System.nanoTime();

    Health(Memory memory, Barrier barrier) {
        this.memory = memory;
        this.barrier = barrier;
    }

    /** Whether a stream is open and has caught up. */
    public boolean isFollowing() {
        return following;
    }

    /** Why the source cannot be followed, until it has been caught up with again. */
    public Optional<ReadshapeException> outage() {
        return Optional.ofNullable(outage);
    }

    /** How long ago held answers were last known to be current; empty while they are. */
    public OptionalLong ageMillis() {
        return outage == null
                ? OptionalLong.empty()
                : OptionalLong.of(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - currentAtNanos));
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

    synchronized void standDown() {
        outage = null;
        following = false;
        stream++;
    }

    synchronized void resume() {
        stream++;
    }

    /** Called after each good inspection. It sends a mark through the stream where one is needed. */
    synchronized void keep(boolean backlogNeedsMark) {
        if (following) {
            currentAtNanos = System.nanoTime();
        }
        if (!marking && (!following || (backlogNeedsMark && Waits.hasPassed(nextMark)))) {
            marking = true;
            long markedStream = stream;
            var unused = barrier.pass().whenComplete((passed, failure) -> marked(markedStream, failure == null));
        }
    }

    private synchronized void marked(long markedStream, boolean passed) {
        marking = false;
        nextMark = Waits.deadline(MARK_PERIOD);
        if (passed && markedStream == stream) {
            if (outage != null) {
                LOG.log(Level.INFO, "following the source again");
            }
            memory.markCaughtUp();
            currentAtNanos = System.nanoTime();
            outage = null;
            following = true;
        }
    }
}
