package dev.readshape.engine.counter;

import dev.readshape.engine.value.Key;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One key on a {@link Sheet}. */
final class Line {
    final Key key;
    /** Whether a call means to change it. */
    boolean wanted;

    private boolean found;
    private boolean fromMemory;
    private @Nullable ReadshapeException failure;
    /** The column's value at first, and the exact count once the unflushed part is included. */
    private long value;
    /** The last flush that the column's value includes. */
    private long flushSequence;

    private long owed;
    private long added;
    private int increments;

    Line(Key key) {
        this.key = key;
    }

    /** Takes the document of a {@link CounterShape}. */
    void found(byte[] json, int length, boolean inMemory) {
        try {
            CounterShape.Stored stored = CounterShape.parse(json, length);
            value = stored.value();
            flushSequence = stored.flushSequence();
            found = true;
            fromMemory = inMemory;
        } catch (NumberFormatException e) {
            failure = new ReadshapeException(
                    ErrorCode.CONFLICT,
                    "the row with the key %s holds no whole number in the counter's column".formatted(key),
                    "set the column to an integer");
        }
    }

    void fail(ReadshapeException reason) {
        failure = reason;
    }

    void includeUnflushed(Tally tally) {
        owed = tally.owed(key);
        try {
            value = Math.addExact(value, owed + tally.flushedAfter(flushSequence, key));
        } catch (ArithmeticException e) {
            failure = new ReadshapeException(
                    ErrorCode.CONFLICT,
                    "the count of %s no longer fits 64 bits".formatted(key),
                    "bring the column's value back into range");
        }
    }

    boolean exists() {
        if (failure != null) {
            throw failure;
        }
        return found;
    }

    Optional<Counter.Count> count() {
        return exists() ? Optional.of(new Counter.Count(value, fromMemory)) : Optional.empty();
    }

    /** A count that others have pushed out of range may still move back towards it. */
    boolean hasRoomFor(long by, long largest) {
        long sum = value + by;
        return !overflows(value, by) && !overflows(owed + added, by) && (by > 0 ? sum <= largest : sum >= ~largest);
    }

    /** Returns the new count. */
    long add(long by) {
        added += by;
        increments++;
        value += by;
        return value;
    }

    boolean isOwed() {
        return owed != 0;
    }

    long added() {
        return added;
    }

    int increments() {
        return increments;
    }

    private static boolean overflows(long left, long right) {
        long sum = left + right;
        return ((left ^ sum) & (right ^ sum)) < 0;
    }
}
