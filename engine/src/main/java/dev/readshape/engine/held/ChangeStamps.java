package dev.readshape.engine.held;

import dev.readshape.engine.value.Cells;
import dev.readshape.engine.value.Key;
import dev.readshape.engine.view.View;

/**
 * When each of a shape's groups last changed, so that whatever is derived from some groups can tell whether it is still
 * current. Groups share slots by hash, which errs only towards "changed". Read it as groups are read, by a {@link Reader}.
 */
public final class ChangeStamps {
    private static final long SEED_STEP = 0x9E3779B97F4A7C15L;

    private final long[] changedAt = new long[Character.MAX_VALUE + 1];
    private long everythingChangedAt;
    private long now;

    /** The slot of the group whose key lies in the array. */
    public static char slot(View view, byte[] key, int from, int to) {
        int end = view.guardCells() < 0 ? to : Cells.skip(key, from, view.guardCells());
        // Seeds that differ in a few bits would only swap the slots of short keys between views.
        return (char) Key.hash(key, from, end, view.id() * SEED_STEP);
    }

    /** Grows with each change. */
    public long now() {
        return now;
    }

    public boolean changedSince(char slot, long stamp) {
        return now > stamp && (changedAt[slot] > stamp || everythingChangedAt > stamp);
    }

    public boolean everythingChangedSince(long stamp) {
        return everythingChangedAt > stamp;
    }

    /** Gives the changes their stamp, and returns it. */
    long advance(ViewChanges changes, boolean toEverything) {
        now++;
        if (toEverything || changes.reset || !changes.untraced.isEmpty()) {
            everythingChangedAt = now;
        }
        return now;
    }

    void record(ViewChanges changes) {
        long stamp = advance(changes, false);
        changes.groups
                .keySet()
                .forEach(key -> changedAt[slot(changes.view(), key.bytes(), 0, key.bytes().length)] = stamp);
    }
}
