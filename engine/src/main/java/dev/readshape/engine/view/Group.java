package dev.readshape.engine.view;

import dev.readshape.plan.value.Cells;
import dev.readshape.plan.value.Row;
import java.util.ArrayList;
import java.util.List;

/**
 * What a view holds for one key: a state byte, then rows of the view's width.
 *
 * <pre>
 * | state | row | row | ...
 * </pre>
 */
public final class Group {
    /** The rows are all that there are. */
    public static final byte WHOLE = 0;
    /** The rows are the first ones, and more may follow. */
    public static final byte CUT = 1;
    /** The rows have changed in a way that only the source can work out. */
    public static final byte STALE = 2;
    /** Stale, but left until a reader asks: the source failed to compute the rows, or they are very many. */
    public static final byte DEFERRED = 3;
    /** The rows take more than {@link #MOST_BYTES}. */
    public static final byte TOO_LARGE = 4;

    public static final int FIRST_ROW = 1;
    public static final int MOST_BYTES = Cells.MOST_BYTES;

    private Group() {}

    public static byte[] of(byte state) {
        return new byte[] {state};
    }

    public static boolean hasRows(byte state) {
        return state == WHOLE || state == CUT;
    }

    /** Whether it is known that there are no rows. */
    public static boolean isEmpty(byte[] group) {
        return group.length == FIRST_ROW && group[0] == WHOLE;
    }

    public static List<Row> rows(byte[] group, int width) {
        List<Row> rows = new ArrayList<>();
        for (int at = FIRST_ROW;
                at < group.length;
                at = rows.get(rows.size() - 1).end()) {
            rows.add(new Row(group, at, width));
        }
        return rows;
    }
}
