package dev.readshape.engine.memory;

import dev.readshape.engine.view.ChangesView;
import dev.readshape.engine.view.View;
import dev.readshape.plan.value.Cells;
import dev.readshape.plan.value.Key;
import java.util.Arrays;
import java.util.Set;

/**
 * When each of a view's groups last changed. Groups share slots by hash, which errs only towards "changed". A stamp is a
 * reading of the {@linkplain Memory#nextStamp counter} that all views share. Read it as groups are read, by a {@link MemoryReader}.
 */
final class ViewStamps {
    static final int HASH_BITS = 16;

    private static final int LEAST_SLOTS = 256;
    private static final int SLOTS_PER_GROUP = 8;

    private final int guardCells;
    private final int leastSlots;
    private long[] slots = {};
    private long everythingChangedAt;
    private volatile long changedAt;

    /** False until something is derived from the groups, so that other views' writes pay nothing. */
    private volatile boolean wanted;

    ViewStamps(View view) {
        guardCells = view.guardCells();
        // A view of changes holds no groups to go by.
        leastSlots = view instanceof ChangesView ? 1 << HASH_BITS : LEAST_SLOTS;
    }

    void start() {
        wanted = true;
    }

    long changedAt() {
        return changedAt;
    }

    /** The hash of the group whose key lies in the array. */
    int hash(byte[] key, int from, int to) {
        return (char) Key.hash(key, from, guardCells < 0 ? to : Cells.skip(key, from, guardCells), 0);
    }

    boolean changedSince(int hash, long stamp) {
        if (changedAt <= stamp) {
            return false;
        }
        long[] current = slots;
        return everythingChangedAt > stamp || current.length == 0 || current[hash & (current.length - 1)] > stamp;
    }

    boolean everythingChangedSince(long stamp) {
        return everythingChangedAt > stamp;
    }

    void recordEverything(long stamp) {
        everythingChangedAt = stamp;
        changedAt = stamp;
    }

    /** The view has so many groups. */
    void record(long stamp, Set<Key> keys, int groups) {
        changedAt = stamp;
        if (!wanted || keys.isEmpty()) {
            return;
        }
        int size = (int)
                Math.min(1 << HASH_BITS, Math.max(leastSlots, (long) Integer.highestOneBit(groups) * SLOTS_PER_GROUP));
        if (size > slots.length) {
            long[] before = slots;
            long[] grown = new long[size];
            Arrays.setAll(grown, slot -> before.length == 0 ? 0 : before[slot & (before.length - 1)]);
            slots = grown;
        }
        keys.forEach(key -> slots[hash(key.bytes(), 0, key.bytes().length) & (slots.length - 1)] = stamp);
    }
}
