package dev.readshape.examples.shipments;

import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** Writes times as PostgreSQL renders them in JSON, so that a document reads the same from SQLite. */
final class Times {
    private Times() {}

    static String text(Instant time) {
        return time.truncatedTo(ChronoUnit.SECONDS).toString().replace("Z", "+00:00");
    }
}
