package dev.readshape.proxy.adopt;

import static java.util.stream.Collectors.toSet;

import dev.readshape.plan.work.Waits;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;

/** Finds the held statements that are not worth holding. The adopter's thread only. */
final class DropPolicy {
    private static final Duration PERIOD = Duration.ofSeconds(5);
    private static final Duration MOST_IDLE = Duration.ofMinutes(10);

    /** The same while others are waiting for room. */
    private static final Duration MOST_IDLE_WHEN_FULL = Duration.ofSeconds(30);

    private static final Duration FIRST_SUSPENSION = Duration.ofSeconds(30);
    private static final int MOST_DOUBLINGS = 6;
    private static final int LEAST_MISSES = 100;
    private static final int MOST_MISSES_PER_HIT = 20;

    /** One statement's counts when they were last looked at. */
    private static final class Seen {
        long hits;
        long misses;
        long usedNanos = System.nanoTime();
    }

    private final Map<TrackedStatement, Seen> seen = new HashMap<>();
    private final Map<TrackedStatement, Integer> suspensions = new WeakHashMap<>();
    private long nextLook = Waits.deadline(PERIOD);

    /** Those that nobody reads, and those that memory nearly always misses, which are then passed for a while. */
    Set<TrackedStatement> findWorthless(AdoptedStatements adopted) {
        if (!Waits.hasPassed(nextLook)) {
            return Set.of();
        }
        nextLook = Waits.deadline(PERIOD);
        Set<TrackedStatement> held = adopted.statements();
        seen.keySet().retainAll(held);
        Duration mostIdle = adopted.isFull() ? MOST_IDLE_WHEN_FULL : MOST_IDLE;
        return held.stream()
                .filter(statement -> isWorthless(statement, mostIdle))
                .collect(toSet());
    }

    private boolean isWorthless(TrackedStatement statement, Duration mostIdle) {
        boolean isNew = !seen.containsKey(statement);
        Seen last = seen.computeIfAbsent(statement, absent -> new Seen());
        long hits = statement.hits.sum() - last.hits;
        long misses = statement.misses.sum() - last.misses;
        last.hits += hits;
        last.misses += misses;
        last.usedNanos = hits + misses > 0 ? System.nanoTime() : last.usedNanos;
        if (!isNew && misses >= Math.max(LEAST_MISSES, hits * MOST_MISSES_PER_HIT)) {
            int doublings = Math.min(MOST_DOUBLINGS, suspensions.merge(statement, 1, Integer::sum) - 1);
            statement.suspend(
                    FIRST_SUSPENSION.multipliedBy(1L << doublings),
                    "its rows changed, or left memory, faster than they were read");
            return true;
        }
        return Waits.hasPassed(last.usedNanos + mostIdle.toNanos());
    }
}
