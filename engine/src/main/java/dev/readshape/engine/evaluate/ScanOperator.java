package dev.readshape.engine.evaluate;

import static java.util.Objects.requireNonNull;

import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.RowsView;
import dev.readshape.plan.Expr;
import dev.readshape.plan.value.Cells;
import dev.readshape.plan.value.Value;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Gives the rows of one group. */
final class ScanOperator implements Operator {
    /** A view, and the variable that each of its cells sets. */
    static final class Reader {
        final RowsView view;
        final Memo<byte[]> group;

        /** Negative for a cell that is passed over. It ends at the last that is not. */
        private final int[] variables;

        Reader(RowsView view, Map<Integer, Expr> cells, Memo<byte[]> group) {
            this.view = view;
            this.group = group;
            Map<Integer, Integer> byCell = new HashMap<>();
            cells.forEach((variable, cell) -> byCell.put(view.hold(cell), variable));
            variables = IntStream.rangeClosed(0, Collections.max(byCell.keySet()))
                    .map(cell -> byCell.getOrDefault(cell, -1))
                    .toArray();
        }

        /** Sets the variables from the row at an offset, and returns where it ends. */
        int read(byte[] rows, int row, Value[] values) {
            int at = row;
            for (int variable : variables) {
                if (variable >= 0) {
                    values[variable] = new Value(rows, at);
                }
                at = Cells.end(rows, at);
            }
            return Cells.skip(rows, at, view.width() - variables.length);
        }
    }

    /**
     * How the rows are ordered.
     *
     * @param sort the slot of the {@link FirstRows} that they lead to
     * @param deep the longer head, which is fetched only for the groups that need it
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Order(int[] variables, int sort, @Nullable Reader deep) {}

    private final Lookup lookup;
    private final Reader reader;
    private final @Nullable Order order;
    private final boolean isWholeTable;

    /** How many rows a whole table had when it was last read. Copying it is too much work to begin and then give up. */
    private volatile int lastRows;

    ScanOperator(Lookup lookup, Reader reader, @Nullable Order order) {
        this.lookup = lookup;
        this.reader = reader;
        this.order = order;
        isWholeTable = order == null && lookup.values().isEmpty();
    }

    @Override
    public boolean run(Evaluation frame, Next next) {
        if (order != null) {
            return inOrder(frame, next, order);
        }
        if (isWholeTable && frame.visits == 0) {
            frame.expect(lastRows);
        }
        byte[] rows = open(frame, reader);
        int count = 0;
        for (int at = Group.FIRST_ROW; at < rows.length; count++) {
            frame.visit(1);
            at = reader.read(rows, at, frame.values);
            if (!next.take()) {
                return false;
            }
        }
        if (isWholeTable) {
            lastRows = Math.min(count, RowsView.MOST_TABLE_ROWS);
        }
        return true;
    }

    private boolean inOrder(Evaluation frame, Next next, Order order) {
        FirstRows first = (FirstRows) requireNonNull(frame.states[order.sort()]);
        Reader from = reader;
        byte[] rows = open(frame, from);
        if (frame.isDeep && rows[0] == Group.CUT && order.deep() != null) {
            from = order.deep();
            rows = open(frame, from);
        }
        Value[] place = {};
        for (int at = Group.FIRST_ROW; at < rows.length; ) {
            frame.visit(1);
            at = from.read(rows, at, frame.values);
            place = frame.save(order.variables());
            if (first.excludes(place)) {
                return true;
            }
            if (!next.take()) {
                return false;
            }
        }
        if (rows[0] == Group.CUT) {
            first.noteCut(place);
        }
        return true;
    }

    private byte[] open(Evaluation frame, Reader from) {
        return from.group.get(frame, same -> lookup.open(same, from.view));
    }
}
