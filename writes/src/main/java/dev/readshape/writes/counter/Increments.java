package dev.readshape.writes.counter;

import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Key;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Increments of one counter that are handed over together, such as a pipeline's. Each succeeds or fails alone, as if it
 * had been a call of its own. Once handed over, it must be left alone until its future is done.
 */
public final class Increments {
    private final Key[] keys;

    /** The amounts at first, and then the new values. */
    private final long[] numbers;

    private @Nullable Map<Integer, ReadshapeException> refusals;
    private @Nullable ReadshapeException failure;
    private int size;

    public Increments(int capacity) {
        keys = new Key[capacity];
        numbers = new long[capacity];
    }

    public void add(Key key, long by) {
        keys[size] = key;
        numbers[size++] = by;
    }

    public int size() {
        return size;
    }

    /** The value that an increment left. Throws as {@link DurableCounter#increment} fails. */
    public long value(int index) {
        ReadshapeException refusal = refusals == null ? failure : refusals.getOrDefault(index, failure);
        if (refusal != null) {
            throw refusal;
        }
        return numbers[index];
    }

    Key key(int index) {
        return keys[index];
    }

    /** Fails all that have not been refused. */
    Increments fail(ReadshapeException reason) {
        failure = reason;
        return this;
    }

    void apply(int index, KeyCount keyCount, CounterBatch counterBatch) {
        try {
            counterBatch.check(keyCount, numbers[index]);
            numbers[index] = keyCount.add(numbers[index]);
        } catch (ReadshapeException e) {
            refusals = refusals == null ? new HashMap<>() : refusals;
            refusals.put(index, e);
        }
    }
}
