package dev.readshape.sqlite;

import dev.readshape.plan.work.Waits;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * Keeps the start of a read away from the application's commits. Any thread.
 *
 * <p>A read that begins just as a commit updates the WAL index finds its header half written, and SQLite then takes the
 * write lock to read it again. A deferred transaction that tries its first write in those microseconds fails, whatever
 * its busy timeout. No setting avoids that lock. So a read waits for a lull in the commits, as each checkpoint makes,
 * and the more commits there are, the fewer polls. Rebuilds and misses each wait for a poll, and slow down with it.
 */
final class ReadPace {
    static final long LONGEST_REST_NANOS = 100_000_000;

    private static final long SHORTEST_LULL_NANOS = 200_000;
    /** No common file system with fractions of a second has a slower clock. */
    private static final long LONGEST_LULL_NANOS = 10_000_000;

    private static final double UNPACED_COMMITS_PER_SECOND = 1000;
    private static final double REST_NANOS_PER_COMMIT = 10_000;

    /** With one look in each tick of the slowest clock, this many are enough for the longest rest. */
    private static final int MOST_COMMITS_PER_WRITE_SEEN = 128;

    private final Runnable look;
    /** A lull shows only if it is longer than a tick of the file system's clock. */
    private volatile long tickNanos = LONGEST_LULL_NANOS;

    private volatile long committedNanos = System.nanoTime() - LONGEST_LULL_NANOS;
    private volatile long polledNanos = System.nanoTime();
    /** An average that forgets in about a second. */
    private volatile double commitsPerSecond;

    /** How often the WAL has been seen to change since the last poll. */
    private long writesSeen;

    /** The action looks at the WAL, and calls {@link #noteCommit} if another has written to it. */
    ReadPace(Runnable look) {
        this.look = look;
    }

    /** The step is how far the WAL's time of modification has moved. */
    synchronized void noteCommit(Duration step) {
        committedNanos = System.nanoTime();
        writesSeen++;
        if (step.compareTo(Duration.ZERO) > 0 && step.compareTo(Duration.ofNanos(tickNanos)) < 0) {
            tickNanos = step.toNanos();
        }
    }

    /**
     * The log does not tell commits apart, so each row counts as one, unless there are too many for how often the WAL
     * was seen to change: then they came in bulk.
     */
    synchronized void notePoll(int rows) {
        long commits =
                rows <= MOST_COMMITS_PER_WRITE_SEEN ? rows : Math.min(rows, writesSeen * MOST_COMMITS_PER_WRITE_SEEN);
        writesSeen = 0;
        long now = System.nanoTime();
        commitsPerSecond = commitsPerSecond * Math.exp((polledNanos - now) / 1e9) + commits;
        polledNanos = now;
    }

    /** Call before a poll. */
    void rest() {
        long deadline = polledNanos + restNanos();
        await(deadline, LONGEST_LULL_NANOS / 2, () -> Waits.hasPassed(committedNanos + 2 * LONGEST_LULL_NANOS));
    }

    /** Call just before any transaction. */
    void awaitLull() {
        long deadline = System.nanoTime() + Math.max(LONGEST_LULL_NANOS, restNanos());
        await(
                deadline,
                SHORTEST_LULL_NANOS,
                () -> Waits.hasPassed(committedNanos + Math.max(SHORTEST_LULL_NANOS, tickNanos)));
    }

    /** How long after one poll the next should begin. It is negative while commits are few. */
    long restNanos() {
        return (long)
                Math.min(LONGEST_REST_NANOS, (commitsPerSecond - UNPACED_COMMITS_PER_SECOND) * REST_NANOS_PER_COMMIT);
    }

    private void await(long deadline, long pauseNanos, BooleanSupplier done) {
        while (!Waits.hasPassed(deadline)) {
            look.run();
            if (done.getAsBoolean()) {
                return;
            }
            LockSupport.parkNanos(pauseNanos);
        }
    }
}
