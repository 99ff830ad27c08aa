package dev.readshape.engine.list;

/** Finds a table's rows by their hashes. It is quickest where they are asked for in order. */
final class RowFinder {
    private final RowLineage lineage;
    private int next;

    /** Open addressing; a slot holds a row plus one. It is filled once a row is out of order. */
    private int[] slots = new int[0];

    RowFinder(RowLineage lineage) {
        this.lineage = lineage;
    }

    /** Any row with the hash, or -1. */
    int find(long hash) {
        int row = next < lineage.rows && lineage.hash(next) == hash ? next : lookUp(hash);
        next = row < 0 ? next : row + 1;
        return row;
    }

    private int lookUp(long hash) {
        if (slots.length == 0) {
            slots = new int[4 * Integer.highestOneBit(lineage.rows + 1)];
            for (int row = lineage.rows - 1; row >= 0; row--) {
                slots[slotOf(lineage.hash(row))] = row + 1;
            }
        }
        return slots[slotOf(hash)] - 1;
    }

    private int slotOf(long hash) {
        int mask = slots.length - 1;
        int slot = (int) hash & mask;
        while (slots[slot] != 0 && lineage.hash(slots[slot] - 1) != hash) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }
}
