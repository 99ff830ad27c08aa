package dev.readshape.engine.query;

import dev.readshape.engine.evaluate.TimeBounds;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.source.Source;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** Bounds the source's present time, by reading its clock now and then. Any thread. */
final class SourceClock {
    /** How far two clocks can drift apart: by one part in this many. */
    private static final long DRIFT = 1000;

    /** The source's time lay between the two readings of {@link System#nanoTime}. */
    private record Sample(long micros, long sentNanos, long receivedNanos) {}

    private final Source source;
    private final @Nullable String query;
    private volatile @Nullable Sample sample;

    SourceClock(Source source) {
        this.source = source;
        query = source.dialect().clock().orElse(null);
    }

    TimeBounds now() {
        if (query == null) {
            long micros = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
            return new TimeBounds(micros, micros);
        }
        Sample last = sample;
        if (last == null) {
            return TimeBounds.UNKNOWN;
        }
        long nanos = System.nanoTime();
        long most = (nanos - last.sentNanos()) / 1000 + 1;
        return new TimeBounds(
                last.micros() + (nanos - last.receivedNanos()) / 1000 - most / DRIFT,
                last.micros() + most + most / DRIFT);
    }

    /** It blocks. */
    void read() {
        String sql = query;
        if (sql != null) {
            sample = source.withConnection(connection -> {
                long sent = System.nanoTime();
                long micros = Jdbc.one(connection, sql, row -> row.getLong(1));
                return new Sample(micros, sent, System.nanoTime());
            });
        }
    }
}
