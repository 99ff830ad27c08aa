package dev.readshape.engine.view;

import dev.readshape.plan.value.Cells;
import dev.readshape.plan.value.Undecided;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;

/** A group's rows, unpacked for editing. Where it cannot tell the right result, it throws {@link Undecided}. */
final class Subset {
    private final List<byte[]> rows = new ArrayList<>();
    private final RowOrder order;
    private final int capacity;
    private boolean whole;

    Subset(byte[] group, int width, RowOrder order, int capacity) {
        this.order = order;
        this.whole = group[0] == Group.WHOLE;
        for (int at = Group.FIRST_ROW; at < group.length; ) {
            int end = Cells.skip(group, at, width);
            rows.add(Arrays.copyOfRange(group, at, end));
            at = end;
        }
        this.capacity = Math.max(capacity, rows.size());
    }

    void apply(Delta delta) {
        if (delta.replacement() != null) {
            replace(delta.transactionId(), delta.replacement());
            return;
        }
        if (delta.isUnknown()) {
            throw new Undecided();
        }
        byte[] removed = delta.removed();
        byte[] added = delta.added();
        int held = removed == null ? -1 : indexOf(removed);
        boolean staysInPlace = removed != null && added != null && order.isSamePlace(removed, added);
        if (held >= 0 && added != null && staysInPlace) {
            rows.set(held, added);
            return;
        }
        if (held >= 0) {
            rows.remove(held);
        } else if (delta.ifHeld()) {
            // The row failed the condition, or lies past the cut. Only in the second case could it move in.
            if (!whole && added != null && !staysInPlace) {
                throw new Undecided();
            }
            return;
        } else if (removed != null && whole) {
            throw new Undecided();
        } else if (staysInPlace) {
            return;
        }
        if (added != null) {
            add(added);
        }
    }

    void removeIf(Predicate<byte[]> unwanted) {
        rows.removeIf(unwanted);
    }

    /** Whether rows that were never held are needed to fill it. */
    boolean isShortOf(int limit) {
        return !whole && rows.size() < limit;
    }

    byte[] toGroup() {
        long length = Group.FIRST_ROW;
        for (byte[] row : rows) {
            length += row.length;
        }
        if (length > Group.MOST_BYTES) {
            return Group.of(Group.TOO_LARGE);
        }
        ByteBuffer group = ByteBuffer.allocate((int) length).put(whole ? Group.WHOLE : Group.CUT);
        rows.forEach(group::put);
        return group.array();
    }

    /** A row that is not held failed the condition or lies past the cut, so only its new form can matter. */
    private void replace(long transactionId, Delta.Replacement replacement) {

        for (byte[] row : rows) {
            if (replacement.cells().of(row, 0).equals(replacement.identity())) {
                apply(new Delta(transactionId, row, replacement.added(), false));
                return;
            }
        }
        if (replacement.added() != null) {
            add(replacement.added());
        }
    }

    private void add(byte[] row) {
        int place = placeAfterEquals(row);
        if (!whole && place == rows.size()) {
            return; // Rows that were never held may come before it.
        }
        rows.add(place, row);
        if (rows.size() > capacity) {
            rows.remove(capacity);
            whole = false;
        }
    }

    private int indexOf(byte[] row) {
        int from = rows.size();
        try {
            from = placeAfterEquals(row);
        } catch (Undecided e) {
            // Without an order to search by, every row is a candidate.
        }
        for (int i = from - 1; i >= 0; i--) {
            if (Arrays.equals(rows.get(i), row)) {
                return i;
            }
        }
        return -1;
    }

    private int placeAfterEquals(byte[] row) {
        int low = 0;
        int high = rows.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (order.compare(rows.get(middle), row) <= 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
