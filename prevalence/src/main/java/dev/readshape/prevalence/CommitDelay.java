package dev.readshape.prevalence;

import java.time.Duration;

/**
 * Decides how long the open batch may gather records. Guarded by the journal's lock.
 *
 * <p>Clients that were just answered tend to come straight back. Were the next sync to start without them, clients would
 * split into two groups that take turns, and each would wait for two syncs. So after a slow sync the journal lingers
 * until as many are waiting as were before, but for at most half the time that the sync took. A lone client never waits.
 */
final class CommitDelay {
    /** After a quicker sync, a timed wait would cost more than it saves. */
    private static final long SLOW_SYNC_NANOS = 300_000;

    /** Keeps one stall of the disk from being followed by a long pause. */
    private static final long MAX_LINGER_NANOS = 2_000_000;

    private static final int CROWD = 4 * Runtime.getRuntime().availableProcessors();
    private static final int TURNS_IN_A_CROWD = 6;
    private static final long LONGEST_YIELDING_NANOS = 1_000_000;

    private final long syncDelayNanos;
    private int expectedWaiters = 1;
    private volatile boolean crowded;
    private long lingerUntilNanos = System.nanoTime();

    CommitDelay(Duration syncDelay) {
        syncDelayNanos = syncDelay.toNanos();
    }

    /** {@code waiters} counts those being answered and those who arrived meanwhile. */
    void committed(long startNanos, int waiters) {
        long now = System.nanoTime();
        long tookNanos = now - startNanos;
        expectedWaiters = Math.max(1, waiters);
        crowded = tookNanos < LONGEST_YIELDING_NANOS && waiters >= CROWD;
        lingerUntilNanos =
                tookNanos < SLOW_SYNC_NANOS || waiters <= 1 ? now : now + Math.min(tookNanos / 2, MAX_LINGER_NANOS);
    }

    /** Zero or less if the batch should be written now. */
    long remainingNanos(Batch open) {
        if (open.waiting() >= expectedWaiters) {
            return 0;
        }
        long now = System.nanoTime();
        long lingerNanos = lingerUntilNanos - now;
        return open.waiting() > 0 ? lingerNanos : Math.max(lingerNanos, syncDelayNanos - (now - open.startedNanos));
    }

    /**
     * How often a blocked caller should let other threads run before it goes to sleep. Where a crowd waits for quick
     * syncs, the sync is mostly done by then, and that costs less than sleeping and being woken. It needs no lock.
     */
    int turnsBeforeSleep() {
        return crowded ? TURNS_IN_A_CROWD : 0;
    }

    /** Whether reaching this many waiters can shorten the wait. */
    boolean changesWith(int waiters) {
        return waiters == 1 || waiters == expectedWaiters;
    }
}
