package dev.readshape.sql;

import dev.readshape.plan.Expr;
import dev.readshape.plan.PlanVariables;
import dev.readshape.plan.QueryPlan;
import dev.readshape.plan.value.KeyForm;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the values that a condition allows for some expression, so that rows can be looked up by each: the items of an {@code IN} or an array, or a subquery's rows. */
final class Candidates {
    /**
     * The values.
     *
     * @param rows one for each
     * @param test that the expression, on its left, equals the variable that those rows set
     * @param isExact whether each row that passes the test meets the condition
     */
    record Found(Estimate rows, Expr.Comparison test, boolean isExact) {}

    /** The values for one side of an {@code OR}: the other side of the equality, for each row of the plan. */
    private record Branch(Conditions.Equality equality, QueryPlan plan, boolean isExact) {}

    private final Optimizer planner;
    private final BitSet own;
    private final BitSet known;

    /** The expression must be over these variables, and its values may depend on those that are known. */
    Candidates(Optimizer planner, BitSet own, BitSet known) {
        this.planner = planner;
        this.own = own;
        this.known = known;
    }

    Optional<Found> of(Expr condition) {
        List<Expr> sides = Conditions.disjuncts(condition);
        if (condition instanceof Expr.Comparison || sides.isEmpty()) {
            return Optional.empty();
        }
        List<List<Branch>> options = sides.stream().map(this::branches).toList();
        for (Branch first : options.get(0)) {
            List<Branch> branches = options.stream()
                    .flatMap(each -> each.stream()
                            .filter(branch -> branch.equality()
                                    .side()
                                    .equals(first.equality().side()))
                            .limit(1))
                    .toList();
            if (branches.size() == sides.size()) {
                return Optional.of(found(branches));
            }
        }
        return Optional.empty();
    }

    private Found found(List<Branch> branches) {
        Conditions.Equality first = branches.get(0).equality();
        Expr.Input value = planner.query.newVariable(first.other().type());
        // They are gathered before any is looked up, since a condition that stays may run the same subquery meanwhile.
        QueryPlan values = new QueryPlan.Group(
                new QueryPlan.Union(branches.stream()
                        .<QueryPlan>map(branch -> new QueryPlan.Assign(
                                branch.plan(),
                                Map.of(value.index(), branch.equality().other())))
                        .toList()),
                List.of(value),
                List.of());
        return new Found(
                planner.plan(values, new Demand(known, List.of(), null)),
                new Expr.Comparison(
                        Expr.Comparison.Operator.EQUAL,
                        first.side(),
                        value,
                        first.test().order()),
                branches.stream().allMatch(Branch::isExact));
    }

    private List<Branch> branches(Expr side) {
        List<Expr> parts = Conditions.conjuncts(side);
        return parts.stream()
                .flatMap(part -> Conditions.existing(part)
                        .map(plan -> within(plan, List.of()))
                        .orElseGet(() -> within(new QueryPlan.OneRow(), List.of(part))))
                .map(branch -> new Branch(branch.equality(), branch.plan(), branch.isExact() && parts.size() == 1))
                .toList();
    }

    /** The equalities among the conditions on a plan's rows. Any other condition that reads what is not yet known is left out. */
    private Stream<Branch> within(QueryPlan plan, List<Expr> conditions) {
        if (plan instanceof QueryPlan.Filter filter) {
            return within(
                    filter.input(),
                    Stream.concat(conditions.stream(), Conditions.conjuncts(filter.condition()).stream())
                            .toList());
        }
        BitSet there = PlanVariables.union(known, PlanVariables.setBy(plan));
        List<Expr> kept = conditions.stream()
                .filter(condition -> PlanVariables.areAmong(PlanVariables.readBy(condition), there))
                .toList();
        return conditions.stream()
                .flatMap(Conditions::equalities)
                .filter(equality -> PlanVariables.areAmong(PlanVariables.readBy(plan), known)
                        && isOwn(equality.side())
                        && PlanVariables.areAmong(PlanVariables.readBy(equality.other()), there)
                        && equality.joinsByKey()
                        && KeyForm.of(equality.other().type())
                                == KeyForm.of(equality.side().type()))
                .map(equality ->
                        new Branch(equality, Conditions.filter(plan, kept), kept.size() == conditions.size() - 1));
    }

    private boolean isOwn(Expr side) {
        BitSet read = PlanVariables.readBy(side);
        return !read.isEmpty() && PlanVariables.areAmong(read, own);
    }
}
