package dev.readshape.engine.list;

import dev.readshape.engine.view.KeepWindow;
import dev.readshape.model.query.Columns;
import dev.readshape.plan.Expr;
import dev.readshape.plan.value.TypeRules;
import dev.readshape.plan.value.Value;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Tells whether a filter lets through only rows that {@code keep} covers. */
record KeptBound(KeepWindow window, Columns columns) {
    /**
     * Where times can be written in several ways, a bound in one is below every time in the next, however old. So unless it
     * is in the last {@linkplain TypeRules#timeNotation notation}, it takes an upper bound to keep those out.
     */
    boolean confines(Expr filter) {
        return IntStream.rangeClosed(0, TypeRules.LAST_NOTATION)
                .anyMatch(notation -> implies(
                                filter,
                                -1,
                                time -> notation(time) >= notation
                                        && window.retention().coversAllFrom(time))
                        && (notation == TypeRules.LAST_NOTATION
                                || implies(filter, 1, time -> notation(time) <= notation)));
    }

    /** Whether each row that passes must pass a test that shuts out the times on one side of some good ones. */
    private boolean implies(Expr filter, int side, Predicate<Value> good) {
        if (filter instanceof Expr.Junction junction) {
            Predicate<Expr> part = each -> implies(each, side, good);
            return junction.all()
                    ? junction.children().stream().anyMatch(part)
                    : junction.children().stream().allMatch(part);
        }
        ColumnBound bound = ColumnBound.of(filter);
        return bound != null
                && columns.rows().outputs().get(bound.column()).value().equals(new Expr.ColumnRef(window.time()))
                && !bound.accepts(side)
                && bound.values().stream().allMatch(good);
    }

    private int notation(Value time) {
        return window.time().type().rules().timeNotation(time);
    }
}
