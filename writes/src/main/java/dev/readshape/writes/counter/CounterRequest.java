package dev.readshape.writes.counter;

import static java.util.Objects.requireNonNull;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Key;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One call on a counter. It is entered on a batch, decided there in its turn, and answered once the batch is synced. */
abstract sealed class CounterRequest<T> {
    final DurableCounter counter;
    final CompletableFuture<T> future = new CompletableFuture<>();
    private final List<ColumnType> keyTypes;
    private @Nullable CounterBatch counterBatch;
    private @Nullable T result;
    private @Nullable ReadshapeException refusal;

    private CounterRequest(DurableCounter counter) {
        this.counter = counter;
        keyTypes = counter.keyTypes();
    }

    int weight() {
        return 1;
    }

    abstract Stream<Key> keys();

    /** Has the batch read the keys that deciding will need. */
    abstract void mention(CounterBatch on);

    /** Changes the batch and returns the answer, or throws and leaves it alone. */
    abstract T perform(CounterBatch on);

    final void enter(CounterBatch on) {
        counterBatch = on;
        if (keyTypes.equals(counter.keyTypes())) {
            on.enter(this);
        } else {
            refusal = new ReadshapeException(
                    ErrorCode.OVERLOADED,
                    "a reload has just changed the key of " + counter.name(),
                    "nothing was changed; try again");
        }
    }

    final void decide(CounterBatch on) {
        try {
            result = perform(on);
        } catch (ReadshapeException e) {
            refusal = e;
        }
    }

    final void answer() {
        ReadshapeException failure =
                refusal == null ? requireNonNull(counterBatch).failure() : refusal;
        if (failure == null) {
            future.complete(requireNonNull(result));
        } else {
            fail(failure);
        }
    }

    void fail(ReadshapeException reason) {
        future.completeExceptionally(reason);
    }

    static final class Run extends CounterRequest<Increments> {
        private final Increments increments;
        private final KeyCount[] keyCounts;

        Run(DurableCounter counter, Increments increments) {
            super(counter);
            this.increments = increments;
            keyCounts = new KeyCount[increments.size()];
        }

        @Override
        int weight() {
            return Math.max(1, keyCounts.length);
        }

        @Override
        Stream<Key> keys() {
            return IntStream.range(0, keyCounts.length).mapToObj(increments::key);
        }

        @Override
        void mention(CounterBatch on) {
            for (int i = 0; i < keyCounts.length; i++) {
                keyCounts[i] = on.keyCount(increments.key(i), true);
            }
        }

        @Override
        Increments perform(CounterBatch on) {
            for (int i = 0; i < keyCounts.length; i++) {
                increments.apply(i, keyCounts[i], on);
            }
            return increments;
        }

        @Override
        void fail(ReadshapeException reason) {
            future.complete(increments.fail(reason));
        }
    }

    static final class Read extends CounterRequest<Optional<DurableCounter.Count>> {
        private final Key key;

        Read(DurableCounter counter, Key key) {
            super(counter);
            this.key = key;
        }

        @Override
        Stream<Key> keys() {
            return Stream.of(key);
        }

        @Override
        void mention(CounterBatch on) {
            on.keyCount(key, false);
        }

        @Override
        Optional<DurableCounter.Count> perform(CounterBatch on) {
            return on.keyCount(key, false).count();
        }
    }

    static final class Batch extends CounterRequest<Boolean> {
        private final NavigableMap<Key, Long> amounts;
        private final IdempotencyKeys.@Nullable Receipt receipt;

        Batch(DurableCounter counter, NavigableMap<Key, Long> amounts, @Nullable String idempotencyKey) {
            super(counter);
            this.amounts = amounts;
            receipt = idempotencyKey == null ? null : IdempotencyKeys.Receipt.of(idempotencyKey, amounts);
        }

        @Override
        int weight() {
            return Math.max(1, amounts.size());
        }

        @Override
        Stream<Key> keys() {
            return amounts.keySet().stream();
        }

        @Override
        void mention(CounterBatch on) {
            amounts.keySet().forEach(key -> on.keyCount(key, true));
        }

        @Override
        Boolean perform(CounterBatch on) {
            if (receipt != null && on.isRepeat(receipt)) {
                return false;
            }
            Map<KeyCount, Long> byKeyCount = new LinkedHashMap<>();
            amounts.forEach((key, by) -> byKeyCount.merge(on.keyCount(key, true), by, Batch::sum));
            byKeyCount.forEach(on::check);
            byKeyCount.forEach(KeyCount::add);
            if (receipt != null) {
                on.remember(receipt);
            }
            return true;
        }

        /** For two spellings of one key. */
        private static long sum(long first, long second) {
            try {
                return Math.addExact(first, second);
            } catch (ArithmeticException e) {
                throw new ReadshapeException(
                        ErrorCode.INVALID_ARGUMENT,
                        "the batch's amounts for one key overflow 64 bits",
                        "give smaller ones",
                        e);
            }
        }
    }
}
