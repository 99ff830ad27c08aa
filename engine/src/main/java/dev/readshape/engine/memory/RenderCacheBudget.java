package dev.readshape.engine.memory;

import java.util.Comparator;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/** What all shapes' {@link RenderCache} may take: a share of the budget, and only while nothing else needs it. */
final class RenderCacheBudget {
    private static final int BUDGET_SHARE = 8;
    private static final int LEAST_DROP_BYTES = 16 << 10;

    private final Memory memory;
    private final AtomicLong usedBytes = new AtomicLong();

    RenderCacheBudget(Memory memory) {
        this.memory = memory;
    }

    long usedBytes() {
        return usedBytes.get();
    }

    /** A document is kept from its second read on, so a scan displaces nothing. */
    boolean admits(int hash) {
        return mostBytes() > 0 && memory.frequency.missAgain(hash);
    }

    void charge(long bytes) {
        usedBytes.addAndGet(bytes);
    }

    /** Returns whether there is room now. It never waits. */
    boolean tryToMake(int bytes) {
        if (excessBytes() + bytes > 0) {
            largest().ifPresent(largest -> largest.drop(LEAST_DROP_BYTES + bytes, false));
        }
        return excessBytes() + bytes <= 0;
    }

    /** Gives back whatever the groups have come to need. */
    void shrink() {
        for (int turns = memory.shapes().size(); turns > 0 && usedBytes() > 0 && excessBytes() > 0; turns--) {
            largest().ifPresent(largest -> largest.drop(excessBytes(), true));
        }
    }

    private long excessBytes() {
        return usedBytes() - mostBytes();
    }

    private long mostBytes() {
        return Math.min(memory.budgetBytes() / BUDGET_SHARE, memory.spareBytes());
    }

    private Optional<RenderCache> largest() {
        return memory.shapes().stream()
                .map(shape -> shape.renderings)
                .max(Comparator.comparingLong(RenderCache::bytes));
    }
}
