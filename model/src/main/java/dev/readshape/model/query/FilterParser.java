package dev.readshape.model.query;

import static java.util.Objects.requireNonNull;

import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.error.Suggestions;
import dev.readshape.plan.Expr;
import dev.readshape.plan.Expr.Comparison.Operator;
import dev.readshape.plan.value.ClientValues;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.LikePattern;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.value.ValueKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads {@code price=gte.10} and {@code or=(a.eq.1,and(b.not.is.null,c.in.(x,"y,z")))}. */
final class FilterParser {
    private static final List<String> OPERATORS =
            List.of("eq", "neq", "gt", "gte", "lt", "lte", "in", "is", "like", "ilike");
    private static final Map<String, Operator> RANGES =
            Map.of("gt", Operator.GREATER, "gte", Operator.AT_LEAST, "lt", Operator.LESS, "lte", Operator.AT_MOST);
    private static final Pattern JUNCTION = Pattern.compile("(not\\.)?(and|or)");
    private static final Pattern TEST = Pattern.compile("(not\\.)?([^.]*)\\.(.*)", Pattern.DOTALL);
    private static final int MOST_DEPTH = 16;
    private static final int MOST_CONDITIONS = 200;
    private static final int MOST_LISTED_VALUES = 5000;
    private static final int MOST_PATTERN_CHARS = 1000;

    private final Columns columns;
    private int conditions;
    private int listedValues;

    FilterParser(Columns columns) {
        this.columns = columns;
    }

    /** Whether a parameter's value starts with an operator. */
    static boolean isTest(String text) {
        Matcher test = TEST.matcher(text);
        return test.matches() && OPERATORS.contains(test.group(2));
    }

    Expr.Junction parse(Map<String, List<String>> parameters, Set<String> reserved) {
        List<Expr> filters = new ArrayList<>();
        parameters.forEach((name, values) -> {
            for (String value : reserved.contains(name) ? List.<String>of() : values) {
                Matcher junction = JUNCTION.matcher(name);
                filters.add(
                        junction.matches()
                                ? junction(junction, value, false, 1)
                                : condition(name, value, false, false));
            }
        });
        return new Expr.Junction(true, List.copyOf(filters));
    }

    private Expr junction(Matcher kind, String parenthesised, boolean outerNegation, int depth) {
        if (depth > MOST_DEPTH) {
            throw tooLarge();
        }
        boolean negated = outerNegation != (kind.group(1) != null);
        List<Expr> parts = new ArrayList<>();
        for (String part : CommaList.inParentheses(parenthesised)) {
            Matcher inner = JUNCTION.matcher(part.stripLeading());
            if (inner.lookingAt() && part.stripLeading().startsWith("(", inner.end())) {
                parts.add(junction(inner, part.strip().substring(inner.end()), negated, depth + 1));
            } else {
                List<String> nameAndTest = CommaList.cutAt('.', part.stripLeading());
                parts.add(condition(CommaList.unquote(nameAndTest.get(0)), nameAndTest.get(1), negated, true));
            }
        }
        if (parts.isEmpty()) {
            throw Columns.invalid(kind.group(2) + " has no conditions", "write or=(price.lt.10,price.is.null)");
        }
        return new Expr.Junction(kind.group(2).equals("and") != negated, parts);
    }

    private Expr condition(String name, String text, boolean outerNegation, boolean mayBeQuoted) {
        if (++conditions > MOST_CONDITIONS) {
            throw tooLarge();
        }
        Expr.Input column = columns.requirePlain(columns.named(name));
        Matcher test = TEST.matcher(text);
        String operator = test.matches() ? test.group(2) : text;
        if (!test.matches() || !OPERATORS.contains(operator)) {
            String value = test.matches() && operator.chars().allMatch(Character::isLetter) ? test.group(3) : text;
            throw Columns.invalid(
                    "cannot read the filter %s=%s".formatted(name, text),
                    "write operator.value, such as %s=eq.%s; %s"
                            .formatted(name, value, Suggestions.hint(operator, OPERATORS)));
        }
        Expr condition = test(column, operator, test.group(3), mayBeQuoted);
        return outerNegation ^ (test.group(1) != null) ^ operator.equals("neq") ? new Expr.Not(condition) : condition;
    }

    private Expr test(Expr.Input column, String operator, String written, boolean mayBeQuoted) {
        if (operator.equals("in")) {
            return Expr.In.of(column, listed(column, written));
        }
        String operand = mayBeQuoted ? CommaList.unquote(written) : written;
        return switch (operator) {
            case "eq", "neq" ->
                Expr.In.of(column, operands(column, operand, mayBeQuoted && CommaList.isQuoted(written)));
            case "is" -> is(column, operand);
            case "like", "ilike" -> new Expr.Like(column, pattern(column, operand, operator.equals("ilike")));
            default ->
                new Expr.Comparison(
                        requireNonNull(RANGES.get(operator)),
                        column,
                        operands(column, operand, false).get(0));
        };
    }

    private List<Value> listed(Expr.Input column, String parenthesised) {
        List<String> items = CommaList.inParentheses(parenthesised);
        listedValues += items.size();
        if (listedValues > MOST_LISTED_VALUES) {
            throw Columns.invalid(
                    "the filter lists more than %d values".formatted(MOST_LISTED_VALUES),
                    "split it into several queries");
        }
        return items.stream()
                .flatMap(item -> listedValue(column, item).stream())
                .toList();
    }

    /** A space after a comma could be part of a text, or only a habit. */
    private List<Value> listedValue(Expr.Input column, String item) {
        boolean quoted = CommaList.isQuoted(item);
        ValueKind kind = column.type().kind();
        boolean spacesCount = !(kind.isExactNumber()
                || kind == ValueKind.FLOAT
                || column.type().rules().isStray(" "));
        if (spacesCount && !quoted && item.startsWith(" ")) {
            throw CommaList.unclear("," + item);
        }
        return operands(column, CommaList.unquote(spacesCount ? item : item.strip()), quoted);
    }

    private Expr is(Expr.Input column, String operand) {
        String word = operand.toLowerCase(Locale.ROOT);
        boolean truthValued = column.type().rules().holds(column.type(), ValueKind.BOOLEAN);
        if (word.equals("null") || (truthValued && (word.equals("true") || word.equals("false")))) {
            return new Expr.Is(column, word.equals("null") ? null : word.equals("true"));
        }
        throw Columns.invalid(
                "%s cannot be tested with is.%s".formatted(columns.nameOf(column), operand),
                truthValued ? "use is.null, is.true or is.false" : "use is.null");
    }

    private LikePattern pattern(Expr.Input column, String operand, boolean ignoresCase) {
        ColumnType type = column.type();
        if (Stream.of(ValueKind.TEXT, ValueKind.PADDED_TEXT, ValueKind.PRINTED)
                        .noneMatch(kind -> type.rules().holds(type, kind))
                || operand.indexOf('\0') >= 0) {
            throw Columns.invalid(
                    "%s cannot be matched with this pattern".formatted(columns.nameOf(column)),
                    "like and ilike work on text; use eq, gte or lt");
        }
        if (operand.length() > MOST_PATTERN_CHARS) {
            throw Columns.invalid("a pattern may have %d characters".formatted(MOST_PATTERN_CHARS), "shorten it");
        }
        return new LikePattern(operand, ignoresCase);
    }

    /** The values that some text can stand for. Quotes say that text is meant, even among numbers. */
    private List<Value> operands(Expr.Input column, String text, boolean quoted) {
        ColumnType type = column.type();
        List<Value> values = type.rules().operands(type, ClientValues.checked(type, text));
        if (values.isEmpty()) {
            throw ClientValues.notAValue(columns.nameOf(column), type, text);
        }
        if (!quoted && type.rules().isStray(text)) {
            throw Columns.invalid(
                    "%s is not a number, which %s holds".formatted(text, columns.nameOf(column)),
                    "correct the value; to find text that is stored there, write in.(\"%s\")".formatted(text));
        }
        return values;
    }

    private static ReadshapeException tooLarge() {
        return Columns.invalid(
                "the filter has more than %d conditions or %d levels".formatted(MOST_CONDITIONS, MOST_DEPTH),
                "use in.(...) for many values");
    }
}
