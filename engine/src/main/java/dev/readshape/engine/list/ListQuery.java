package dev.readshape.engine.list;

import dev.readshape.model.query.Columns;
import dev.readshape.plan.Expr;
import dev.readshape.plan.Plan;
import dev.readshape.plan.value.JsonEncoder;
import dev.readshape.plan.value.RowEncoder;
import java.util.BitSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A list query's plan, taken apart for running over columns.
 *
 * @param grouping null where the rows are not grouped
 * @param inListOrder whether the order is the list's own, which a partition can remember
 * @param usedColumns must not be changed
 */
record ListQuery(
        Plan.Project plan,
        Plan.TopN page,
        Plan.@Nullable Aggregate grouping,
        Expr filter,
        boolean inListOrder,
        BitSet usedColumns,
        RowEncoder encoder) {
    private static final int PATTERN_CHARS_PER_COMPARISON = 16;

    static ListQuery of(Plan.Project plan, Columns columns) {
        Plan.TopN page = (Plan.TopN) plan.input();
        Plan.Aggregate grouping = page.input() instanceof Plan.Aggregate aggregate ? aggregate : null;
        Expr filter = ((Plan.Filter) (grouping == null ? page.input() : grouping.input())).condition();
        Stream<Expr> read = grouping == null
                ? Stream.concat(
                        plan.outputs().stream().map(Plan.Output::value),
                        page.order().stream().map(Plan.Order::value))
                : Stream.concat(
                        grouping.groupBy().stream(),
                        grouping.calls().stream().flatMap(call -> Stream.ofNullable(call.argument())));
        BitSet used = new BitSet();
        Stream.concat(read, Stream.of(filter))
                .flatMap(expr -> expr.find(Expr.Input.class).stream())
                .forEach(input -> used.set(input.index()));
        return new ListQuery(
                plan,
                page,
                grouping,
                filter,
                grouping == null && page.order().equals(columns.ownOrder()),
                used,
                new JsonEncoder(plan.names(), true, false));
    }

    /** The index of an expression that is a plain column. */
    static int index(Expr column) {
        return ((Expr.Input) column).index();
    }

    /** How many rows, from the first, it takes to reach the page's end. */
    long wantedRows() {
        return (long) page.offset() + page.limit();
    }

    /** How many comparisons it takes at most to test a row. */
    static int weight(Expr condition) {
        if (condition instanceof Expr.In in) {
            return Integer.SIZE
                    - Integer.numberOfLeadingZeros(Math.max(1, in.values().size()));
        }
        if (condition instanceof Expr.Like like) {
            return 1 + like.pattern().length() / PATTERN_CHARS_PER_COMPARISON;
        }
        if (condition instanceof Expr.Junction || condition instanceof Expr.Not) {
            int sum = 0;
            for (Expr part : condition.children()) {
                sum += weight(part);
            }
            return sum;
        }
        return 1;
    }
}
