package dev.readshape.plan.source;

import java.util.function.LongPredicate;

/** Which transactions a {@link SnapshotRead} sees. One can be in the stream before any snapshot sees it. */
@FunctionalInterface
public interface Snapshot {
    /** Takes an id as the stream gives it. A transaction that was rolled back may count too. */
    boolean sees(long transactionId);

    /** The same for an id as the application has it, which may be of any age. */
    default boolean hasEnded(long transactionId) {
        return sees(transactionId);
    }

    /** A stream that has reached this offset has delivered all that it sees. No stream need ever reach it. */
    default long offset() {
        return Long.MAX_VALUE;
    }

    /** Whether each transaction that it sees, and an earlier one does not, is among some. False where it cannot tell. */
    default boolean addsOnly(Snapshot earlier, LongPredicate among) {
        return false;
    }
}
