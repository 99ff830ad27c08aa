package dev.readshape.search;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.work.Waits;
import java.time.Duration;

/** The bounds on the work of one search. Past one, it is refused: an answer from fewer matches would be wrong. */
final class SearchLimits {
    /** How many matches are read together, in one query if it comes to that. */
    static final int BATCH_KEYS = 500;

    static final int MOST_SCANNED = 1_000_000;
    static final int MOST_VALUE_BYTES = 8 << 20;
    static final Duration MOST_SCAN_TIME = Duration.ofSeconds(60);

    private static final int MOST_ASKED_OF_SOURCE = 100_000;
    private static final String NARROW = "narrow the search with more words or an eq filter";

    private SearchLimits() {}

    static void checkScanned(int matches) {
        if (matches > MOST_SCANNED) {
            throw new ReadshapeException(
                    ErrorCode.TOO_LARGE,
                    "an order, or a total with a filter, can cover %d matches, and this search has %d"
                            .formatted(MOST_SCANNED, matches),
                    NARROW);
        }
    }

    static void checkScanTime(long deadline) {
        if (Waits.hasPassed(deadline)) {
            throw new ReadshapeException(
                    ErrorCode.OVERLOADED,
                    "the matches could not all be read within %d seconds".formatted(MOST_SCAN_TIME.toSeconds()),
                    NARROW);
        }
    }

    /** The verb says what the source would do with them. */
    static void checkAskedOfSource(int matches, String verb) {
        if (matches > MOST_ASKED_OF_SOURCE) {
            throw new ReadshapeException(
                    ErrorCode.TOO_LARGE,
                    "the source would have to %s more than %d matches".formatted(verb, MOST_ASKED_OF_SOURCE),
                    NARROW);
        }
    }

    static void checkValueBytes(long bytes) {
        if (bytes > MOST_VALUE_BYTES) {
            throw new ReadshapeException(
                    ErrorCode.TOO_LARGE,
                    "the values to order by take more than %d MiB".formatted(MOST_VALUE_BYTES >> 20),
                    "order by a shorter field, or ask for an earlier page");
        }
    }
}
