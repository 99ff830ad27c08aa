package dev.readshape.sql;

import static java.util.stream.Collectors.joining;

import dev.readshape.plan.Semantics;
import dev.readshape.plan.Unsupported;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.NotExpression;
import net.sf.jsqlparser.expression.operators.arithmetic.Addition;
import net.sf.jsqlparser.expression.operators.arithmetic.Concat;
import net.sf.jsqlparser.expression.operators.arithmetic.Division;
import net.sf.jsqlparser.expression.operators.arithmetic.Modulo;
import net.sf.jsqlparser.expression.operators.arithmetic.Multiplication;
import net.sf.jsqlparser.expression.operators.arithmetic.Subtraction;

/**
 * Operands with operators between them, and no parentheses. The sources rank their operators differently, and the parser
 * in a third way, so the ranking is done here.
 *
 * @param printed each operator as the parser prints it
 */
record OperatorChain(List<Expression> operands, List<String> operators, List<String> printed) {
    /** The operator between a {@linkplain Atom.Kind#SIGN sign}, which stands as an operand, and what it applies to. */
    static final String SIGN = "sign";

    private static final int MOST_OPERANDS = 500;

    static boolean isChain(Expression syntax) {
        return syntax instanceof Addition
                || syntax instanceof Subtraction
                || syntax instanceof Multiplication
                || syntax instanceof Division
                || syntax instanceof Modulo
                || syntax instanceof Concat;
    }

    static OperatorChain of(Expression syntax, MaskedSql sql) {
        OperatorChain chain = new OperatorChain(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        chain.add(syntax, 0);
        for (int i = chain.operands.size() - 2; i > 0; i--) {
            Atom operator = sql.atom(chain.operands.get(i), Atom.Kind.OPERATOR).orElse(null);
            if (operator != null) {
                chain.printed.set(i - 1, "|| " + chain.operands.remove(i) + " ||");
                chain.operators.set(i - 1, operator.value());
                chain.printed.remove(i);
                chain.operators.remove(i);
            }
        }
        for (int i = 0; i < chain.operators.size(); i++) {
            if (sql.atom(chain.operands.get(i), Atom.Kind.SIGN).isPresent()) {
                chain.operators.set(i, SIGN);
            }
        }
        return chain;
    }

    /** An expression without the signs and the parentheses around it. */
    static Expression unsigned(Expression syntax, MaskedSql sql) {
        OperatorChain chain = of(TermBinder.bare(syntax), sql);
        return !chain.operators.isEmpty() && chain.operators.stream().allMatch(SIGN::equals)
                ? unsigned(chain.operands.get(chain.operators.size()), sql)
                : TermBinder.bare(syntax);
    }

    /** The place of the operator that is applied last. */
    int outermost(Semantics.Grammar grammar) {
        int last = 0;
        for (int i = 1; i < operators.size(); i++) {
            // Signs bind most tightly, and of several the first is applied last.
            if (!operators.get(i).equals(SIGN)
                    && (operators.get(last).equals(SIGN)
                            || rank(operators.get(i), grammar) <= rank(operators.get(last), grammar))) {
                last = i;
            }
        }
        return last;
    }

    OperatorChain before(int operator) {
        return new OperatorChain(
                operands.subList(0, operator + 1), operators.subList(0, operator), printed.subList(0, operator));
    }

    OperatorChain after(int operator) {
        int end = operators.size();
        return new OperatorChain(
                operands.subList(operator + 1, end + 1),
                operators.subList(operator + 1, end),
                printed.subList(operator + 1, end));
    }

    @Override
    public String toString() {
        return operands.get(0)
                + IntStream.range(0, printed.size())
                        .mapToObj(i -> " " + printed.get(i) + " " + operands.get(i + 1))
                        .collect(joining());
    }

    private void add(Expression syntax, int depth) {
        Unsupported.unless(depth < MOST_OPERANDS, "more than %d operators in a row".formatted(MOST_OPERANDS));
        if (isChain(syntax) && syntax instanceof BinaryExpression operation) {
            add(operation.getLeftExpression(), depth + 1);
            operators.add(operation.getStringExpression());
            printed.add(operation.getStringExpression());
            add(operation.getRightExpression(), depth + 1);
        } else {
            // The sources have a NOT take in all the comparisons after it, and the parser only its operand.
            Unbound.unless(
                    depth == 0 || !(syntax instanceof NotExpression), "NOT after an operator, without parentheses");
            operands.add(syntax);
        }
    }

    private static int rank(String operator, Semantics.Grammar grammar) {
        return switch (operator) {
            case "escape" -> 0;
            case "+", "-" -> 2;
            case "*", "/", "%" -> 3;
            case "^" -> 4;
            case "||", "->", "->>" -> grammar.concatenatesFirst() ? 5 : 1;
            default -> 1;
        };
    }
}
