package dev.readshape.engine.list;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.stream.IntStream;

/**
 * The first rows of a table in the list's own order, or all of them. It stays good when rows are removed, or added at
 * the table's end, since only those need a place.
 *
 * @param among how many of the table's rows, from the first, it has taken into account
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record ListOrder(int[] leading, int among) {
    static final ListOrder UNKNOWN = new ListOrder(new int[0], 0);

    private static final int SPARE_ROWS = 200;

    /** How many rows to have ready for a page that ends here, with some to spare for filters and later pages. */
    static int roomFor(long wanted) {
        return (int) Math.min(Integer.MAX_VALUE, SPARE_ROWS + 2 * wanted);
    }

    /** The order once some rows have gone, and the later ones have moved up. */
    ListOrder without(BitSet removed) {
        if (removed.isEmpty()) {
            return this;
        }
        int[] gone = removed.stream().toArray();
        int[] kept = Arrays.stream(leading)
                .filter(row -> !removed.get(row))
                .map(row -> row + 1 + Arrays.binarySearch(gone, row))
                .toArray();
        return new ListOrder(kept, among - removed.get(0, among).cardinality());
    }

    /** The order for a table of so many rows, with at least the wanted number of them. */
    ListOrder covering(int rows, long wanted, Comparator<Integer> order) {
        if (among == 0 || leading.length < Math.min(wanted, among)) {
            return new ListOrder(RowSelection.upTo(rows).first(roomFor(wanted), order), rows);
        }
        if (among == rows) {
            return this;
        }
        int[] candidates = IntStream.concat(Arrays.stream(leading), IntStream.range(among, rows))
                .toArray();
        int length = leading.length == among ? rows : leading.length;
        return new ListOrder(new RowSelection(candidates).first(length, order), rows);
    }
}
