package dev.readshape.sql;

import dev.readshape.plan.Expr;
import dev.readshape.plan.PlanVariables;
import dev.readshape.plan.QueryPlan;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Turns a plan that reads whole tables into one that follows equalities. It moves each condition down as far as it can go, so
 * that it becomes a scan's key, and orders the joins to that end.
 */
final class Optimizer {
    /** With so few rows to visit, no other way is looked for. */
    private static final double CHEAP = 20;

    private static final double ELEMENTS = 10;
    private static final double LEVELS = 10;
    private static final int MOST_BRANCHES = 8;

    /** Each alternative multiplies the work of planning. Past the first number none is tried, and at the second it ends. */
    private static final int STEPS_WITH_ALTERNATIVES = 20_000;

    private static final int MOST_STEPS = 200_000;

    final Compilation query;
    private int steps;

    Optimizer(Compilation query) {
        this.query = query;
    }

    /** Plans a query or a subquery, and those within it. */
    QueryPlan plan(QueryPlan plan) {
        return Rewriter.expressions(
                plan(plan, new Demand(PlanVariables.readBy(plan), List.of(), null))
                        .plan(),
                this::plan);
    }

    Expr plan(Expr expr) {
        return expr instanceof Expr.Subplan subplan
                ? new Expr.Subplan(plan(subplan.plan()), plan(subplan.result()), subplan.overNoRows())
                : Rewriter.parts(expr, this::plan);
    }

    Estimate plan(QueryPlan plan, Demand request) {
        return plan(plan, request, true);
    }

    boolean hasTime() {
        return steps < STEPS_WITH_ALTERNATIVES;
    }

    private Estimate plan(QueryPlan plan, Demand request, boolean mayBranch) {
        if (plan instanceof QueryPlan.Filter filter) {
            return plan(filter.input(), request.alsoWhere(Conditions.conjuncts(filter.condition())), mayBranch);
        }
        List<Expr> early = request.conditions().stream().filter(request::knows).toList();
        if (!early.isEmpty()) {
            Estimate rest = plan(plan, request.where(request.besides(early)), mayBranch);
            return rest.over(Estimate.oneRow().filtered(early).then(rest, false).plan());
        }
        Estimate best = step(plan, request);
        for (Expr condition : request.conditions()) {
            // A view can test a condition on constants as rows change.
            boolean varies = Conditions.hasSubplan(condition)
                    || PlanVariables.readBy(condition).intersects(request.known());
            if (varies && best.cost() > CHEAP && hasTime()) {
                Optional<Estimate> driven =
                        plan instanceof QueryPlan.Join ? Optional.empty() : byCandidates(plan, request, condition);
                best = driven.or(() -> mayBranch ? byBranches(plan, request, condition) : Optional.empty())
                        .map(best::orCheaper)
                        .orElse(best);
            }
        }
        return best;
    }

    /** Looks up each value that a condition allows. */
    private Optional<Estimate> byCandidates(QueryPlan plan, Demand request, Expr condition) {
        return new Candidates(this, PlanVariables.setBy(plan), request.known())
                .of(condition)
                .map(found -> {
                    Demand each = request.where(
                                    found.isExact() ? request.besides(List.of(condition)) : request.conditions())
                            .alsoWhere(List.of(found.test()));
                    return found.rows()
                            .then(
                                    step(
                                            plan,
                                            each.knowing(PlanVariables.readBy(
                                                    found.test().right()))),
                                    false);
                });
    }

    /** Finds the rows for each side of an {@code OR}, without those of the sides before it. */
    private Optional<Estimate> byBranches(QueryPlan plan, Demand request, Expr condition) {
        List<Expr> sides = Conditions.disjuncts(condition);
        if (sides.size() < 2 || sides.size() > MOST_BRANCHES) {
            return Optional.empty();
        }
        List<Expr> common = new ArrayList<>(request.besides(List.of(condition)));
        List<Estimate> branches = new ArrayList<>();
        for (Expr side : sides) {
            branches.add(plan(plan, request.where(List.copyOf(common)).alsoWhere(Conditions.conjuncts(side)), false));
            common.add(new Expr.Not(new Expr.Is(side, true)));
        }
        return Optional.of(Estimate.union(branches));
    }

    private Estimate step(QueryPlan plan, Demand request) {
        Unbound.unless(++steps < MOST_STEPS, "more joins than can be planned");
        if (plan instanceof QueryPlan.Scan scan) {
            return new ScanPlanner(query, scan, request).plan();
        }
        if (plan instanceof QueryPlan.Join join) {
            return new JoinPlanner(this, join, request).plan();
        }
        if (plan instanceof QueryPlan.Union union) {
            return Estimate.union(
                    union.inputs().stream().map(input -> plan(input, request)).toList());
        }
        if (plan instanceof QueryPlan.Assign assign) {
            return assign(assign, request);
        }
        if (plan instanceof QueryPlan.Sort sort) {
            return sort(sort, request);
        }
        if (plan instanceof QueryPlan.Distinct distinct) {
            return partitioned(distinct, distinct.values(), request.indirectly(List.of()));
        }
        if (plan instanceof QueryPlan.Window window) {
            return partitioned(window, window.partition(), request.inAnyOrder());
        }
        if (plan instanceof QueryPlan.Group group) {
            return partitioned(group, group.by(), request.inAnyOrder());
        }
        if (plan instanceof QueryPlan.AtMostOne single) {
            return partitioned(single, List.of(), request.inAnyOrder());
        }
        if (plan instanceof QueryPlan.Recurse recurse) {
            return recurse(recurse, new Demand(request.known(), List.of(), null))
                    .filtered(request.conditions());
        }
        return (plan instanceof QueryPlan.Unnest ? new Estimate(plan, ELEMENTS, ELEMENTS) : Estimate.oneRow())
                .filtered(request.conditions());
    }

    private Estimate assign(QueryPlan.Assign assign, Demand request) {
        UnaryOperator<Expr> inline = expr -> Compilation.requireSmall(Rewriter.substitute(expr, assign.values()));
        BitSet costly = new BitSet();
        assign.values()
                .forEach((variable, value) -> costly.set(
                        variable,
                        Conditions.hasSubplan(value)
                                || !value.find(Expr.Opaque.class).isEmpty()));
        List<Expr> above = request.conditions().stream()
                .filter(condition -> PlanVariables.readBy(condition).intersects(costly))
                .toList();
        Demand.First first = (above.isEmpty() ? request : request.indirectly(above)).first();
        Estimate below = plan(
                assign.input(),
                new Demand(
                        request.known(),
                        request.besides(above).stream().map(inline).toList(),
                        first == null
                                ? null
                                : new Demand.First(
                                        first.sort(),
                                        Rewriter.order(first.order(), inline),
                                        first.rows(),
                                        first.isDirect(),
                                        first.equal())));
        return below.over(new QueryPlan.Assign(below.plan(), assign.values())).filtered(above);
    }

    private Estimate sort(QueryPlan.Sort sort, Demand request) {
        if (sort.limit().equals(query.nothing) && sort.offset().equals(query.nothing)) {
            Estimate below = plan(sort.input(), request.inAnyOrder());
            return below.over(Rewriter.withInput(sort, below.plan()));
        }
        long kept = constant(sort.limit()) < 0
                        || (constant(sort.offset()) < 0 && !sort.offset().equals(query.nothing))
                ? 0
                : constant(sort.limit()) + Math.max(0, constant(sort.offset()));
        boolean hasLimit = !(sort.limit() instanceof Expr.Literal literal
                && literal.value().isNull());
        Estimate below = plan(
                sort.input(),
                new Demand(
                        request.known(),
                        List.of(),
                        hasLimit ? new Demand.First(sort.id(), sort.order(), (int) kept, true, List.of()) : null));
        return new Estimate(
                        Rewriter.withInput(sort, below.plan()),
                        kept == 0 ? below.rows() : Math.min((double) kept, below.rows()),
                        below.cost())
                .filtered(request.conditions());
    }

    /** Negative for any but a small constant. */
    private static long constant(Expr count) {
        return count instanceof Expr.Literal literal
                        && literal.value().isInteger()
                        && literal.value().asLong() < Integer.MAX_VALUE / 2
                ? literal.value().asLong()
                : -1;
    }

    /** A step that treats each list of some values by itself. An equality on one of those may pass below it. */
    private Estimate partitioned(QueryPlan.Stage stage, List<Expr> values, Demand request) {
        List<Expr> passing = request.conditions().stream()
                .filter(condition -> Conditions.equalities(condition)
                        .anyMatch(equality -> values.contains(equality.side())
                                && request.knows(equality.other())
                                && equality.joinsByKey()))
                .toList();
        Estimate below = plan(stage.input(), request.where(passing));
        double rows = stage instanceof QueryPlan.Window || passing.size() < values.size() ? below.rows() : 1;
        return new Estimate(Rewriter.withInput(stage, below.plan()), rows, below.cost())
                .filtered(request.besides(passing));
    }

    private Estimate recurse(QueryPlan.Recurse recurse, Demand request) {
        BitSet previous = new BitSet();
        recurse.previous().forEach(previous::set);
        Estimate start = plan(recurse.start(), request);
        Estimate step = plan(recurse.step(), request.knowing(previous));
        double rows = Math.max(1, start.rows()) * LEVELS;
        return new Estimate(
                new QueryPlan.Recurse(
                        start.plan(), step.plan(), recurse.columns(), recurse.previous(), recurse.distinct()),
                rows,
                start.cost() + rows * step.cost());
    }
}
