package dev.readshape.engine.evaluate;

import dev.readshape.plan.QueryPlan;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import java.util.ArrayList;
import java.util.List;

/** Runs a {@link QueryPlan.Sort}. */
final class SortOperator extends BlockingOperator {
    private final QueryPlan.Sort sort;
    private final Operator input;
    private final ValueOrder order;
    private final int slot;

    /** Its input's scans find its {@link FirstRows} in the slot. */
    SortOperator(QueryPlan.Sort sort, Operator input, int slot, int[] variables, Memo<List<Value[]>> rows) {
        super(variables, rows);
        this.sort = sort;
        this.input = input;
        this.slot = slot;
        order = new ValueOrder(sort.order());
    }

    @Override
    List<Value[]> gather(Evaluation frame) {
        long offset = count(sort.offset().evaluate(frame), 0);
        long limit = count(sort.limit().evaluate(frame), Integer.MAX_VALUE);
        if (limit == 0) {
            return List.of();
        }
        FirstRows first = new FirstRows(order, offset + limit);
        frame.states[slot] = first;
        input.run(frame, () -> first.add(frame, variables));
        List<FirstRows.Entry> entries = first.finish(frame);
        List<Value[]> rows = new ArrayList<>(entries.size());
        for (long i = offset; i < entries.size(); i++) {
            rows.add(entries.get((int) i).row());
        }
        return rows;
    }

    private static long count(Value given, long otherwise) {
        Undecided.unless(given.isNull() || (given.isInteger() && given.asLong() >= 0));
        return given.isNull() ? otherwise : Math.min(Integer.MAX_VALUE, given.asLong());
    }
}
