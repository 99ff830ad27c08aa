package dev.readshape.plan.value;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;

/** Decides which rows a {@code keep} covers. A time that is NULL, or is none, never expires. */
public record Retention(Duration window, Clock clock, TypeRules rules) {
    private static final Duration SHORTEST_SWEEP = Duration.ofSeconds(1);
    private static final Duration LONGEST_SWEEP = Duration.ofHours(1);

    /** The oldest time that is kept. */
    public Instant cutoff() {
        return clock.instant().minus(window);
    }

    /** One whose cutoff stays where this one's is now. */
    public Retention frozen() {
        return new Retention(window, Clock.fixed(clock.instant(), ZoneOffset.UTC), rules);
    }

    public boolean covers(Value time) {
        return rules.epochMillis(time) >= clock.millis() - window.toMillis();
    }

    /** Whether the value is certainly a time, and every time that sorts after it is covered. */
    public boolean coversAllFrom(Value time) {
        double millis = rules.epochMillis(time);
        return Double.isFinite(millis)
                && millis
                        >= clock.millis()
                                - window.toMillis()
                                + rules.timeSlack(time).toMillis();
    }

    /** How often to look for expired rows: often enough that they add about a hundredth to what is held. */
    public Duration sweepPeriod() {
        return Collections.min(List.of(LONGEST_SWEEP, Collections.max(List.of(SHORTEST_SWEEP, window.dividedBy(100)))));
    }
}
