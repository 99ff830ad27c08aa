package dev.readshape.sql;

import dev.readshape.plan.Expr;
import dev.readshape.plan.Plan;
import dev.readshape.plan.PlanVariables;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a part of a plan is asked for.
 *
 * @param known the variables that have been set before it runs
 * @param conditions what its rows must all meet
 * @param first null unless only the first rows in some order are wanted
 */
record Demand(BitSet known, List<Expr> conditions, @Nullable First first) {
    /**
     * The rows that a sort keeps.
     *
     * @param rows 0 where their number is not known beforehand
     * @param isDirect whether each row that the part gives reaches the sort
     * @param equal what holds for each row that does, so that one value can stand for another in the order
     */
    record First(int sort, List<Plan.Order> order, int rows, boolean isDirect, List<Conditions.Equality> equal) {}

    Demand where(List<Expr> others) {
        return new Demand(known, others, first);
    }

    Demand alsoWhere(List<Expr> more) {
        return where(Stream.concat(conditions.stream(), more.stream()).toList());
    }

    /** The conditions other than these. */
    List<Expr> besides(Collection<Expr> some) {
        return conditions.stream()
                .filter(condition -> !some.contains(condition))
                .toList();
    }

    Demand knowing(BitSet more) {
        return new Demand(PlanVariables.union(known, more), conditions, first);
    }

    Demand inAnyOrder() {
        return new Demand(known, conditions, null);
    }

    /** The same below a step that may drop rows, among them those that fail these conditions. */
    Demand indirectly(List<Expr> above) {
        return first == null
                ? this
                : new Demand(
                        known,
                        conditions,
                        new First(
                                first.sort(),
                                first.order(),
                                first.rows(),
                                false,
                                Stream.concat(
                                                first.equal().stream(),
                                                above.stream().flatMap(Conditions::equalities))
                                        .toList()));
    }

    boolean knows(Expr expr) {
        return PlanVariables.areAmong(PlanVariables.readBy(expr), known);
    }
}
