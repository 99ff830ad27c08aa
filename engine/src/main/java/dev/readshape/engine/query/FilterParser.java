package dev.readshape.engine.query;

import dev.readshape.engine.query.Condition.Operator;
import dev.readshape.engine.value.ClientValues;
import dev.readshape.engine.value.Literals;
import dev.readshape.engine.value.Value;
import dev.readshape.model.catalog.ColumnType;
import dev.readshape.model.catalog.ValueKind;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.error.Suggestions;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads {@code price=gte.10} and {@code or=(a.eq.1,and(b.not.is.null,c.in.(x,"y,z")))}. */
final class FilterParser {
    private static final List<String> OPERATORS =
            List.of("eq", "neq", "gt", "gte", "lt", "lte", "in", "is", "like", "ilike");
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

    Filter parse(Map<String, List<String>> parameters, Set<String> reserved) {
        List<Filter> filters = new ArrayList<>();
        parameters.forEach((name, values) -> {
            for (String value : reserved.contains(name) ? List.<String>of() : values) {
                Matcher junction = JUNCTION.matcher(name);
                filters.add(
                        junction.matches()
                                ? junction(junction, value, false, 1)
                                : condition(name, value, false, false));
            }
        });
        return new Filter.Junction(true, List.copyOf(filters));
    }

    private Filter junction(Matcher kind, String parenthesised, boolean outerNegation, int depth) {
        if (depth > MOST_DEPTH) {
            throw tooLarge();
        }
        boolean negated = outerNegation != (kind.group(1) != null);
        List<Filter> parts = new ArrayList<>();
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
            throw Query.invalid(kind.group(2) + " has no conditions", "write or=(price.lt.10,price.is.null)");
        }
        return new Filter.Junction(kind.group(2).equals("and") != negated, parts);
    }

    private Filter condition(String name, String text, boolean outerNegation, boolean mayBeQuoted) {
        if (++conditions > MOST_CONDITIONS) {
            throw tooLarge();
        }
        Columns.Plain column = columns.plain(name);
        Matcher test = TEST.matcher(text);
        String operator = test.matches() ? test.group(2) : text;
        if (!test.matches() || !OPERATORS.contains(operator)) {
            String value = test.matches() && operator.chars().allMatch(Character::isLetter) ? test.group(3) : text;
            throw Query.invalid(
                    "cannot read the filter %s=%s".formatted(name, text),
                    "write operator.value, such as %s=eq.%s; %s"
                            .formatted(name, value, Suggestions.hint(operator, OPERATORS)));
        }
        boolean negated = outerNegation != (test.group(1) != null);
        String written = test.group(3);
        if (operator.equals("in")) {
            return new Condition(column, Operator.IN, negated, listed(column, written));
        }
        boolean quoted = mayBeQuoted && CommaList.isQuoted(written);
        String operand = mayBeQuoted ? CommaList.unquote(written) : written;
        return switch (operator) {
            case "eq", "neq" ->
                new Condition(
                        column, Operator.IN, negated != operator.equals("neq"), spellings(column, operand, quoted));
            case "is" -> new Condition(column, is(column, operand), negated, List.of());
            case "like", "ilike" ->
                new Condition(column, operator(operator), negated, List.of(pattern(column, operand)));
            default ->
                new Condition(
                        column,
                        operator(operator),
                        negated,
                        spellings(column, operand, false).subList(0, 1));
        };
    }

    private List<Value> listed(Columns.Plain column, String parenthesised) {
        List<String> items = CommaList.inParentheses(parenthesised);
        listedValues += items.size();
        if (listedValues > MOST_LISTED_VALUES) {
            throw Query.invalid(
                    "the filter lists more than %d values".formatted(MOST_LISTED_VALUES),
                    "split it into several queries");
        }
        return items.stream()
                .flatMap(item -> listedValue(column, item).stream())
                .toList();
    }

    /** A space after a comma could be part of a text, or only a habit. */
    private static List<Value> listedValue(Columns.Plain column, String item) {
        boolean quoted = CommaList.isQuoted(item);
        ValueKind kind = column.type().kind();
        boolean spacesCount = !(kind.isExactNumber()
                || kind == ValueKind.FLOAT
                || column.type().trait() == ColumnType.Trait.MEANT_FOR_NUMBERS);
        if (spacesCount && !quoted && item.startsWith(" ")) {
            throw CommaList.unclear("," + item);
        }
        return spellings(column, CommaList.unquote(spacesCount ? item : item.strip()), quoted);
    }

    private static Operator operator(String name) {
        return Operator.valueOf(name.toUpperCase(Locale.ROOT));
    }

    private static Operator is(Columns.Plain column, String operand) {
        String word = operand.toLowerCase(Locale.ROOT);
        boolean truthValued = column.type().kind() == ValueKind.BOOLEAN
                || column.type().kind().isDynamic();
        if (word.equals("null") || (truthValued && (word.equals("true") || word.equals("false")))) {
            return operator("is_" + word);
        }
        throw Query.invalid(
                "%s cannot be tested with is.%s".formatted(column.name(), operand),
                truthValued ? "use is.null, is.true or is.false" : "use is.null");
    }

    private static Value pattern(Columns.Plain column, String operand) {
        ValueKind kind = column.type().kind();
        if (!(kind.isDynamic() || kind == ValueKind.TEXT || kind == ValueKind.PADDED_TEXT || kind == ValueKind.PRINTED)
                || operand.indexOf('\0') >= 0) {
            throw Query.invalid(
                    "%s cannot be matched with this pattern".formatted(column.name()),
                    "like and ilike work on text; use eq, gte or lt");
        }
        if (operand.length() > MOST_PATTERN_CHARS) {
            throw Query.invalid("a pattern may have %d characters".formatted(MOST_PATTERN_CHARS), "shorten it");
        }
        return Value.of(operand);
    }

    /** The values that some text can stand for. Where SQLite has no type to go by, digits are a number or text. */
    private static List<Value> spellings(Columns.Plain column, String text, boolean quoted) {
        ColumnType type = column.type();
        Value value =
                ClientValues.parse(type, text).orElseThrow(() -> ClientValues.notAValue(column.name(), type, text));
        if (!type.kind().isDynamic() || type.kind() == ValueKind.ANY_TEXT) {
            return List.of(value);
        }
        Value number = switch (text) {
            case "true" -> Value.of(1);
            case "false" -> Value.of(0);
            case "Infinity", "-Infinity" -> Value.of(Double.parseDouble(text));
            default -> Literals.numberOrText(text);
        };
        if (!number.isText()) {
            return value.isText() ? List.of(number, value) : List.of(value);
        }
        if (!quoted && ClientValues.isStrayText(type, text)) {
            throw Query.invalid(
                    "%s is not a number, which %s holds".formatted(text, column.name()),
                    "correct the value; to find text that is stored there, write in.(\"%s\")".formatted(text));
        }
        return List.of(value);
    }

    private static ReadshapeException tooLarge() {
        return Query.invalid(
                "the filter has more than %d conditions or %d levels".formatted(MOST_CONDITIONS, MOST_DEPTH),
                "use in.(...) for many values");
    }
}
