package dev.readshape.engine.list;

import dev.readshape.engine.memory.ChangeStamps;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What each row of a table was made from: its own cells, as a hash, and its related groups, as {@link ChangeStamps}
 * slots. It never changes once built.
 */
final class RowLineage {
    final int rows;

    private final long[] hashes;
    private final int[] slots;

    /** Where each row's slots start, and where the last one's end. */
    private final int[] starts;

    /** Sorted. */
    private final int[] distinctSlots;

    private RowLineage(Builder builder) {
        rows = builder.rows;
        hashes = builder.hashes;
        slots = builder.slots;
        starts = builder.starts;
        distinctSlots = builder.distinctSlots();
    }

    long hash(int row) {
        return hashes[row];
    }

    /** The first row from this one on with the hash, or -1. */
    int indexOf(long hash, int fromRow) {
        for (int row = fromRow; row < rows; row++) {
            if (hashes[row] == hash) {
                return row;
            }
        }
        return -1;
    }

    /** Whether a row's related groups are as they were. */
    boolean isUntouched(int row, ChangeStamps stamps, long since) {
        return isUntouched(slots, starts[row], starts[row + 1], stamps, since);
    }

    /** The same for all rows at once. */
    boolean areUntouched(ChangeStamps stamps, long since) {
        return isUntouched(distinctSlots, 0, distinctSlots.length, stamps, since);
    }

    long bytes() {
        return (long) (Long.BYTES + Integer.BYTES) * hashes.length
                + (long) Integer.BYTES * (slots.length + distinctSlots.length);
    }

    private static boolean isUntouched(int[] slots, int from, int to, ChangeStamps stamps, long since) {
        for (int i = from; i < to; i++) {
            if (stamps.changedSince(slots[i], since)) {
                return false;
            }
        }
        return true;
    }

    /** Builds them from new rows and from those of the previous version, as {@link ArrayGrowth} describes. */
    static final class Builder {
        private long[] hashes = new long[0];
        private int[] starts = new int[1];
        private int[] slots = new int[0];
        private int rows;
        private int slotCount;
        private @Nullable RowLineage extended;

        /** Notes a group of the row that is added next. */
        void addSlot(int slot) {
            makeRoom(0, 1);
            slots[slotCount++] = slot;
        }

        void add(long hash) {
            makeRoom(1, 0);
            hashes[rows++] = hash;
            starts[rows] = slotCount;
        }

        void addAll(RowLineage previous, int fromRow, int toRow) {
            int count = toRow - fromRow;
            int firstSlot = previous.starts[fromRow];
            int slotsAdded = previous.starts[toRow] - firstSlot;
            if (rows == 0 && count == previous.rows) {
                extended = previous;
                hashes = previous.hashes;
                starts = previous.starts;
                slots = previous.slots;
            } else {
                makeRoom(count, slotsAdded);
                System.arraycopy(previous.hashes, fromRow, hashes, rows, count);
                System.arraycopy(previous.slots, firstSlot, slots, slotCount, slotsAdded);
                for (int i = 1; i <= count; i++) {
                    starts[rows + i] = previous.starts[fromRow + i] - firstSlot + slotCount;
                }
            }
            rows += count;
            slotCount += slotsAdded;
        }

        /** Whether the rows start with all of the previous version's, under the same numbers. */
        boolean extendsPrevious() {
            return extended != null;
        }

        RowLineage build() {
            resize(ArrayGrowth.settled(hashes.length, rows), ArrayGrowth.settled(slots.length, slotCount));
            return new RowLineage(this);
        }

        private int[] distinctSlots() {
            int[] known = extended == null ? new int[0] : extended.distinctSlots;
            int[] added = Arrays.stream(slots, extended == null ? 0 : starts[extended.rows], slotCount)
                    .filter(slot -> Arrays.binarySearch(known, slot) < 0)
                    .toArray();
            if (added.length == 0) {
                return known;
            }
            BitSet all = new BitSet();
            IntStream.concat(Arrays.stream(known), Arrays.stream(added)).forEach(all::set);
            return all.stream().toArray();
        }

        private void makeRoom(int moreRows, int moreSlots) {
            if (rows + moreRows > hashes.length) {
                resize(ArrayGrowth.grown(hashes.length, rows + moreRows), slots.length);
            }
            if (slotCount + moreSlots > slots.length) {
                resize(hashes.length, ArrayGrowth.grown(slots.length, slotCount + moreSlots));
            }
        }

        private void resize(int rowRoom, int slotRoom) {
            if (rowRoom != hashes.length) {
                hashes = Arrays.copyOf(hashes, rowRoom);
                starts = Arrays.copyOf(starts, rowRoom + 1);
            }
            if (slotRoom != slots.length) {
                slots = Arrays.copyOf(slots, slotRoom);
            }
        }
    }
}
