package dev.readshape.sql;

import static java.util.Objects.requireNonNullElse;

import dev.readshape.plan.Aggregator;
import dev.readshape.plan.Expr;
import dev.readshape.plan.Plan;
import dev.readshape.plan.PlanVariables;
import dev.readshape.plan.QueryPlan;
import dev.readshape.plan.value.Undecided;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.sf.jsqlparser.expression.AnalyticExpression;
import net.sf.jsqlparser.expression.ArrayConstructor;
import net.sf.jsqlparser.expression.CaseExpression;
import net.sf.jsqlparser.expression.CastExpression;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.TimezoneExpression;
import net.sf.jsqlparser.expression.operators.relational.ExistsExpression;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;
import net.sf.jsqlparser.statement.select.AllColumns;
import net.sf.jsqlparser.statement.select.AllTableColumns;
import net.sf.jsqlparser.statement.select.OrderByElement;
import net.sf.jsqlparser.statement.select.ParenthesedSelect;
import net.sf.jsqlparser.statement.select.PlainSelect;
import net.sf.jsqlparser.statement.select.SelectItem;

/** Binds one {@code SELECT ... FROM}, clause by clause. */
final class BlockBinder {
    private final Scope outer;
    private final Compilation query;
    private final MaskedSql sql;
    private final PlainSelect select;
    private final FromBinder.From from;
    private final Block block;

    BlockBinder(Scope outer, PlainSelect select) {
        this.outer = outer;
        this.select = select;
        query = outer.query();
        sql = outer.sql();
        Unbound.unless(!select.isUsingOnly(), "ONLY");
        from = select.getFromItem() == null
                ? new FromBinder.From(new QueryPlan.OneRow(), List.of())
                : new FromBinder(outer).bind(select.getFromItem(), select.getJoins(), List.of());
        block = new Block(from.plan(), requireNonNullElse(select.getWindowDefinitions(), List.of()));
    }

    BoundSelect bind() {
        List<String> aliases = new ArrayList<>();
        BoundSelect shown = outputs(new TermBinder(outer.with(from.fields()), block), aliases);
        BoundSelect named = query.isLenient() ? shown.renamed(aliases) : shown;
        TermBinder terms =
                new TermBinder((query.isLenient() ? outer.with(asFields(named)) : outer).with(from.fields()), block);
        QueryPlan plan = select.getWhere() == null
                ? from.plan()
                : new QueryPlan.Filter(from.plan(), terms.where(select.getWhere()));
        List<Expr> by = groupBy(terms, named);
        List<Expr> having =
                Stream.ofNullable(select.getHaving()).map(terms::where).toList();
        List<Plan.Order> order = new ArrayList<>();
        for (OrderByElement term : requireNonNullElse(select.getOrderByElements(), List.<OrderByElement>of())) {
            order.add(terms.order(term, outputOrValue(term.getExpression(), terms, named)));
        }
        List<SelectItem<?>> on =
                select.getDistinct() == null ? null : select.getDistinct().getOnSelectItems();
        List<Expr> distinctOn = new ArrayList<>();
        for (SelectItem<?> item : requireNonNullElse(on, List.<SelectItem<?>>of())) {
            distinctOn.add(outputOrValue(item.getExpression(), terms, named));
        }
        if (select.getGroupBy() != null || !having.isEmpty() || !block.calls.isEmpty()) {
            List<Expr> above = Stream.of(
                            shown.columns().stream(),
                            having.stream(),
                            order.stream().map(Plan.Order::value),
                            PlanVariables.steps(windows(new QueryPlan.OneRow()))
                                    .flatMap(window -> window.expressions().stream()))
                    .flatMap(each -> each)
                    .toList();
            plan = Conditions.filter(group(plan, by, above), having);
        }
        plan = windows(plan);
        if (block.hasOpaque) {
            // It may be an aggregate or a window, so no condition from outside may pass below it.
            plan = SelectBinder.sort(plan, List.of(), query.nothing, new Expr.Opaque("", List.of()), query);
        }
        if (!distinctOn.isEmpty()) {
            query.requireEquality(distinctOn, "DISTINCT on");
            plan = new QueryPlan.Distinct(
                    SelectBinder.sort(plan, order, query.nothing, query.nothing, query), distinctOn);
            order = List.of();
        } else if (select.getDistinct() != null) {
            shown = shown.over(plan).asVariables(query);
            query.requireEquality(shown.columns(), "DISTINCT on");
            plan = new QueryPlan.Distinct(shown.plan(), shown.columns());
        }
        return shown.over(SelectBinder.limited(plan, order, select, outer));
    }

    /** Also lists the names by which SQLite's other clauses know the columns: only those from an alias or a star. */
    private BoundSelect outputs(TermBinder terms, List<String> aliases) {
        List<String> names = new ArrayList<>();
        List<Expr> columns = new ArrayList<>();
        for (SelectItem<?> item : select.getSelectItems()) {
            if (item.getExpression() instanceof AllColumns all) {
                for (Scope.Field field : all instanceof AllTableColumns of
                        ? terms.scope.relation(sql.name(of.getTable().getName()))
                        : from.fields().stream()
                                .filter(field -> field.visibility() == Scope.Visibility.SHOWN)
                                .toList()) {
                    names.add(field.name());
                    aliases.add(field.name());
                    columns.add(field.value().get());
                }
            } else {
                names.add(name(item));
                aliases.add(item.getAlias() == null ? "" : name(item));
                columns.add(terms.value(item.getExpression()));
            }
        }
        return new BoundSelect(from.plan(), names, columns);
    }

    private String name(SelectItem<?> item) {
        if (item.getAlias() != null) {
            return sql.name(item.getAlias().getName());
        }
        String name = name(item.getExpression());
        // For want of any other, PostgreSQL takes the name of the type.
        return name.isEmpty()
                        && !query.isLenient()
                        && TermBinder.bare(item.getExpression()) instanceof CastExpression cast
                ? sql.atom(cast.getColDataType().toString()).value().replaceFirst("[(\\[].*", "")
                : name;
    }

    /** The name that a column has without an alias, as far as another part of the statement could well use it. */
    private String name(Expression written) {
        Expression syntax = TermBinder.bare(written);
        if (syntax instanceof net.sf.jsqlparser.schema.Column leaf) {
            Atom atom = sql.atom(leaf.getColumnName());
            return atom.is(Atom.Kind.NAME) ? atom.value() : "";
        }
        if (query.isLenient()) {
            return "";
        }
        if (syntax instanceof Function call) {
            return sql.name(call.getMultipartName().get(call.getMultipartName().size() - 1));
        }
        if (syntax instanceof AnalyticExpression call) {
            return sql.name(call.getName().replaceFirst(".*[. ]", ""));
        }
        if (syntax instanceof CastExpression cast) {
            return name(cast.getLeftExpression());
        }
        if (syntax instanceof CaseExpression choice && choice.getElseExpression() != null) {
            return name(choice.getElseExpression());
        }
        if (syntax instanceof ParenthesedSelect subquery && subquery.getSelect() instanceof PlainSelect inner) {
            return name(inner.getSelectItems().get(0));
        }
        if (syntax instanceof TimezoneExpression) {
            return "timezone";
        }
        return syntax instanceof ExistsExpression ? "exists" : syntax instanceof ArrayConstructor ? "array" : "";
    }

    private static List<Scope.Field> asFields(BoundSelect shown) {
        return IntStream.range(0, shown.columns().size())
                .mapToObj(i -> new Scope.Field(
                        "", shown.names().get(i), () -> shown.columns().get(i), Scope.Visibility.HIDDEN))
                .toList();
    }

    private Expr outputOrValue(Expression term, TermBinder terms, BoundSelect shown) {
        return terms.typed(SelectBinder.output(term, shown, outer).orElseGet(() -> {
            // With a sign or in another spelling, a number is a place to one source and a constant to another.
            Unbound.unless(
                    sql.atom(OperatorChain.unsigned(term, sql), Atom.Kind.NUMBER)
                            .isEmpty(),
                    "a place that is not a plain number");
            return terms.value(term);
        }));
    }

    /** Unlike in an order, a name is first that of an input. */
    private List<Expr> groupBy(TermBinder terms, BoundSelect shown) {
        if (select.getGroupBy() == null) {
            return List.of();
        }
        Unbound.unless(select.getGroupBy().getGroupingSets().isEmpty(), "GROUPING SETS");
        List<Expr> by = new ArrayList<>();
        for (Expression term :
                requireNonNullElse(select.getGroupBy().getGroupByExpressionList(), new ExpressionList<>())) {
            by.add(sql.atom(TermBinder.bare(term), Atom.Kind.NAME)
                    .flatMap(name -> terms.scope.ownColumn("", name.value()))
                    .orElseGet(() -> outputOrValue(term, terms, shown)));
        }
        query.requireEquality(by, "GROUP BY");
        return by;
    }

    /** SQLite shows any row's value for a column that is not grouped by, so memory answers only where all rows agree. */
    private QueryPlan group(QueryPlan input, List<Expr> by, List<Expr> above) {
        List<QueryPlan.Call> calls = new ArrayList<>(block.calls);
        if (query.isLenient()) {
            BitSet loose = PlanVariables.among(
                    PlanVariables.readBy(
                            above.stream().flatMap(expr -> ungrouped(expr, by)).toList()),
                    PlanVariables.setBy(input));
            loose.stream()
                    .forEach(variable -> calls.add(new QueryPlan.Call(
                            variable,
                            sameInAll(new Expr.Input(variable, query.semantics.countType())),
                            false,
                            null,
                            List.of())));
        }
        return new QueryPlan.Group(input, by, calls);
    }

    private static Stream<Expr> ungrouped(Expr expr, List<Expr> by) {
        return by.contains(expr)
                ? Stream.empty()
                : expr.children().isEmpty()
                        ? Stream.of(expr)
                        : expr.children().stream().flatMap(child -> ungrouped(child, by));
    }

    private static Aggregator sameInAll(Expr value) {
        return new Aggregator("any_value", List.of(value), value.type(), null, rows -> {
            // Without a row each column is NULL, which its expressions were not bound to expect.
            Undecided.unless(!rows.isEmpty() && rows.stream().allMatch(row -> row[0].equals(rows.get(0)[0])));
            return rows.get(0)[0];
        });
    }

    private QueryPlan windows(QueryPlan input) {
        QueryPlan plan = input;
        for (Block.Windowed window : block.windows) {
            plan = new QueryPlan.Window(plan, window.partition(), window.order(), window.function());
        }
        return plan;
    }
}
