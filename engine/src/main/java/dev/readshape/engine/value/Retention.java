package dev.readshape.engine.value;

import dev.readshape.model.catalog.ColumnType;
import dev.readshape.model.catalog.ValueKind;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;

/** Decides which rows a {@code keep} covers. A time that is NULL, or is none, never expires. */
public record Retention(Duration window, Clock clock) {
    /** SQLite has no time type. Past these, a number is Unix seconds rather than a Julian day, and milliseconds. */
    public static final long LEAST_UNIX_SECONDS = 10_000_000;

    public static final long LEAST_UNIX_MILLIS = 100_000_000_000L;

    private static final double JULIAN_DAY_OF_1970 = 2_440_587.5;
    private static final ColumnType TIMESTAMP = ColumnType.of("", ValueKind.TIMESTAMP_TZ);
    private static final Duration SHORTEST_SWEEP = Duration.ofSeconds(1);
    private static final Duration LONGEST_SWEEP = Duration.ofHours(1);

    /** The oldest time that is kept. */
    public Instant cutoff() {
        return clock.instant().minus(window);
    }

    /** One whose cutoff stays where this one's is now. */
    public Retention frozen() {
        return new Retention(window, Clock.fixed(clock.instant(), ZoneOffset.UTC));
    }

    public boolean covers(Value time) {
        return epochMillis(time) >= clock.millis() - window.toMillis();
    }

    /** Whether the value is certainly a time, and at least this far inside the window. */
    public boolean coversBy(Value time, Duration margin) {
        double millis = epochMillis(time);
        return Double.isFinite(millis) && millis >= clock.millis() - window.toMillis() + margin.toMillis();
    }

    /** How a way of writing times sorts among the others in SQLite: Julian days, seconds, milliseconds, all else. */
    public static int notation(Value time) {
        if (!time.isInteger() && !time.isReal()) {
            return 3;
        }
        return time.asDouble() < LEAST_UNIX_SECONDS ? 0 : time.asDouble() < LEAST_UNIX_MILLIS ? 1 : 2;
    }

    /** How often to look for expired rows: often enough that they add about a hundredth to what is held. */
    public Duration sweepPeriod() {
        return Collections.min(List.of(LONGEST_SWEEP, Collections.max(List.of(SHORTEST_SWEEP, window.dividedBy(100)))));
    }

    private static double epochMillis(Value time) {
        if (time.isTime()) {
            return (double) time.asEpochMillis();
        }
        if (time.isText()) {
            return Literals.parse(TIMESTAMP, time.asText())
                    .map(Retention::epochMillis)
                    .orElse(Double.POSITIVE_INFINITY);
        }
        if (!time.isInteger() && !time.isReal()) {
            return Double.POSITIVE_INFINITY;
        }
        double number = time.asDouble();
        if (number < LEAST_UNIX_SECONDS) {
            return (number - JULIAN_DAY_OF_1970) * 86_400_000;
        }
        return number < LEAST_UNIX_MILLIS ? number * 1000 : number;
    }
}
