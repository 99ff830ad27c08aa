package dev.readshape.sql;

import dev.readshape.plan.Expr;
import dev.readshape.plan.PlanVariables;
import dev.readshape.plan.QueryPlan;
import dev.readshape.plan.SqlFunction;
import java.util.List;

/** Encloses each use of the source's clock in an expression that memory can settle without knowing the exact time. */
final class PresentTime {
    static final String CONSTRUCT = "the present time, other than to compare it or to take its date";

    private PresentTime() {}

    /** Makes {@link Expr.Timed} the innermost steps and comparisons that the time leads to. */
    static Expr enclose(Expr expr) {
        Expr inner = Rewriter.parts(expr, PresentTime::enclose);
        boolean isStep = inner instanceof Expr.Comparison
                || (inner instanceof Expr.Apply call && call.function().is(SqlFunction.Trait.STEPWISE));
        return isStep && isMonotonic(inner) ? new Expr.Timed(inner) : inner;
    }

    /** Whether it reads the time outside any {@link Expr.Timed}. */
    static boolean isExposed(Expr expr) {
        if (expr instanceof Expr.Subplan subplan) {
            return isExposed(subplan.result()) || isExposed(subplan.plan());
        }
        return expr instanceof Expr.Now
                || (!(expr instanceof Expr.Timed) && expr.children().stream().anyMatch(PresentTime::isExposed));
    }

    static boolean isExposed(QueryPlan plan) {
        return PlanVariables.steps(plan)
                .flatMap(step -> step.expressions().stream())
                .anyMatch(PresentTime::isExposed);
    }

    private static boolean isMonotonic(Expr expr) {
        boolean keepsDirection = expr instanceof Expr.Coalesce
                || (expr instanceof Expr.Comparison test && !test.operator().isEquality())
                || (expr instanceof Expr.Apply call
                        && (call.function().is(SqlFunction.Trait.MONOTONIC)
                                || call.function().is(SqlFunction.Trait.STEPWISE)));
        List<Expr> moving =
                expr.children().stream().filter(PresentTime::isExposed).toList();
        return expr instanceof Expr.Now || (keepsDirection && moving.size() == 1 && isMonotonic(moving.get(0)));
    }
}
