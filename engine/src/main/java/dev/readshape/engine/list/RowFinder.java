package dev.readshape.engine.list;

/** Finds a table's rows by their hashes. It is quickest where they are asked for in order. */
final class RowFinder {
    private final RowLineage origins;
    private int next;

    /** Open addressing; a slot holds a row plus one. It is filled once a row is out of order. */
    private int[] slots = new int[0];

    RowFinder(RowLineage origins) {
        this.origins = origins;
    }

    /** Any row with the hash, or -1. */
    int find(long hash) {
        int row = next < origins.rows && origins.hash(next) == hash ? next : lookUp(hash);
        next = row < 0 ? next : row + 1;
        return row;
    }

    private int lookUp(long hash) {
        if (slots.length == 0) {
            slots = new int[4 * Integer.highestOneBit(origins.rows + 1)];
            for (int row = origins.rows - 1; row >= 0; row--) {
                slots[slotOf(origins.hash(row))] = row + 1;
            }
        }
        return slots[slotOf(hash)] - 1;
    }

    private int slotOf(long hash) {
        int mask = slots.length - 1;
        int slot = (int) hash & mask;
        while (slots[slot] != 0 && origins.hash(slots[slot] - 1) != hash) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }
}
