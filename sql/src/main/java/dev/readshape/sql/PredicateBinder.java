package dev.readshape.sql;

import dev.readshape.plan.Expr;
import dev.readshape.plan.Expr.Comparison.Operator;
import dev.readshape.plan.Semantics;
import dev.readshape.plan.Unsupported;
import dev.readshape.plan.value.ValueKind;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.BooleanValue;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.NotExpression;
import net.sf.jsqlparser.expression.operators.conditional.AndExpression;
import net.sf.jsqlparser.expression.operators.conditional.OrExpression;
import net.sf.jsqlparser.expression.operators.relational.Between;
import net.sf.jsqlparser.expression.operators.relational.ComparisonOperator;
import net.sf.jsqlparser.expression.operators.relational.ExistsExpression;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import net.sf.jsqlparser.expression.operators.relational.IsBooleanExpression;
import net.sf.jsqlparser.expression.operators.relational.IsDistinctExpression;
import net.sf.jsqlparser.expression.operators.relational.IsNullExpression;
import net.sf.jsqlparser.expression.operators.relational.LikeExpression;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.statement.select.Select;

/** Binds the expressions that are true, false or unknown by their form. */
final class PredicateBinder {
    private final TermBinder terms;
    private final Semantics semantics;
    private final Subqueries subqueries;

    PredicateBinder(TermBinder terms) {
        this.terms = terms;
        semantics = terms.semantics;
        subqueries = new Subqueries(terms);
    }

    Expr bind(Expression syntax) {
        if (syntax instanceof AndExpression || syntax instanceof OrExpression) {
            return junction((BinaryExpression) syntax);
        }
        if (syntax instanceof NotExpression not) {
            return new Expr.Not(terms.condition(not.getExpression()));
        }
        if (syntax instanceof ExistsExpression exists && exists.getRightExpression() instanceof Select select) {
            return terms.fragments.whole(exists, negatedIf(exists.isNot(), subqueries.exists(select)));
        }
        if (syntax instanceof IsNullExpression test) {
            Expr value = sides(test.getLeftExpression()).get(0);
            // A composite value is NULL when all of its parts are.
            Unsupported.unless(
                    value.type().kind() != ValueKind.OPAQUE
                            || value instanceof Expr.Literal
                            || value.type().sql().equals("json"),
                    "IS NULL on " + value.type().sql());
            return negatedIf(test.isNot() || test.isUseNotNull(), Conditions.isNull(value));
        }
        if (syntax instanceof IsBooleanExpression test) {
            return negatedIf(test.isNot(), hasTruth(test.getLeftExpression(), test.isTrue()));
        }
        if (syntax instanceof IsDistinctExpression test) {
            // To SQLite this is IS TRUE too, which holds for any number but zero.
            if (terms.query.isLenient() && TermBinder.bare(test.getRightExpression()) instanceof BooleanValue truth) {
                return negatedIf(!test.isNot(), hasTruth(test.getLeftExpression(), truth.getValue()));
            }
            List<Expr> sides = sides(test.getLeftExpression(), test.getRightExpression());
            Expr equal = new Expr.Is(semantics.compare(Operator.EQUAL, sides.get(0), sides.get(1)), true);
            return negatedIf(
                    !test.isNot(),
                    Conditions.any(List.of(
                            equal,
                            Conditions.all(
                                    sides.stream().map(Conditions::isNull).toList()))));
        }
        if (syntax instanceof Between range && !range.isUsingSymmetric()) {
            List<Expr> sides = sides(
                    range.getLeftExpression(), range.getBetweenExpressionStart(), range.getBetweenExpressionEnd());
            return negatedIf(
                    range.isNot(),
                    Conditions.all(List.of(
                            semantics.compare(Operator.AT_LEAST, sides.get(0), sides.get(1)),
                            semantics.compare(Operator.AT_MOST, sides.get(0), sides.get(2)))));
        }
        if (syntax instanceof LikeExpression like) {
            return negatedIf(like.isNot(), like(like));
        }
        if (syntax instanceof InExpression in) {
            return in(in);
        }
        if (syntax instanceof ComparisonOperator test) {
            return comparison(test);
        }
        throw new Unsupported(terms.sql.unmask(syntax.toString()));
    }

    /** Rows of values compare pair by pair, and by the first pair that differs. */
    static Expr compare(Operator operator, List<Expr> left, List<Expr> right, Semantics semantics) {
        Unsupported.unless(left.size() == right.size(), "a comparison with a row");
        int last = left.size() - 1;
        if (operator.isEquality()) {
            List<Expr> pairs = IntStream.rangeClosed(0, last)
                    .<Expr>mapToObj(i -> semantics.compare(operator, left.get(i), right.get(i)))
                    .toList();
            return operator == Operator.EQUAL ? Conditions.all(pairs) : Conditions.any(pairs);
        }
        Expr test = semantics.compare(operator, left.get(last), right.get(last));
        for (int i = last - 1; i >= 0; i--) {
            test = Conditions.any(List.of(
                    semantics.compare(
                            operator.accepts(-1) ? Operator.LESS : Operator.GREATER, left.get(i), right.get(i)),
                    Conditions.all(List.of(semantics.compare(Operator.EQUAL, left.get(i), right.get(i)), test))));
        }
        return test;
    }

    private Expr hasTruth(Expression operand, boolean truth) {
        return new Expr.Is(semantics.condition(sides(operand).get(0)), truth);
    }

    private Expr junction(BinaryExpression syntax) {
        Deque<Expression> parts = new ArrayDeque<>();
        Expression rest = syntax;
        for (; rest.getClass() == syntax.getClass(); rest = ((BinaryExpression) rest).getLeftExpression()) {
            parts.push(((BinaryExpression) rest).getRightExpression());
        }
        parts.push(rest);
        // One that memory does not know leaves the others to say which rows the answer depends on.
        return new Expr.Junction(
                syntax instanceof AndExpression,
                parts.stream()
                        .map(terms::bind)
                        .map(part -> part.type().equals(Expr.Opaque.TYPE) ? part : semantics.condition(part))
                        .toList());
    }

    private Expr like(LikeExpression like) {
        Expr text = sides(like.getLeftExpression()).get(0);
        OperatorChain pattern = OperatorChain.of(plain(like.getRightExpression()), terms.sql);
        Optional<Atom> matcher = terms.sql.atom(pattern.operands().get(0), Atom.Kind.MATCHER);
        pattern = matcher.isPresent() ? pattern.after(0) : pattern;
        int escape = pattern.operators().indexOf("escape");
        List<Expr> operands = new ArrayList<>(List.of(text));
        (escape < 0 ? List.of(pattern) : List.of(pattern.before(escape), pattern.after(escape)))
                .forEach(part -> operands.add(TermBinder.known(terms.bind(part))));
        return semantics.operator(
                matcher.map(Atom::value).orElse(like.getLikeKeyWord().name().toLowerCase(Locale.ROOT)), operands);
    }

    private Expr in(InExpression in) {
        if (in.getRightExpression() instanceof Select select) {
            return terms.fragments.whole(
                    in,
                    negatedIf(
                            in.isNot(),
                            subqueries.any(
                                    Operator.EQUAL,
                                    false,
                                    () -> row(in.getLeftExpression()),
                                    subqueries.rows(select))));
        }
        if (!(in.getRightExpression() instanceof ParenthesedExpressionList<?> items)) {
            throw new Unsupported("IN without parentheses");
        }
        // In two pairs of parentheses, a subquery is a list to one source and a value to another.
        Unsupported.unless(items.size() != 1 || !(TermBinder.bare(items) instanceof Select), "IN ((SELECT))");
        List<Expr> left = row(in.getLeftExpression());
        List<List<Expr>> rows = items.stream().map(this::row).toList();
        List<Expr> tests = left.size() == 1 && rows.stream().allMatch(row -> row.size() == 1)
                ? semantics.compareListed(
                        left.get(0), rows.stream().map(row -> row.get(0)).toList())
                : rows.stream()
                        .map(row -> compare(Operator.EQUAL, left, row, semantics))
                        .toList();
        return negatedIf(in.isNot(), tests.isEmpty() ? semantics.truth(false) : Conditions.any(tests));
    }

    private Expr comparison(ComparisonOperator test) {
        Operator operator = Stream.of(Operator.values())
                .filter(known -> known.sql().equals(test.getStringExpression()))
                .findFirst()
                .orElseThrow(() -> new Unsupported("the operator " + test.getStringExpression()));
        if (test.getRightExpression() instanceof Function call
                && call.getMultipartName().size() == 1) {
            String quantifier = terms.sql.name(call.getName());
            if (Set.of("any", "some", "all").contains(quantifier)) {
                Expr result = subqueries.quantified(
                        operator,
                        quantifier.equals("all"),
                        () -> row(test.getLeftExpression()),
                        TermBinder.bare(call.getParameters().get(0)));
                return Conditions.hasSubplan(result) ? terms.fragments.whole(test, result) : result;
            }
        }
        List<Expression> left = parts(test.getLeftExpression());
        List<Expr> both = terms.operands(Stream.concat(left.stream(), parts(test.getRightExpression()).stream())
                .toList());
        return compare(operator, both.subList(0, left.size()), both.subList(left.size(), both.size()), semantics);
    }

    private List<Expr> row(Expression syntax) {
        return terms.operands(parts(syntax));
    }

    private List<Expression> parts(Expression syntax) {
        return TermBinder.bare(plain(syntax)) instanceof ParenthesedExpressionList<?> row
                ? List.copyOf(row)
                : List.of(syntax);
    }

    private List<Expr> sides(Expression... syntax) {
        return terms.operands(Stream.of(syntax).map(this::plain).toList());
    }

    /** Without parentheses, the sources and the parser each rank one predicate within another in their own way. */
    private Expression plain(Expression operand) {
        boolean isPredicate = operand instanceof NotExpression
                || operand instanceof Between
                || operand instanceof InExpression
                || operand instanceof IsNullExpression
                || operand instanceof IsBooleanExpression
                || (operand instanceof BinaryExpression && !OperatorChain.isChain(operand));
        if (isPredicate) {
            throw new Unbound("a condition within another, without parentheses");
        }
        return operand;
    }

    private static Expr negatedIf(boolean negated, Expr condition) {
        return negated ? new Expr.Not(condition) : condition;
    }
}
