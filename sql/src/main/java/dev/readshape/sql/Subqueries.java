package dev.readshape.sql;

import dev.readshape.plan.Aggregator;
import dev.readshape.plan.Expr;
import dev.readshape.plan.Expr.Comparison.Operator;
import dev.readshape.plan.QueryPlan;
import dev.readshape.plan.Semantics;
import dev.readshape.plan.Unsupported;
import dev.readshape.plan.value.Collation;
import dev.readshape.plan.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.statement.select.Select;

/** Binds the subqueries that stand in expressions. Those that test membership all become {@code EXISTS}, which the planner can turn into look-ups. */
final class Subqueries {
    private final TermBinder terms;
    private final Compilation query;
    private final Semantics semantics;

    Subqueries(TermBinder terms) {
        this.terms = terms;
        query = terms.query;
        semantics = terms.semantics;
    }

    BoundSelect rows(Select select) {
        try {
            return new SelectBinder(terms.scope).bind(select);
        } catch (Unsupported e) {
            throw new Unbound(e.construct());
        }
    }

    Expr scalar(Select select) {
        BoundSelect rows = rows(select);
        Unbound.unless(rows.columns().size() == 1, "a subquery that gives a row");
        Expr value = terms.typed(rows.columns().get(0));
        query.require(
                !query.isLenient() || value.type().collation() == Collation.BINARY,
                "a subquery for text in another collation");
        boolean firstWillDo = query.isLenient()
                && rows.plan() instanceof QueryPlan.Sort sort
                && !sort.order().isEmpty();
        return new Expr.Subplan(firstWillDo ? rows.plan() : new QueryPlan.AtMostOne(rows.plan()), value, Value.NULL);
    }

    /** {@code ARRAY(SELECT ...)}. */
    Expr array(Select select) {
        BoundSelect rows = rows(select);
        return orOpaque(rows, List.of(), () -> {
            Aggregator function = semantics.aggregate(
                    "array", List.of(TermBinder.known(rows.columns().get(0))));
            Expr.Input result = query.newVariable(function.type());
            return new Expr.Subplan(
                    new QueryPlan.Group(
                            rows.plan(),
                            List.of(),
                            List.of(new QueryPlan.Call(result.index(), function, false, null, List.of()))),
                    result,
                    Value.NULL);
        });
    }

    Expr exists(Select select) {
        QueryPlan plan = rows(select).plan();
        if (plan instanceof QueryPlan.Sort sort
                && sort.offset().equals(query.nothing)
                && sort.limit() instanceof Expr.Literal limit
                && (limit.value().isNull()
                        || (limit.value().isInteger() && limit.value().asLong() > 0))) {
            plan = sort.input();
        }
        return Conditions.exists(plan, semantics);
    }

    /** {@code ANY} or {@code ALL}, over a subquery or an array. */
    Expr quantified(Operator operator, boolean all, Supplier<List<Expr>> left, Expression among) {
        if (among instanceof Select select) {
            return any(operator, all, left, rows(select));
        }
        Expr written = terms.operand(among);
        Expr value = left.get().get(0);
        Expr array = terms.typed(written).equals(written)
                ? written
                : semantics.cast(written, terms.typed(value).type().sql() + "[]");
        Semantics.Elements elements = semantics.elements("unnest", List.of(array));
        if (elements.source() instanceof Expr.Literal literal
                && !literal.value().isNull()) {
            List<Expr> tests = elements.split().apply(literal.value()).stream()
                    .<Expr>map(item -> semantics.compare(operator, value, new Expr.Literal(item, elements.type())))
                    .toList();
            return all ? Conditions.all(tests) : Conditions.any(tests);
        }
        Expr.Input element = query.newVariable(elements.type());
        QueryPlan plan = new QueryPlan.Unnest(
                elements.source(),
                elements.split(),
                element.index(),
                query.newVariable(semantics.countType()).index());
        Expr found = Conditions.any(List.of(
                some(operator, all, List.of(value), new BoundSelect(plan, List.of(""), List.of(element))),
                unknownIf(Conditions.isNull(array))));
        return all ? new Expr.Not(found) : found;
    }

    /** Whether a comparison holds with any of some rows, or with all of them. */
    Expr any(Operator operator, boolean all, Supplier<List<Expr>> left, BoundSelect rows) {
        List<Expr> values = left.get();
        return orOpaque(
                rows,
                values,
                () -> all ? new Expr.Not(some(operator, true, values, rows)) : some(operator, false, values, rows));
    }

    /** Whether a comparison is true for some row, or with {@code fails}, false for some. */
    private Expr some(Operator operator, boolean fails, List<Expr> left, BoundSelect rows) {
        List<Expr> right =
                rows.columns().stream().map(TermBinder::known).map(terms::typed).toList();
        boolean isEquality = operator == (fails ? Operator.UNEQUAL : Operator.EQUAL);
        Expr compared = PredicateBinder.compare(isEquality ? Operator.EQUAL : operator, left, right, semantics);
        Expr test = fails && !isEquality ? new Expr.Not(compared) : compared;
        List<Expr> doubts = new ArrayList<>();
        if (left.size() > 1) {
            if (!Stream.concat(left.stream(), right.stream()).allMatch(query::isNeverNull)) {
                doubts.add(existsWhere(rows, Conditions.isNull(test)));
            }
        } else {
            if (!query.isNeverNull(right.get(0))) {
                doubts.add(existsWhere(rows, Conditions.isNull(right.get(0))));
            }
            if (!query.isNeverNull(left.get(0))) {
                doubts.add(Conditions.all(
                        List.of(Conditions.isNull(left.get(0)), Conditions.exists(rows.plan(), semantics))));
            }
        }
        return doubts.isEmpty()
                ? existsWhere(rows, test)
                : Conditions.any(List.of(existsWhere(rows, test), unknownIf(Conditions.any(doubts))));
    }

    private Expr existsWhere(BoundSelect rows, Expr condition) {
        return Conditions.exists(new QueryPlan.Filter(rows.plan(), condition), semantics);
    }

    /** NULL where the condition holds, and otherwise false. */
    private Expr unknownIf(Expr condition) {
        return Conditions.all(
                List.of(new Expr.Literal(Value.NULL, semantics.truth(true).type()), condition));
    }

    /** The subquery has been bound, so its rows stay among those that the answer depends on. */
    private Expr orOpaque(BoundSelect rows, List<Expr> operands, Supplier<Expr> binding) {
        try {
            return binding.get();
        } catch (Unsupported e) {
            Expr subquery = new Expr.Subplan(rows.plan(), new Expr.Opaque(e.construct(), rows.columns()), Value.NULL);
            return new Expr.Opaque(
                    e.construct(),
                    Stream.concat(operands.stream(), Stream.of(subquery)).toList());
        }
    }
}
