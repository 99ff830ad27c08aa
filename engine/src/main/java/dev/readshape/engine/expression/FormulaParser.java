package dev.readshape.engine.expression;

import dev.readshape.engine.value.Literals;
import dev.readshape.engine.value.Undecided;
import dev.readshape.engine.value.Value;
import dev.readshape.model.catalog.Collation;
import dev.readshape.model.catalog.ColumnType;
import dev.readshape.model.catalog.ValueKind;
import dev.readshape.model.sql.Expression;
import dev.readshape.model.sql.Token;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * Parses the subset of SQL that both databases read alike, and throws {@link Undecided} at anything else. The database
 * has already accepted the expression, so nothing here is an error.
 */
final class FormulaParser {
    private static final List<String> COMPARISONS = List.of("=", "==", "<>", "!=", "<", "<=", ">", ">=");
    private static final Pattern PLAIN_NUMBER = Pattern.compile("\\d{1,15}|(?=.{2,16}$)\\d*\\.\\d*");
    private static final int MOST_TOKENS = 1000;

    private final List<Token> tokens;
    private final List<Token.Reference> references;
    private final ColumnType resultType;
    private final Logic logic;
    private int next;

    FormulaParser(Expression expression) {
        tokens = expression.words();
        references = expression.references();
        resultType = expression.type();
        logic = new Logic(resultType.kind().isDynamic());
    }

    Formula parse() {
        require(tokens.size() <= MOST_TOKENS);
        Term term = disjunction().like(Term.of(resultType, Term.NULL.formula()));
        require(next == tokens.size() && (logic.dynamic() || term.kind() == resultType.kind()));
        return term.formula();
    }

    private Term disjunction() {
        return logic.or(separatedBy("or", () -> logic.and(separatedBy("and", this::negation))));
    }

    private Term negation() {
        return skip("not") ? logic.not(negation()) : predicate();
    }

    /** Comparisons do not chain here, since the databases rank them differently. */
    private Term predicate() {
        Term left = sum();
        for (String operator : COMPARISONS) {
            if (skip(operator)) {
                return logic.compare(operator, left, sum());
            }
        }
        boolean is = skip("is");
        boolean negated = skip("not");
        Term test;
        if (is) {
            require(skip("null"));
            test = logic.isNull(left);
        } else if (skip("between")) {
            Term low = logic.compare(">=", left, sum());
            require(skip("and"));
            test = logic.and(List.of(low, logic.compare("<=", left, sum())));
        } else if (skip("in")) {
            test = logic.or(arguments().stream()
                    .map(item -> logic.compare("=", left, item))
                    .toList());
        } else {
            require(!negated);
            test = left;
        }
        return negated ? logic.not(test) : test;
    }

    private Term sum() {
        return chain("+-", () -> chain("*/%", this::signed));
    }

    private Term chain(String operators, Supplier<Term> operand) {
        Term term = operand.get();
        while (peek().is(Token.Kind.SYMBOL) && operators.contains(peek().text())) {
            char operator = tokens.get(next++).text().charAt(0);
            term = Arithmetic.binary(operator, term, operand.get());
        }
        return term;
    }

    private Term signed() {
        return skip("-") ? Arithmetic.negate(signed()) : primary();
    }

    private Term primary() {
        if (skip("(")) {
            Term inner = disjunction();
            require(skip(")"));
            return inner;
        }
        Token token = peek();
        next++;
        if (token instanceof Token.Reference reference) {
            int index = references.indexOf(reference);
            return Term.of(reference.type(), inputs -> inputs.get(index));
        }
        Token.Plain plain = (Token.Plain) token;
        return switch (plain.kind()) {
            case NUMBER -> number(plain.text());
            case STRING ->
                logic.dynamic()
                        ? Term.constant(ValueKind.ANY, Value.of(plain.content()))
                        : new Term(Term.NULL.formula(), null, plain.content());
            case WORD -> word(plain.text().toLowerCase(Locale.ROOT));
            default -> throw new Undecided();
        };
    }

    private Term number(String text) {
        require(PLAIN_NUMBER.matcher(text).matches());
        if (logic.dynamic()) {
            return Term.constant(ValueKind.ANY, Literals.numberOrText(text));
        }
        Value value = Value.of(new BigDecimal(text));
        ValueKind whole = Literals.fits(value, ValueKind.INTEGER) ? ValueKind.INTEGER : ValueKind.BIGINT;
        return Term.constant(text.contains(".") ? ValueKind.DECIMAL : whole, value);
    }

    private Term word(String word) {
        return switch (word) {
            case "null" -> Term.NULL;
            case "true", "false" -> logic.constant(word.equals("true"));
            case "case" -> searchedCase();
            case "abs" -> Arithmetic.abs(arguments().get(0));
            case "round" -> round(arguments());
            case "coalesce" -> {
                List<Term> choices = arguments();
                yield firstOf(
                        choices.stream()
                                .map(choice -> logic.not(logic.isNull(choice.like(choices.get(0)))))
                                .toList(),
                        choices);
            }
            default -> throw new Undecided();
        };
    }

    private Term round(List<Term> arguments) {
        if (arguments.size() == 2) {
            return Arithmetic.round(arguments.get(0), arguments.get(1));
        }
        require(!arguments.get(0).kind().isInteger()); // PostgreSQL would make it a double.
        return Arithmetic.round(arguments.get(0), number("0"));
    }

    private Term searchedCase() {
        List<Term> conditions = new ArrayList<>();
        List<Term> results = new ArrayList<>();
        while (skip("when")) {
            conditions.add(disjunction());
            require(skip("then"));
            results.add(disjunction());
        }
        if (skip("else")) {
            conditions.add(logic.constant(true));
            results.add(disjunction());
        }
        require(skip("end"));
        return firstOf(conditions, results);
    }

    private static Term firstOf(List<Term> conditions, List<Term> results) {
        ColumnType type = results.stream()
                .map(Term::type)
                .filter(Objects::nonNull)
                .reduce(Term::common)
                .orElse(ColumnType.of("text", ValueKind.TEXT).with(Collation.LINGUISTIC, ""));
        Term model = Term.of(type, Term.NULL.formula());
        List<Term> typed = results.stream().map(result -> result.like(model)).toList();
        return Term.of(type.kind().isDynamic() ? ColumnType.of("", ValueKind.ANY) : type, inputs -> {
            for (int i = 0; i < typed.size(); i++) {
                if (conditions.get(i).formula().accepts(inputs)) {
                    return typed.get(i).evaluate(inputs);
                }
            }
            return Value.NULL;
        });
    }

    private List<Term> arguments() {
        require(skip("("));
        List<Term> arguments = separatedBy(",", this::disjunction);
        require(skip(")"));
        return arguments;
    }

    private List<Term> separatedBy(String separator, Supplier<Term> item) {
        List<Term> items = new ArrayList<>();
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
