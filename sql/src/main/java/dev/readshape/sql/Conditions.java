package dev.readshape.sql;

import dev.readshape.plan.Expr;
import dev.readshape.plan.QueryPlan;
import dev.readshape.plan.Semantics;
import dev.readshape.plan.value.KeyForm;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Builds conditions, and takes them apart. */
final class Conditions {
    /** An equality, seen from one of its sides. */
    record Equality(Expr.Comparison test, Expr side, Expr other) {
        /** Whether the two are equal exactly when they make the same key. */
        boolean joinsByKey() {
            KeyForm form = side.type().rules().joinForm(side.type(), other.type());
            return form != KeyForm.VERBATIM && form == KeyForm.of(test.order().type());
        }
    }

    private Conditions() {}

    static Expr all(List<Expr> conditions) {
        return conditions.size() == 1 ? conditions.get(0) : new Expr.Junction(true, conditions);
    }

    static Expr any(List<Expr> conditions) {
        return conditions.size() == 1 ? conditions.get(0) : new Expr.Junction(false, conditions);
    }

    static Expr isNull(Expr value) {
        return new Expr.Is(value, null);
    }

    static Expr exists(QueryPlan plan, Semantics semantics) {
        return new Expr.Subplan(plan, semantics.truth(true), ((Expr.Literal) semantics.truth(false)).value());
    }

    /** The plan of which a condition asks whether it has a row. */
    static Optional<QueryPlan> existing(Expr condition) {
        return condition instanceof Expr.Subplan subplan
                        && subplan.result() instanceof Expr.Literal
                        && !subplan.overNoRows().isNull()
                ? Optional.of(subplan.plan())
                : Optional.empty();
    }

    /** The conditions that cost least come first. */
    static QueryPlan filter(QueryPlan input, List<Expr> conditions) {
        return conditions.isEmpty()
                ? input
                : new QueryPlan.Filter(
                        input,
                        all(conditions.stream()
                                .sorted(Comparator.comparing(Conditions::hasSubplan))
                                .toList()));
    }

    static boolean hasSubplan(Expr expr) {
        return !expr.find(Expr.Subplan.class).isEmpty();
    }

    /** Conditions that are all true exactly when this one is. They need not be NULL when it is. */
    static List<Expr> conjuncts(Expr condition) {
        return parts(whenTrue(condition), true);
    }

    /** The same for conditions of which any is true. */
    static List<Expr> disjuncts(Expr condition) {
        return parts(whenTrue(condition), false);
    }

    /** Both ways of seeing a condition that is an equality; otherwise none. */
    static Stream<Equality> equalities(Expr condition) {
        return condition instanceof Expr.Comparison test && test.operator() == Expr.Comparison.Operator.EQUAL
                ? Stream.of(
                        new Equality(test, test.left(), test.right()), new Equality(test, test.right(), test.left()))
                : Stream.empty();
    }

    private static List<Expr> parts(Expr condition, boolean all) {
        return condition instanceof Expr.Junction junction && junction.all() == all
                ? junction.children().stream()
                        .flatMap(part -> parts(part, all).stream())
                        .toList()
                : List.of(condition);
    }

    /** Leaves out what only tells NULL from false. */
    private static Expr whenTrue(Expr condition) {
        if (condition instanceof Expr.Is is && Boolean.TRUE.equals(is.truth())) {
            return whenTrue(is.operand());
        }
        if (!(condition instanceof Expr.Junction junction)) {
            return condition;
        }
        List<Expr> parts =
                junction.children().stream().map(Conditions::whenTrue).toList();
        return junction.all()
                ? all(parts)
                : any(parts.stream().filter(part -> !isNeverTrue(part)).toList());
    }

    private static boolean isNeverTrue(Expr condition) {
        return parts(condition, true).stream()
                .anyMatch(part ->
                        part instanceof Expr.Literal literal && literal.value().isNull());
    }
}
