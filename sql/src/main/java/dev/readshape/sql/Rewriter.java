package dev.readshape.sql;

import dev.readshape.plan.Aggregator;
import dev.readshape.plan.Expr;
import dev.readshape.plan.Plan;
import dev.readshape.plan.QueryPlan;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** Makes an expression or a plan from another. */
final class Rewriter {
    private Rewriter() {}

    /** Puts each value in the place of its variable, in subplans too. */
    static Expr substitute(Expr expr, Map<Integer, Expr> values) {
        return expr instanceof Expr.Input input
                ? values.getOrDefault(input.index(), expr)
                : parts(expr, part -> substitute(part, values));
    }

    /** Replaces each operand, and in a subplan each expression. */
    static Expr parts(Expr expr, UnaryOperator<Expr> change) {
        if (expr instanceof Expr.Subplan subplan) {
            return new Expr.Subplan(
                    expressions(subplan.plan(), change), change.apply(subplan.result()), subplan.overNoRows());
        }
        List<Expr> parts = expr.children().stream().map(change).toList();
        if (parts.isEmpty()) {
            return expr;
        }
        if (expr instanceof Expr.Apply call) {
            return new Expr.Apply(call.function(), parts);
        }
        if (expr instanceof Expr.Comparison test) {
            return new Expr.Comparison(test.operator(), parts.get(0), parts.get(1), test.order());
        }
        if (expr instanceof Expr.Is is) {
            return new Expr.Is(parts.get(0), is.truth());
        }
        if (expr instanceof Expr.In in) {
            return new Expr.In(parts.get(0), in.values(), in.order());
        }
        if (expr instanceof Expr.Like like) {
            return new Expr.Like(parts.get(0), like.pattern());
        }
        if (expr instanceof Expr.Not) {
            return new Expr.Not(parts.get(0));
        }
        if (expr instanceof Expr.Invariant) {
            return new Expr.Invariant(parts.get(0));
        }
        if (expr instanceof Expr.Timed) {
            return new Expr.Timed(parts.get(0));
        }
        if (expr instanceof Expr.Junction junction) {
            return new Expr.Junction(junction.all(), parts);
        }
        if (expr instanceof Expr.Arithmetic arithmetic) {
            return new Expr.Arithmetic(arithmetic.operator(), parts.get(0), parts.get(1), expr.type());
        }
        if (expr instanceof Expr.Coalesce) {
            return new Expr.Coalesce(parts, expr.type());
        }
        if (expr instanceof Expr.Opaque opaque) {
            return new Expr.Opaque(opaque.construct(), parts);
        }
        if (expr instanceof Expr.Fragment sql) {
            return new Expr.Fragment(sql.text(), sql.uses(), parts, sql.type(), sql.equivalent());
        }
        int branches = ((Expr.Case) expr).conditions().size();
        return new Expr.Case(parts.subList(0, branches), parts.subList(branches, parts.size()), expr.type());
    }

    /** Replaces each expression of each step. */
    static QueryPlan expressions(QueryPlan plan, UnaryOperator<Expr> change) {
        return step(
                plan,
                plan.inputs().stream().map(input -> expressions(input, change)).toList(),
                change);
    }

    static QueryPlan withInput(QueryPlan.Stage stage, QueryPlan input) {
        return step(stage, List.of(input), UnaryOperator.identity());
    }

    static List<Plan.Order> order(List<Plan.Order> order, UnaryOperator<Expr> change) {
        return order.stream()
                .map(term -> new Plan.Order(change.apply(term.value()), term.descending(), term.nullsFirst()))
                .toList();
    }

    private static QueryPlan step(QueryPlan plan, List<QueryPlan> inputs, UnaryOperator<Expr> change) {
        UnaryOperator<List<Expr>> each = exprs -> exprs.stream().map(change).toList();
        if (plan instanceof QueryPlan.Scan scan) {
            return new QueryPlan.Scan(
                    scan.table(), scan.cells(), scan.key(), each.apply(scan.values()), scan.where(), scan.head());
        }
        if (plan instanceof QueryPlan.Unnest unnest) {
            return new QueryPlan.Unnest(
                    change.apply(unnest.source()), unnest.split(), unnest.element(), unnest.place());
        }
        if (plan instanceof QueryPlan.OneRow) {
            return plan;
        }
        if (plan instanceof QueryPlan.Union) {
            return new QueryPlan.Union(inputs);
        }
        QueryPlan input = inputs.get(0);
        if (plan instanceof QueryPlan.Join join) {
            return new QueryPlan.Join(input, inputs.get(1), join.outer());
        }
        if (plan instanceof QueryPlan.Recurse recurse) {
            return new QueryPlan.Recurse(
                    input, inputs.get(1), recurse.columns(), recurse.previous(), recurse.distinct());
        }
        if (plan instanceof QueryPlan.Filter filter) {
            return new QueryPlan.Filter(input, change.apply(filter.condition()));
        }
        if (plan instanceof QueryPlan.Assign assign) {
            Map<Integer, Expr> values = new TreeMap<>(assign.values());
            values.replaceAll((variable, value) -> change.apply(value));
            return new QueryPlan.Assign(input, values);
        }
        if (plan instanceof QueryPlan.Distinct distinct) {
            return new QueryPlan.Distinct(input, each.apply(distinct.values()));
        }
        if (plan instanceof QueryPlan.Sort sort) {
            return new QueryPlan.Sort(
                    input,
                    sort.id(),
                    order(sort.order(), change),
                    change.apply(sort.offset()),
                    change.apply(sort.limit()));
        }
        if (plan instanceof QueryPlan.Group group) {
            return new QueryPlan.Group(
                    input,
                    each.apply(group.by()),
                    group.calls().stream().map(call -> call(call, change)).toList());
        }
        if (plan instanceof QueryPlan.Window window) {
            return new QueryPlan.Window(
                    input,
                    each.apply(window.partition()),
                    order(window.order(), change),
                    function(window.function(), change));
        }
        return new QueryPlan.AtMostOne(input);
    }

    private static QueryPlan.WindowFunction function(QueryPlan.WindowFunction function, UnaryOperator<Expr> change) {
        if (function instanceof QueryPlan.Neighbour other) {
            return new QueryPlan.Neighbour(
                    other.variable(), change.apply(other.value()), other.distance(), change.apply(other.otherwise()));
        }
        return function instanceof QueryPlan.Call call ? call(call, change) : function;
    }

    private static QueryPlan.Call call(QueryPlan.Call call, UnaryOperator<Expr> change) {
        Aggregator function = call.function();
        Expr filter = call.filter();
        return new QueryPlan.Call(
                call.variable(),
                new Aggregator(
                        function.name(),
                        function.arguments().stream().map(change).toList(),
                        function.type(),
                        function.total(),
                        function.fold()),
                call.distinct(),
                filter == null ? null : change.apply(filter),
                order(call.order(), change));
    }
}
