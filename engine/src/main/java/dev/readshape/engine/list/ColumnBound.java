package dev.readshape.engine.list;

import dev.readshape.plan.Expr;
import dev.readshape.plan.Expr.Comparison.Operator;
import dev.readshape.plan.value.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A test that compares one column with some values: it passes where the comparison with any of them does. */
record ColumnBound(int column, Operator operator, boolean negated, List<Value> values) {
    /** Null for any other condition. */
    static @Nullable ColumnBound of(Expr condition) {
        boolean negated = condition instanceof Expr.Not;
        Expr test = negated ? condition.children().get(0) : condition;
        if (test instanceof Expr.In in) {
            return new ColumnBound(ListQuery.index(in.operand()), Operator.EQUAL, negated, in.values());
        }
        if (test instanceof Expr.Comparison comparison && comparison.right() instanceof Expr.Literal literal) {
            return new ColumnBound(
                    ListQuery.index(comparison.left()), comparison.operator(), negated, List.of(literal.value()));
        }
        return test instanceof Expr.Is is && is.truth() == null && !negated
                ? new ColumnBound(ListQuery.index(is.operand()), Operator.EQUAL, false, List.of())
                : null;
    }

    /** With one value, the result for a row whose own less that one has this sign. */
    boolean accepts(int sign) {
        return negated != operator.accepts(sign);
    }
}
