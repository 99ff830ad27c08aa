package dev.readshape.engine.evaluate;

import dev.readshape.plan.value.Value;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The rows that a sort has gathered so far. With a limit it keeps only the first, and tells ordered scans where to stop. */
final class FirstRows {
    /** Up to this many are kept in order as they come. More are sorted at the end. */
    private static final int MOST_INSERTED = 2048;

    /** A row's place in the order, and its variables. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Entry(Value[] place, Value[] row) {}

    private final ValueOrder order;
    private final long capacity;
    private final List<Entry> entries = new ArrayList<>();

    /** The last row of each ordered group that was read to its cut. */
    private final List<Value[]> cuts = new ArrayList<>();

    private boolean isSorted;

    FirstRows(ValueOrder order, long capacity) {
        this.order = order;
        this.capacity = capacity;
        isSorted = capacity <= MOST_INSERTED;
    }

    /** Whether a row whose place starts so, and each that comes after it, can be left out. */
    boolean excludes(Value[] place) {
        if (!isSorted || entries.size() < capacity) {
            return false;
        }
        int sign = order.compare(place, entries.get((int) capacity - 1).place());
        return sign > 0 || (sign == 0 && place.length == order.length());
    }

    void noteCut(Value[] place) {
        cuts.add(place);
    }

    /** Rows that tie stay in the order in which they came. Returns whether a later one could still be among the first. */
    boolean add(Evaluation frame, int[] variables) {
        Value[] place = order.place(frame);
        if (!excludes(place)) {
            int low = isSorted ? 0 : entries.size();
            for (int high = entries.size(), middle = high - 1; low < high; middle = (low + high) >>> 1) {
                if (order.compare(entries.get(middle).place(), place) <= 0) {
                    low = middle + 1;
                } else {
                    high = middle;
                }
            }
            entries.add(low, new Entry(place, frame.save(variables)));
            if (isSorted && entries.size() > capacity) {
                entries.remove(entries.size() - 1);
            }
        }
        return order.length() > 0 || entries.size() < capacity;
    }

    /** The first rows. It throws if one that is not held could be among them, unless groups were missing anyway. */
    List<Entry> finish(Evaluation frame) {
        if (!isSorted) {
            entries.sort(Comparator.comparing(Entry::place, order));
            isSorted = true;
        }
        if (frame.misses == 0 && !cuts.stream().allMatch(this::excludes)) {
            throw new Stopped(Stopped.Reason.HEAD_TOO_SHORT);
        }
        return entries.subList(0, (int) Math.min(capacity, entries.size()));
    }
}
