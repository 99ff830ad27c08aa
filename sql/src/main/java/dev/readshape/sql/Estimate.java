package dev.readshape.sql;

import dev.readshape.plan.Expr;
import dev.readshape.plan.QueryPlan;
import java.util.List;

/** A plan, with a guess at how many rows one run of it gives, and at how many it visits. The guesses go by keys and indexes alone. */
record Estimate(QueryPlan plan, double rows, double cost) {
    private static final double SHARE_PASSING = 0.5;

    Estimate over(QueryPlan other) {
        return new Estimate(other, rows, cost);
    }

    Estimate filtered(List<Expr> conditions) {
        return new Estimate(
                Conditions.filter(plan, conditions), conditions.isEmpty() ? rows : rows * SHARE_PASSING, cost);
    }

    /** Runs another for each row. */
    Estimate then(Estimate next, boolean outer) {
        QueryPlan joined =
                plan instanceof QueryPlan.OneRow && !outer ? next.plan : new QueryPlan.Join(plan, next.plan, outer);
        return new Estimate(
                joined, rows * (outer ? Math.max(1, next.rows) : next.rows), cost + Math.max(1, rows) * next.cost);
    }

    Estimate orCheaper(Estimate other) {
        return other.cost < cost ? other : this;
    }

    static Estimate oneRow() {
        return new Estimate(new QueryPlan.OneRow(), 1, 0);
    }

    static Estimate union(List<Estimate> branches) {
        return new Estimate(
                new QueryPlan.Union(branches.stream().map(Estimate::plan).toList()),
                branches.stream().mapToDouble(Estimate::rows).sum(),
                branches.stream().mapToDouble(Estimate::cost).sum());
    }
}
