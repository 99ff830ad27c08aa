package dev.readshape.sql;

import static java.util.Objects.requireNonNullElse;

import dev.readshape.plan.Expr;
import dev.readshape.plan.Plan;
import dev.readshape.plan.PlanVariables;
import dev.readshape.plan.QueryPlan;
import dev.readshape.plan.Semantics;
import dev.readshape.plan.Unsupported;
import dev.readshape.plan.value.ColumnType;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import net.sf.jsqlparser.expression.AnalyticExpression;
import net.sf.jsqlparser.expression.ArrayConstructor;
import net.sf.jsqlparser.expression.ArrayExpression;
import net.sf.jsqlparser.expression.BooleanValue;
import net.sf.jsqlparser.expression.CaseExpression;
import net.sf.jsqlparser.expression.CastExpression;
import net.sf.jsqlparser.expression.CollateExpression;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.NullValue;
import net.sf.jsqlparser.expression.TimezoneExpression;
import net.sf.jsqlparser.expression.WhenClause;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.statement.select.OrderByElement;
import net.sf.jsqlparser.statement.select.Select;
import org.jspecify.annotations.Nullable;

/** Binds the expressions of one scope. What memory does not know is left to the source, as {@link Fragments#instead} says. */
final class TermBinder {
    private static final Set<String> CLOCK_WORDS =
            Set.of("current_date", "current_time", "current_timestamp", "localtime", "localtimestamp");
    private static final Map<String, String> PATTERN_OPERATORS =
            Map.of("~~", "like", "~~*", "ilike", "!~~", "like", "!~~*", "ilike");

    final Scope scope;
    final Compilation query;
    final Semantics semantics;
    final MaskedSql sql;
    final Block block;
    final Fragments fragments;

    /** The construct behind each expression that is left to the source. */
    private final Map<Expr, String> constructs = new HashMap<>();

    TermBinder(Scope scope, Block block) {
        this.scope = scope;
        this.block = block;
        query = scope.query();
        semantics = query.semantics;
        sql = scope.sql();
        fragments = new Fragments(scope);
    }

    /** For a clause that can have no aggregate. */
    TermBinder(Scope scope) {
        this(scope, new Block(new QueryPlan.OneRow(), List.of()));
    }

    /** A whole expression of some clause. A literal may still lack a type. */
    Expr value(Expression syntax) {
        return checked(bind(syntax));
    }

    /** The same for a condition. */
    Expr where(Expression syntax) {
        return forEachRow(checked(orInstead(syntax, () -> condition(syntax))));
    }

    Plan.Order order(OrderByElement term, Expr value) {
        Expr typed = typed(value);
        query.require(semantics.isOrdered(typed.type()), "an order by " + Unsupported.unordered(typed.type()));
        boolean nullsFirst = term.getNullOrdering() == null
                ? typed.type().rules().sortsNullsFirst() == term.isAsc()
                : term.getNullOrdering() == OrderByElement.NullOrdering.NULLS_FIRST;
        return new Plan.Order(forEachRow(typed), !term.isAsc(), nullsFirst);
    }

    List<Plan.Order> order(@Nullable List<OrderByElement> terms) {
        return requireNonNullElse(terms, List.<OrderByElement>of()).stream()
                .map(term -> order(term, value(term.getExpression())))
                .toList();
    }

    Expr typed(Expr value) {
        return value instanceof Expr.Literal ? semantics.typed(value) : value;
    }

    /** A part of a larger expression, which cannot be worked out unless the part can. */
    Expr operand(Expression syntax) {
        return known(bind(syntax));
    }

    List<Expr> operands(List<? extends Expression> syntax) {
        // All are bound before any is refused, so that each subquery among them has been seen.
        return syntax.stream().map(this::bind).toList().stream()
                .map(TermBinder::known)
                .toList();
    }

    Expr condition(Expression syntax) {
        return semantics.condition(operand(syntax));
    }

    Expr bind(Expression syntax) {
        return orInstead(syntax, () -> known(syntax));
    }

    Expr bind(OperatorChain chain) {
        return chain.operators().isEmpty() ? bind(chain.operands().get(0)) : orInstead(chain, () -> operation(chain));
    }

    static Expr known(Expr operand) {
        Unsupported.unless(
                !operand.type().equals(Expr.Opaque.TYPE),
                operand instanceof Expr.Opaque opaque ? opaque.construct() : "a value that only the database knows");
        return operand;
    }

    /** The expression without the parentheses around it. */
    static Expression bare(Expression syntax) {
        return syntax instanceof ParenthesedExpressionList<?> list && list.size() == 1 ? bare(list.get(0)) : syntax;
    }

    /** A choice among values, which takes their common type. */
    Expr choice(List<Expr> conditions, List<Expr> results) {
        ColumnType type = semantics.common(results);
        List<Expr> alike =
                results.stream().map(result -> semantics.coerce(result, type)).toList();
        return conditions.isEmpty() ? new Expr.Coalesce(alike, type) : new Expr.Case(conditions, alike, type);
    }

    private Expr orInstead(Object syntax, Supplier<Expr> binding) {
        Expr value;
        try {
            value = Compilation.requireSmall(binding.get());
        } catch (Unsupported e) {
            value = fragments.instead(syntax.toString(), e.construct());
            constructs.putIfAbsent(value, e.construct());
            return value;
        }
        Expr bound = value;
        query.noteSpelling(bound, () -> fragments.spelling(syntax.toString(), bound));
        return bound;
    }

    private Expr checked(Expr value) {
        for (Expr.Opaque opaque : value.find(Expr.Opaque.class)) {
            query.require(false, opaque.construct());
            block.hasOpaque = true;
            fragments.readHiddenColumns();
        }
        return value;
    }

    /** The source's results for each row with each parameter would be more work to gather than the query is. */
    private Expr forEachRow(Expr value) {
        for (Expr.Fragment fragment : value.find(Expr.Fragment.class)) {
            BitSet read = PlanVariables.readBy(fragment);
            query.require(
                    read.stream().allMatch(query::isParameter) || read.stream().noneMatch(query::isParameter),
                    constructs.getOrDefault(fragment, "SQL that only the database knows"));
        }
        return value;
    }

    private Expr known(Expression syntax) {
        if (syntax instanceof Column leaf) {
            Expr value = leaf(leaf);
            return leaf.getArrayConstructor() == null
                    ? value
                    : subscript(value, leaf.getArrayConstructor().getExpressions());
        }
        if (OperatorChain.isChain(syntax)) {
            return operation(OperatorChain.of(syntax, sql));
        }
        if (syntax instanceof ParenthesedExpressionList<?> list) {
            List<Expr> parts = operands(list);
            Unsupported.unless(parts.size() == 1, "a row of values");
            return parts.get(0);
        }
        if (syntax instanceof Select select) {
            return fragments.whole(select, new Subqueries(this).scalar(select));
        }
        if (syntax instanceof Function || syntax instanceof AnalyticExpression) {
            return new CallBinder(this, syntax).bind();
        }
        if (syntax instanceof NullValue) {
            return semantics.string(null);
        }
        if (syntax instanceof BooleanValue truth) {
            return semantics.truth(truth.getValue());
        }
        if (syntax instanceof CastExpression cast) {
            return semantics.cast(
                    operand(cast.getLeftExpression()),
                    sql.atom(cast.getColDataType().toString()).value());
        }
        if (syntax instanceof CaseExpression choice) {
            return choice(choice);
        }
        if (syntax instanceof ArrayConstructor array) {
            return semantics.call("array", operands(array.getExpressions()));
        }
        if (syntax instanceof ArrayExpression element && element.getIndexExpression() != null) {
            return subscript(operand(element.getObjExpression()), List.of(element.getIndexExpression()));
        }
        if (syntax instanceof TimezoneExpression zoned) {
            Expr time = operand(zoned.getLeftExpression());
            for (Expr zone : operands(zoned.getTimezoneExpressions())) {
                time = semantics.call("timezone", List.of(zone, time));
            }
            return time;
        }
        if (syntax instanceof CollateExpression) {
            // It decides how the expression around it compares, which neither a cell nor a remembered result would.
            query.require(false, "COLLATE");
            return new Expr.Opaque("COLLATE", List.of(fragments.instead(syntax.toString(), "COLLATE")));
        }
        return new PredicateBinder(this).bind(syntax);
    }

    private Expr leaf(Column leaf) {
        Atom atom = sql.atom(leaf.getColumnName());
        return switch (atom.kind()) {
            case NUMBER -> semantics.number(atom.value());
            case STRING -> semantics.string(atom.value());
            case PARAMETER ->
                semantics.parameter(new Expr.Input(
                        Integer.parseInt(atom.value()),
                        query.description.parameters().get(Integer.parseInt(atom.value()))));
            case NAME ->
                CLOCK_WORDS.contains(Masker.folded(atom.sql())) && leaf.getTableName() == null
                        ? fragments.whole(leaf, semantics.call(atom.value(), List.of()))
                        : scope.column(leaf.getTableName() == null ? "" : sql.name(leaf.getTableName()), atom.value())
                                .orElseThrow(() -> new Unsupported("the name " + atom.sql()));
            default -> throw new Unsupported("the literal " + atom.sql());
        };
    }

    private Expr subscript(Expr array, List<? extends Expression> indexes) {
        Unsupported.unless(indexes.size() == 1, "a slice of an array");
        return semantics.call("subscript", List.of(known(array), operand(indexes.get(0))));
    }

    private Expr operation(OperatorChain chain) {
        int at = chain.outermost(semantics.grammar());
        String symbol = chain.operators().get(at);
        if (symbol.equals(OperatorChain.SIGN)) {
            return signed(sql.atom(chain.operands().get(at).toString()).value(), known(bind(chain.after(at))));
        }
        List<Expr> sides = List.of(bind(chain.before(at)), bind(chain.after(at)));
        sides.forEach(TermBinder::known);
        Expr result = semantics.operator(PATTERN_OPERATORS.getOrDefault(symbol, symbol), sides);
        return PATTERN_OPERATORS.containsKey(symbol) && symbol.startsWith("!") ? new Expr.Not(result) : result;
    }

    private Expr signed(String sign, Expr operand) {
        // A source reads a number together with its sign, as the least integer shows: its digits alone do not fit.
        Unsupported.unless(
                !(operand instanceof Expr.Fragment constant
                        && constant.children().isEmpty()),
                "a sign before a constant that only the database reads");
        return semantics.operator(sign, List.of(operand));
    }

    private Expr choice(CaseExpression choice) {
        List<Expression> parts = new ArrayList<>();
        for (WhenClause when : choice.getWhenClauses()) {
            parts.addAll(List.of(when.getWhenExpression(), when.getThenExpression()));
        }
        parts.add(requireNonNullElse(choice.getSwitchExpression(), new NullValue()));
        parts.add(requireNonNullElse(choice.getElseExpression(), new NullValue()));
        List<Expr> bound = operands(parts);
        Expr subject = bound.get(bound.size() - 2);
        List<Expr> conditions = new ArrayList<>();
        List<Expr> results = new ArrayList<>();
        for (int i = 0; i < bound.size() - 2; i += 2) {
            conditions.add(
                    choice.getSwitchExpression() == null
                            ? semantics.condition(bound.get(i))
                            : semantics.compare(Expr.Comparison.Operator.EQUAL, typed(subject), bound.get(i)));
            results.add(bound.get(i + 1));
        }
        conditions.add(semantics.truth(true));
        results.add(bound.get(bound.size() - 1));
        return choice(conditions, results);
    }
}
