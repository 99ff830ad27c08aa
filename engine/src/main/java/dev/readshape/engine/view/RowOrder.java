package dev.readshape.engine.view;

import dev.readshape.plan.Plan;
import dev.readshape.plan.value.CellOrder;
import dev.readshape.plan.value.Cells;
import dev.readshape.plan.value.Undecided;
import java.util.Arrays;
import java.util.List;

/** An order over rows that start with its cells, one for each term. */
public final class RowOrder {
    private final List<Plan.Order> terms;
    private final CellOrder[] cells;

    public RowOrder(List<Plan.Order> terms) {
        this.terms = terms;
        this.cells =
                terms.stream().map(term -> new CellOrder(term.value().type())).toArray(CellOrder[]::new);
    }

    List<Plan.Order> terms() {
        return terms;
    }

    /** Throws {@link Undecided} on reaching a term that differs and that only the database can order. */
    public int compare(byte[] a, byte[] b) {
        int sign = 0;
        for (int i = 0, aAt = 0, bAt = 0;
                sign == 0 && i < cells.length;
                i++, aAt = Cells.end(a, aAt), bAt = Cells.end(b, bAt)) {
            boolean aIsNull = Cells.isNull(a, aAt);
            boolean bIsNull = Cells.isNull(b, bAt);
            sign = aIsNull || bIsNull
                    ? terms.get(i).compareNulls(aIsNull, bIsNull)
                    : terms.get(i).compareValues(cells[i].compare(a, aAt, b, bAt));
        }
        return sign;
    }

    /** Whether two versions of a row certainly take the same place. */
    boolean isSamePlace(byte[] a, byte[] b) {
        return Arrays.equals(a, 0, Cells.skip(a, 0, cells.length), b, 0, Cells.skip(b, 0, cells.length));
    }
}
