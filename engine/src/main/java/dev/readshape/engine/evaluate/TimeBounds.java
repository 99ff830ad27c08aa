package dev.readshape.engine.evaluate;

import dev.readshape.plan.value.Value;
import dev.readshape.plan.value.ValueKind;
import java.time.LocalDateTime;
import java.time.ZoneOffset;

/** What is known of the source's clock at one moment: it lies between these two, in microseconds since 1970. */
public record TimeBounds(long earliest, long latest) {
    public static final long MICROS_PER_SECOND = 1_000_000;

    /** For a clock that has not been read. */
    public static final TimeBounds UNKNOWN = new TimeBounds(Long.MIN_VALUE, Long.MAX_VALUE);

    public boolean covers(TimeBounds other) {
        return earliest <= other.earliest && other.latest <= latest;
    }

    static Value asValue(long micros) {
        return Value.of(
                LocalDateTime.ofEpochSecond(
                        micros / MICROS_PER_SECOND, (int) (micros % MICROS_PER_SECOND) * 1000, ZoneOffset.UTC),
                ValueKind.TIMESTAMP_TZ);
    }
}
