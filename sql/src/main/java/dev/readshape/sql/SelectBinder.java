package dev.readshape.sql;

import dev.readshape.plan.Expr;
import dev.readshape.plan.Plan;
import dev.readshape.plan.QueryPlan;
import dev.readshape.plan.SqlFunction;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import net.sf.jsqlparser.expression.AllValue;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.statement.select.Fetch;
import net.sf.jsqlparser.statement.select.Limit;
import net.sf.jsqlparser.statement.select.OrderByElement;
import net.sf.jsqlparser.statement.select.ParenthesedSelect;
import net.sf.jsqlparser.statement.select.PlainSelect;
import net.sf.jsqlparser.statement.select.Select;
import net.sf.jsqlparser.statement.select.SetOperationList;
import net.sf.jsqlparser.statement.select.Values;
import org.jspecify.annotations.Nullable;

/** Binds a {@code SELECT} of any form, into a plan that is right but takes no short cut. */
final class SelectBinder {
    private final Scope outer;
    private final Compilation query;

    SelectBinder(Scope outer) {
        this.outer = outer;
        query = outer.query();
    }

    BoundSelect bind(Select select) {
        Scope scope = CommonTables.bind(select.getWithItemsList(), outer);
        if (select instanceof PlainSelect plain) {
            return new BlockBinder(scope, plain).bind();
        }
        BoundSelect rows;
        if (select instanceof ParenthesedSelect nested) {
            rows = new SelectBinder(scope).bind(nested.getSelect());
        } else if (select instanceof SetOperationList operations) {
            rows = new SetOperations(query)
                    .bind(
                            operations.getSelects().stream()
                                    .map(new SelectBinder(scope)::bind)
                                    .toList(),
                            operations.getOperations());
        } else if (select instanceof Values values) {
            rows = values(values, new TermBinder(scope));
        } else {
            throw new Unbound("a form of SELECT that memory does not know");
        }
        if (select.getOrderByElements() == null) {
            return rows.over(limited(rows.plan(), List.of(), select, scope));
        }
        BoundSelect shown = rows.asVariables(query);
        List<Plan.Order> order = new ArrayList<>();
        for (OrderByElement term : select.getOrderByElements()) {
            order.add(new TermBinder(scope)
                    .order(
                            term,
                            output(term.getExpression(), shown, scope)
                                    .orElseThrow(() -> new Unbound("an order by an expression over a UNION"))));
        }
        return shown.over(limited(shown.plan(), order, select, scope));
    }

    /** The column that a term names by its place or by its name. */
    static Optional<Expr> output(Expression term, BoundSelect rows, Scope scope) {
        Expression bare = TermBinder.bare(term);
        return scope.sql()
                .atom(bare, Atom.Kind.NUMBER)
                .filter(place -> place.value().matches("\\d{1,4}"))
                .map(place -> Integer.parseInt(place.value()) - 1)
                .or(() -> scope.sql()
                        .atom(bare, Atom.Kind.NAME)
                        .map(name -> rows.names().stream()
                                .map(own -> scope.query().isSameName(own, name.value()))
                                .toList()
                                .indexOf(true)))
                .filter(index -> index >= 0 && index < rows.columns().size())
                .map(rows.columns()::get);
    }

    /** The rows in this order, cut as the statement says. */
    static QueryPlan limited(QueryPlan input, List<Plan.Order> order, Select select, Scope scope) {
        Limit limit = select.getLimit();
        Fetch fetch = select.getFetch();
        Expr offset = count(
                select.getOffset() != null ? select.getOffset().getOffset() : limit == null ? null : limit.getOffset(),
                scope);
        Expr most = count(limit != null ? limit.getRowCount() : fetch == null ? null : fetch.getExpression(), scope);
        if (fetch != null) {
            scope.query().require(fetch.getFetchParameters().contains("ONLY"), "WITH TIES");
            most = fetch.getExpression() == null ? scope.query().semantics.number("1") : most;
        }
        return sort(input, order, offset, most, scope.query());
    }

    static QueryPlan sort(QueryPlan input, List<Plan.Order> order, Expr offset, Expr limit, Compilation query) {
        return order.isEmpty() && offset.equals(query.nothing) && limit.equals(query.nothing)
                ? input
                : new QueryPlan.Sort(
                        input, query.newVariable(query.semantics.countType()).index(), order, offset, limit);
    }

    private static Expr count(@Nullable Expression syntax, Scope scope) {
        Compilation query = scope.query();
        if (syntax == null || syntax instanceof AllValue) {
            return query.nothing;
        }
        Expr count = new TermBinder(scope).value(syntax);
        if (!query.isLenient()) {
            return count;
        }
        // SQLite takes a negative count for none, and refuses NULL.
        return new SqlFunction("count of rows", count.type(), given -> {
                    Undecided.unless(given[0].isInteger());
                    return given[0].asLong() < 0 ? Value.NULL : given[0];
                })
                .of(count);
    }

    private BoundSelect values(Values values, TermBinder terms) {
        List<? extends Expression> written = values.getExpressions() instanceof ParenthesedExpressionList<?> only
                ? List.of(only)
                : values.getExpressions();
        List<BoundSelect> rows = new ArrayList<>();
        for (Expression row : written) {
            if (!(row instanceof ParenthesedExpressionList<?> items)) {
                throw new Unbound("a form of VALUES that memory does not know");
            }
            rows.add(new BoundSelect(
                    new QueryPlan.OneRow(),
                    IntStream.rangeClosed(1, items.size())
                            .mapToObj(i -> "column" + i)
                            .toList(),
                    items.stream().map(terms::value).toList()));
        }
        return new SetOperations(query).unionAll(rows);
    }
}
