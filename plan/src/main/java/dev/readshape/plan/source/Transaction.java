package dev.readshape.plan.source;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A committed transaction, or a part of one too large to hold.
 *
 * @param whole false unless it ends at a commit
 * @param end null where the stream cannot resume from here
 * @param weightBytes roughly how much of the heap it takes
 */
public record Transaction(
        long id,
        List<Change> changes,
        boolean whole,
        @Nullable Position end,
        int weightBytes) {
    /** The weight at which a source splits a transaction. */
    public static final int MOST_WEIGHT_BYTES = 4 << 20;

    /** What a change weighs beyond its cells. */
    public static final int CHANGE_OVERHEAD_BYTES = 128;
}
