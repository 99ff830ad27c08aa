package dev.readshape.model;

import static java.util.Objects.requireNonNull;

import dev.readshape.plan.Expr;
import dev.readshape.plan.Expr.Comparison.Operator;
import dev.readshape.plan.sql.Expression;
import dev.readshape.plan.sql.Token;
import dev.readshape.plan.value.CellOrder;
import dev.readshape.plan.value.Collation;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.TypeRules;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.value.ValueKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * Parses the subset of SQL that every source reads alike, and throws {@link Undecided} at anything else. The database has
 * already accepted the expression, so nothing here is an error.
 */
final class FormulaParser {
    /** The type of NULL, and of a string that takes its type from what it meets. */
    private static final ColumnType UNKNOWN = ColumnType.of("unknown", ValueKind.OPAQUE);

    private static final Map<String, Operator> COMPARISONS = Map.of(
            "=",
            Operator.EQUAL,
            "==",
            Operator.EQUAL,
            "<>",
            Operator.UNEQUAL,
            "!=",
            Operator.UNEQUAL,
            "<",
            Operator.LESS,
            "<=",
            Operator.AT_MOST,
            ">",
            Operator.GREATER,
            ">=",
            Operator.AT_LEAST);
    private static final Pattern PLAIN_NUMBER = Pattern.compile("\\d{1,15}|(?=.{2,16}$)\\d*\\.\\d*");
    private static final int MOST_TOKENS = 1000;

    private final List<Token> tokens;
    private final List<Token.Reference> references;
    private final TypeRules rules;
    private int next;

    private FormulaParser(Expression expression) {
        tokens = expression.words();
        references = expression.references();
        rules = expression.type().rules();
    }

    /** The expression over its references as inputs; empty where it goes beyond plain comparisons and exact arithmetic. */
    static Optional<Expr> parse(Expression expression) {
        try {
            FormulaParser parser = new FormulaParser(expression);
            require(parser.tokens.size() <= MOST_TOKENS);
            ColumnType type = expression.type();
            Expr formula = typed(parser.disjunction(), type);
            require(parser.next == parser.tokens.size()
                    && (formula.type().kind() == type.kind() || type.kind() == ValueKind.ANY));
            return Optional.of(formula);
        } catch (Undecided e) {
            return Optional.empty();
        }
    }

    private Expr disjunction() {
        return junction(false, separatedBy("or", () -> junction(true, separatedBy("and", this::negation))));
    }

    private Expr junction(boolean all, List<Expr> conditions) {
        return conditions.size() == 1
                ? conditions.get(0)
                : new Expr.Junction(
                        all, conditions.stream().map(this::condition).toList());
    }

    private Expr condition(Expr operand) {
        return typed(operand, rules.truthType());
    }

    private Expr negation() {
        return skip("not") ? new Expr.Not(condition(negation())) : predicate();
    }

    /** Comparisons do not chain here, since the databases rank them differently. */
    private Expr predicate() {
        Expr left = sum();
        if (peek().is(Token.Kind.SYMBOL) && COMPARISONS.containsKey(peek().text())) {
            return compare(requireNonNull(COMPARISONS.get(tokens.get(next++).text())), left, sum());
        }
        boolean is = skip("is");
        boolean negated = skip("not");
        Expr test;
        if (is) {
            // A composite value is NULL when all of its parts are.
            require(skip("null") && left.type().kind() != ValueKind.OPAQUE);
            test = new Expr.Is(left, null);
        } else if (skip("between")) {
            Expr low = compare(Operator.AT_LEAST, left, sum());
            require(skip("and"));
            test = junction(true, List.of(low, compare(Operator.AT_MOST, left, sum())));
        } else if (skip("in")) {
            test = junction(
                    false,
                    arguments().stream()
                            .map(item -> compare(Operator.EQUAL, left, item))
                            .toList());
        } else {
            require(!negated);
            test = left;
        }
        return negated ? new Expr.Not(test) : test;
    }

    private Expr compare(Operator operator, Expr first, Expr second) {
        Expr left = typed(first, second.type());
        Expr right = typed(second, first.type());
        ColumnType type = rules.comparedAs(left.type(), right.type());
        require(operator.isEquality() || type.hasPlainOrder());
        return new Expr.Comparison(operator, left, right, new CellOrder(type), true);
    }

    private Expr sum() {
        return chain("+-", () -> chain("*/%", this::signed));
    }

    private Expr chain(String operators, Supplier<Expr> operand) {
        Expr term = operand.get();
        while (peek().is(Token.Kind.SYMBOL) && operators.contains(peek().text())) {
            term = arithmetic(tokens.get(next++).text().charAt(0), term, operand.get());
        }
        return term;
    }

    private Expr arithmetic(char operator, Expr first, Expr second) {
        Expr left = typed(first, second.type());
        Expr right = typed(second, first.type());
        return new Expr.Arithmetic(operator, left, right, rules.calculatedAs(left.type(), right.type()));
    }

    private Expr signed() {
        if (!skip("-")) {
            return primary();
        }
        Expr operand = signed();
        return arithmetic('-', new Expr.Literal(Value.of(0), operand.type()), operand);
    }

    private Expr primary() {
        if (skip("(")) {
            Expr inner = disjunction();
            require(skip(")"));
            return inner;
        }
        Token token = peek();
        next++;
        if (token instanceof Token.Reference reference) {
            return new Expr.Input(references.indexOf(reference), reference.type());
        }
        Token.Plain plain = (Token.Plain) token;
        return switch (plain.kind()) {
            case NUMBER -> number(plain.text());
            case STRING ->
                new Expr.Literal(Value.of(plain.content()), rules.stringType().orElse(UNKNOWN));
            case WORD -> word(plain.text().toLowerCase(Locale.ROOT));
            default -> throw new Undecided();
        };
    }

    private Expr number(String text) {
        require(PLAIN_NUMBER.matcher(text).matches());
        return new Expr.Literal(rules.number(text), rules.numberType(text));
    }

    private Expr word(String word) {
        return switch (word) {
            case "null" -> new Expr.Literal(Value.NULL, rules.stringType().orElse(UNKNOWN));
            case "true", "false" -> new Expr.Literal(rules.truth(word.equals("true")), rules.truthType());
            case "case" -> searchedCase();
            case "abs" -> {
                Expr operand = arguments().get(0);
                yield new Expr.Abs(operand, rules.calculatedAs(operand.type(), operand.type()));
            }
            case "round" -> round(arguments());
            case "coalesce" -> {
                List<Expr> choices = arguments();
                yield new Expr.Coalesce(alike(choices), commonType(choices));
            }
            default -> throw new Undecided();
        };
    }

    private Expr round(List<Expr> arguments) {
        Expr operand = arguments.get(0);
        require(arguments.size() == 2 || !operand.type().kind().isInteger()); // It would become a double.
        Expr places = arguments.size() == 2 ? typed(arguments.get(1), rules.numberType("0")) : number("0");
        return new Expr.Round(operand, places, rules.calculatedAs(operand.type(), rules.numberType("0.0")));
    }

    private Expr searchedCase() {
        List<Expr> conditions = new ArrayList<>();
        List<Expr> results = new ArrayList<>();
        while (skip("when")) {
            conditions.add(condition(disjunction()));
            require(skip("then"));
            results.add(disjunction());
        }
        if (skip("else")) {
            conditions.add(word("true"));
            results.add(disjunction());
        }
        require(skip("end"));
        return new Expr.Case(conditions, alike(results), commonType(results));
    }

    private List<Expr> alike(List<Expr> choices) {
        ColumnType type = commonType(choices);
        return choices.stream().map(choice -> typed(choice, type)).toList();
    }

    private ColumnType commonType(List<Expr> choices) {
        List<ColumnType> known = choices.stream()
                .map(Expr::type)
                .filter(type -> !type.equals(UNKNOWN))
                .toList();
        return known.isEmpty()
                ? ColumnType.TEXT.with(Collation.LINGUISTIC, "")
                : known.stream().reduce(known.get(0), rules::common);
    }

    /** Gives a literal that has no type the wanted one. */
    private static Expr typed(Expr expr, ColumnType wanted) {
        if (!(expr instanceof Expr.Literal literal) || !literal.type().equals(UNKNOWN)) {
            return expr;
        }
        require(!wanted.equals(UNKNOWN));
        Value value = literal.value();
        return new Expr.Literal(
                value.isNull() ? value : wanted.parse(value.asText()).orElseThrow(Undecided::new), wanted);
    }

    private List<Expr> arguments() {
        require(skip("("));
        List<Expr> arguments = separatedBy(",", this::disjunction);
        require(skip(")"));
        return arguments;
    }

    private List<Expr> separatedBy(String separator, Supplier<Expr> item) {
        List<Expr> items = new ArrayList<>();
        do {
            items.add(item.get());
        } while (skip(separator));
        return items;
    }

    private Token peek() {
        return next < tokens.size() ? tokens.get(next) : new Token.Plain(Token.Kind.SPACE, " ");
    }

    private boolean skip(String keywordOrSymbol) {
        boolean found = peek().is(keywordOrSymbol);
        next += found ? 1 : 0;
        return found;
    }

    private static void require(boolean condition) {
        if (!condition) {
            throw new Undecided();
        }
    }
}
