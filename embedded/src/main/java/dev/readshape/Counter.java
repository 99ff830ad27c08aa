package dev.readshape;

import dev.readshape.plan.work.Waits;
import dev.readshape.writes.counter.Counters;
import dev.readshape.writes.counter.DurableCounter;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** A counter: exact here, while its column in the source follows at intervals. Keys are as in {@link Documents}. */
public final class Counter {
    private final Readshape owner;
    private final Counters counters;
    private final String name;

    Counter(Readshape owner, Counters counters, String name) {
        this.owner = owner;
        this.counters = counters;
        this.name = name;
    }

    /** The value, if a row has this key. */
    public OptionalLong get(Object... key) {
        owner.requireOpen();
        DurableCounter counter = counters.get(name);
        return counter.key(Spelling.key(key)).flatMap(found -> Waits.result(counter.read(found))).stream()
                .mapToLong(count -> count.value())
                .findAny();
    }

    /** Adds one, and returns the new value. */
    public long increment(Object... key) {
        return incrementBy(1, key);
    }

    /**
     * Returns the new value, once the increment would survive a crash unless the counter is not durable. It fails where
     * no row has the key, or the column would overflow.
     */
    public long incrementBy(long amount, Object... key) {
        return Waits.result(submit(amount, key));
    }

    /** As {@link #incrementBy}, without waiting, so that one thread's increments can share a write to the disk. */
    public CompletableFuture<Long> incrementByAsync(long amount, Object... key) {
        // The caller's callbacks may block, which the counters' own thread must not.
        return submit(amount, key).thenApplyAsync(Function.identity());
    }

    private CompletableFuture<Long> submit(long amount, Object[] key) {
        owner.requireOpen();
        DurableCounter counter = counters.get(name);
        return counter.increment(counter.requireKey(Spelling.key(key)), amount);
    }
}
