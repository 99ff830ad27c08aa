package dev.readshape.sqlite;

import static dev.readshape.sqlite.SqliteValues.asText;
import static dev.readshape.sqlite.SqliteValues.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.readshape.plan.Expr;
import dev.readshape.plan.SqlFunction;
import dev.readshape.plan.TextFunctions;
import dev.readshape.plan.value.LikePattern;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** SQLite's operators and functions on text. They read a number as its digits. */
final class SqliteStrings {
    /** SQLite refuses patterns of more than 50,000 bytes. */
    private static final int MOST_PATTERN_CHARS = 10_000;

    private SqliteStrings() {}

    static Optional<Expr> call(String name, List<Expr> arguments) {
        SqlFunction.Body text = givingText(name);
        SqlFunction.Body number = givingNumbers(name);
        SqlFunction.Body lenient = takingNulls(name);
        if (text != null) {
            return Optional.of(SqlFunction.strict(name, SqliteTypes.TEXT, arguments, text));
        }
        if (number != null) {
            return Optional.of(SqlFunction.strict(name, SqliteTypes.NUMBER, arguments, number));
        }
        return Optional.ofNullable(lenient).map(body -> new SqlFunction(name, SqliteTypes.TEXT, body).of(arguments));
    }

    /** {@code like} or {@code glob}, with the text first. These are not strict, since a blob matches nothing, not even NULL. */
    static Expr match(String name, List<Expr> operands) {
        return new SqlFunction(name, SqliteTypes.NUMBER, values -> {
                    Undecided.unless(Stream.of(values).noneMatch(Value::isBytes));
                    String escape = values.length < 3 || values[2].isNull() ? "" : text(values[2]);
                    Undecided.unless(values.length < 3 || TextFunctions.length(escape) == 1);
                    Undecided.unless(values[1].isNull() || text(values[1]).length() <= MOST_PATTERN_CHARS);
                    if (values[0].isNull() || values[1].isNull()) {
                        return Value.NULL;
                    }
                    boolean matches = name.equals("like")
                            ? TextFunctions.like(texts(values), escape, true, SqliteTypes.TEXT)
                            : glob(text(values[1])).matches(Value.of(text(values[0])), SqliteTypes.TEXT);
                    return SqliteTypes.TEXT.rules().truth(matches);
                })
                .of(operands);
    }

    private static SqlFunction.@Nullable Body givingText(String name) {
        return switch (name) {
            case "||" -> values -> TextFunctions.join(Stream.of(values).map(SqliteValues::text));
            case "lower", "upper" ->
                values -> Value.of(TextFunctions.withCase(TextFunctions.text(asText(values[0])), name.equals("upper")));
            case "substr", "substring" -> SqliteStrings::substring;
            case "trim", "ltrim", "rtrim" ->
                values -> TextFunctions.trim(texts(values), !name.equals("rtrim"), !name.equals("ltrim"));
            default -> null;
        };
    }

    private static SqlFunction.@Nullable Body givingNumbers(String name) {
        return switch (name) {
            case "length" ->
                values -> Value.of(
                        values[0].isBytes() ? values[0].asBytes().length : TextFunctions.length(text(values[0])));
            case "octet_length" -> values -> Value.of(bytes(values[0]).length);
            case "instr" -> values -> TextFunctions.position(texts(values));
            case "unicode" ->
                values -> text(values[0]).isEmpty()
                        ? Value.NULL
                        : Value.of(text(values[0]).codePointAt(0));
            default -> null;
        };
    }

    private static SqlFunction.@Nullable Body takingNulls(String name) {
        return switch (name) {
            case "typeof" -> values -> Value.of(storageClass(values[0]));
            case "hex" ->
                values -> Value.of(
                        values[0].isNull() ? "" : HexFormat.of().withUpperCase().formatHex(bytes(values[0])));
            case "replace" -> SqliteStrings::replace;
            case "concat" -> values -> joined("", Stream.of(values));
            case "concat_ws" ->
                values -> values[0].isNull()
                        ? Value.NULL
                        : joined(text(values[0]), Stream.of(values).skip(1));
            default -> null;
        };
    }

    private static Value joined(String separator, Stream<Value> parts) {
        return TextFunctions.join(Stream.of(
                parts.filter(part -> !part.isNull()).map(SqliteValues::text).collect(joining(separator))));
    }

    /** A negative start counts from the end, and a negative length backwards from the start. */
    private static Value substring(Value[] values) {
        String text = text(values[0]);
        long start = TextFunctions.integer(Value.of(SqliteValues.integer(values[1])));
        long length = values.length > 2
                ? TextFunctions.integer(Value.of(SqliteValues.integer(values[2])))
                : Integer.MAX_VALUE;
        Undecided.unless(values.length > 2 || start > -1_000_000);
        long from = start < 0 ? TextFunctions.length(text) + start : start - 1;
        return TextFunctions.slice(text, from + Math.min(0, length), from + Math.max(0, length));
    }

    /** With nothing to find, it gives the text before it has looked at the replacement. */
    private static Value replace(Value[] values) {
        if (values[0].isNull() || values[1].isNull()) {
            return Value.NULL;
        }
        if (text(values[1]).isEmpty()) {
            return Value.of(TextFunctions.text(values[0]));
        }
        return values[2].isNull() ? Value.NULL : TextFunctions.replace(texts(values));
    }

    private static LikePattern glob(String pattern) {
        Undecided.unless(pattern.indexOf('[') < 0);
        return new LikePattern(pattern.replaceAll("[\\\\%_]", "\\\\$0").replace('?', '_'), false);
    }

    private static String storageClass(Value value) {
        if (SqliteValues.isNumber(value)) {
            return value.isInteger() ? "integer" : "real";
        }
        return value.isNull() ? "null" : value.isText() ? "text" : "blob";
    }

    private static byte[] bytes(Value value) {
        return value.isBytes() ? value.asBytes() : text(value).getBytes(UTF_8);
    }

    private static Value[] texts(Value[] values) {
        return Stream.of(values).map(SqliteValues::asText).toArray(Value[]::new);
    }
}
