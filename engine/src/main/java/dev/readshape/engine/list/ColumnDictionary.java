package dev.readshape.engine.list;

import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Cells;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Value;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The distinct values of a column that fit no scalar form, numbered from 0. It only grows, so each version of a table
 * can share it. One thread at a time.
 */
final class ColumnDictionary {
    /** The entries up to some number. Any thread may read them. */
    static final class Entries {
        private final byte[] cells;
        private final int[] starts;
        final int size;

        private Entries(byte[] cells, int[] starts, int size) {
            this.cells = cells;
            this.starts = starts;
            this.size = size;
        }

        Value get(int entry) {
            return new Value(cells, starts[entry]);
        }
    }

    private final long seed = ThreadLocalRandom.current().nextLong();
    private final Buffer cells = new Buffer();
    private int[] starts = new int[4];
    /** Open addressing; a slot holds an entry's number plus one. */
    private int[] slots = new int[8];

    private int size;
    /** Each entry's place in the database's order, for as many as it has been asked about. */
    private volatile int[] ranks = new int[0];

    int add(Value value) {
        int start = cells.length();
        value.writeTo(cells);
        int slot = slotOf(start);
        if (slots[slot] != 0) {
            cells.truncate(start);
            return slots[slot] - 1;
        }
        if (size == starts.length) {
            starts = Arrays.copyOf(starts, size * 2);
        }
        starts[size] = start;
        slots[slot] = ++size;
        if (size * 2 > slots.length) {
            slots = new int[slots.length * 2];
            for (int entry = 0; entry < size; entry++) {
                slots[slotOf(starts[entry])] = entry + 1;
            }
        }
        return size - 1;
    }

    Entries entries() {
        return new Entries(cells.array(), starts, size);
    }

    int[] ranks() {
        return ranks;
    }

    /** Any thread. */
    synchronized void offerRanks(int[] byEntry) {
        if (byEntry.length > ranks.length) {
            ranks = byEntry;
        }
    }

    long bytes() {
        return cells.array().length + (long) Integer.BYTES * (starts.length + slots.length);
    }

    private int slotOf(int start) {
        byte[] bytes = cells.array();
        int mask = slots.length - 1;
        int slot = (int) Key.hash(bytes, start, Cells.end(bytes, start), seed) & mask;
        while (slots[slot] != 0 && !Cells.identical(bytes, starts[slots[slot] - 1], bytes, start)) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }
}
