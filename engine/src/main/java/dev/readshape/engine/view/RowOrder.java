package dev.readshape.engine.view;

import static java.util.stream.Collectors.joining;

import dev.readshape.engine.value.CellOrder;
import dev.readshape.engine.value.Cells;
import dev.readshape.model.SortKey;
import java.util.Arrays;
import java.util.List;

/** An order over rows that start with its cells, one for each term. */
public final class RowOrder {
    private final List<SortKey> terms;
    private final CellOrder[] cells;

    RowOrder(List<SortKey> terms) {
        this.terms = terms;
        this.cells =
                terms.stream().map(term -> new CellOrder(term.column().type())).toArray(CellOrder[]::new);
    }

    /** The terms for an {@code ORDER BY}. */
    public static String sql(String alias, List<SortKey> terms) {
        return terms.stream()
                .map(term -> alias + "." + term.column().sql()
                        + (term.descending() ? " DESC" : "")
                        + (!term.column().nullable() ? "" : term.nullsFirst() ? " NULLS FIRST" : " NULLS LAST"))
                .collect(joining(", "));
    }

    List<SortKey> terms() {
        return terms;
    }

    /** Throws {@link Undecided} on reaching a term that differs and that only the database can order. */
    int compare(byte[] a, byte[] b) {
        for (int i = 0, aAt = 0, bAt = 0; i < cells.length; i++, aAt = Cells.end(a, aAt), bAt = Cells.end(b, bAt)) {
            SortKey term = terms.get(i);
            boolean aIsNull = Cells.isNull(a, aAt);
            boolean bIsNull = Cells.isNull(b, bAt);
            if (aIsNull != bIsNull) {
                return aIsNull == term.nullsFirst() ? -1 : 1;
            }
            int sign = aIsNull ? 0 : cells[i].compare(a, aAt, b, bAt);
            if (sign != 0) {
                return term.descending() ? -sign : sign;
            }
        }
        return 0;
    }

    /** Whether two versions of a row certainly take the same place. */
    boolean isSamePlace(byte[] a, byte[] b) {
        return Arrays.equals(a, 0, Cells.skip(a, 0, cells.length), b, 0, Cells.skip(b, 0, cells.length));
    }
}
