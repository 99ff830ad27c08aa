package dev.readshape.engine.counter;

import static java.util.Objects.requireNonNull;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Key;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One call on a counter. It is entered on a sheet, decided there in its turn, and answered once the sheet is synced. */
abstract sealed class Errand<T> {
    final Counter counter;
    final CompletableFuture<T> future = new CompletableFuture<>();
    private @Nullable Sheet sheet;
    private @Nullable T result;
    private @Nullable ReadshapeException refusal;

    private Errand(Counter counter) {
        this.counter = counter;
    }

    int weight() {
        return 1;
    }

    abstract Stream<Key> keys();

    /** Has the sheet read the keys that deciding will need. */
    abstract void mention(Sheet on);

    /** Changes the sheet and returns the answer, or throws and leaves it alone. */
    abstract T perform(Sheet on);

    final void enter(Sheet on) {
        sheet = on;
        on.enter(this);
    }

    final void decide(Sheet on) {
        try {
            result = perform(on);
        } catch (ReadshapeException e) {
            refusal = e;
        }
    }

    final void answer() {
        ReadshapeException failure = refusal == null ? requireNonNull(sheet).failure() : refusal;
        if (failure == null) {
            future.complete(requireNonNull(result));
        } else {
            fail(failure);
        }
    }

    void fail(ReadshapeException reason) {
        future.completeExceptionally(reason);
    }

    static final class Run extends Errand<Increments> {
        private final Increments increments;
        private final Line[] lines;

        Run(Counter counter, Increments increments) {
            super(counter);
            this.increments = increments;
            lines = new Line[increments.size()];
        }

        @Override
        int weight() {
            return Math.max(1, lines.length);
        }

        @Override
        Stream<Key> keys() {
            return IntStream.range(0, lines.length).mapToObj(increments::key);
        }

        @Override
        void mention(Sheet on) {
            for (int i = 0; i < lines.length; i++) {
                lines[i] = on.line(increments.key(i), true);
            }
        }

        @Override
        Increments perform(Sheet on) {
            for (int i = 0; i < lines.length; i++) {
                increments.apply(i, lines[i], on);
            }
            return increments;
        }

        @Override
        void fail(ReadshapeException reason) {
            future.complete(increments.fail(reason));
        }
    }

    static final class Read extends Errand<Optional<Counter.Count>> {
        private final Key key;

        Read(Counter counter, Key key) {
            super(counter);
            this.key = key;
        }

        @Override
        Stream<Key> keys() {
            return Stream.of(key);
        }

        @Override
        void mention(Sheet on) {
            on.line(key, false);
        }

        @Override
        Optional<Counter.Count> perform(Sheet on) {
            return on.line(key, false).count();
        }
    }

    static final class Batch extends Errand<Boolean> {
        private final NavigableMap<Key, Long> amounts;
        private final Receipts.@Nullable Receipt receipt;

        Batch(Counter counter, NavigableMap<Key, Long> amounts, @Nullable String idempotencyKey) {
            super(counter);
            this.amounts = amounts;
            receipt = idempotencyKey == null ? null : Receipts.Receipt.of(idempotencyKey, amounts);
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
        void mention(Sheet on) {
            amounts.keySet().forEach(key -> on.line(key, true));
        }

        @Override
        Boolean perform(Sheet on) {
            if (receipt != null && on.isRepeat(receipt)) {
                return false;
            }
            Map<Line, Long> byLine = new LinkedHashMap<>();
            amounts.forEach((key, by) -> byLine.merge(on.line(key, true), by, Batch::sum));
            byLine.forEach(on::check);
            byLine.forEach(Line::add);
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
