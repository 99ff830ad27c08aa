package dev.readshape.plan.source;

import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Row;
import java.util.function.Consumer;

/** The row that a query has reached, until it moves on. */
@FunctionalInterface
public interface CurrentRow {
    /** Appends the cells from one column up to another. */
    void copy(int fromColumn, int toColumn, Buffer out);

    /** Gives each row, with all of its cells, to a taker that may keep it. */
    static Consumer<CurrentRow> whole(int width, Consumer<Row> taker) {
        Buffer cells = new Buffer();
        return current -> {
            current.copy(0, width, cells.clear());
            taker.accept(new Row(cells.toArray(), 0, width));
        };
    }
}
