package dev.readshape.postgres.semantics;

import dev.readshape.plan.Unsupported;
import dev.readshape.plan.value.ArrayLiterals;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.value.ValueKind;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;

/** The types' input and output functions, under the settings that every connection fixes. */
public final class TextForms {
    /** The spellings that are read here just as they are there. The database knows many more. */
    private static final Pattern INTEGER = Pattern.compile("[+-]?\\d{1,19}");

    private static final Pattern NUMBER =
            Pattern.compile("[+-]?(\\d{1,99}\\.?\\d{0,99}|\\.\\d{1,99})([eE][+-]?\\d{1,3})?|NaN|-?Infinity");
    private static final Pattern TIME = Pattern.compile(
            "\\d{4}-\\d\\d-\\d\\d([T ]\\d\\d:\\d\\d(:\\d\\d(\\.\\d{1,6})?)?(Z|[+-](0\\d|1[0-5])(:?[0-5]\\d)?)?)?|-?infinity");
    private static final Pattern UUID = Pattern.compile("\\p{XDigit}{8}(-?\\p{XDigit}{4}){4}\\p{XDigit}{8}");
    private static final Pattern TRUE = Pattern.compile("(?i)t|true|y|yes|on|1");
    private static final Pattern FALSE = Pattern.compile("(?i)f|false|n|no|off|0");

    /** A float with more digits before its point, or more zeros after it, is printed with an exponent. */
    private static final int MOST_PLAIN_REAL_DIGITS = 6;

    private static final int MOST_PLAIN_DOUBLE_DIGITS = 15;
    private static final int MOST_PLAIN_ZEROS = 3;

    private TextForms() {}

    public static Function<String, Value> reader(ColumnType type) {
        if (Types.isJson(type)) {
            return Jsonb::parse;
        }
        if (type.equals(Types.INTERVAL)) {
            return text -> Interval.parse(text).value();
        }
        return switch (type.kind()) {
            case TEXT, PADDED_TEXT, ENUM, BYTES -> text -> type.parse(text).orElseThrow(Undecided::new);
            case SMALLINT, INTEGER, BIGINT -> matching(INTEGER, type);
            case DECIMAL, FLOAT -> matching(NUMBER, type);
            case DATE, TIMESTAMP, TIMESTAMP_TZ -> matching(TIME, type);
            case UUID -> matching(UUID, type);
            case BOOLEAN ->
                text -> {
                    boolean truth = TRUE.matcher(text).matches();
                    Undecided.unless(truth || FALSE.matcher(text).matches());
                    return Call.truth(truth);
                };
            case ARRAY -> {
                Function<String, Value> element = reader(Types.elementOf(type));
                yield text -> ArrayLiterals.parse(text, item -> Optional.of(element.apply(item)))
                        .orElseThrow(Undecided::new);
            }
            default -> throw new Unsupported("a literal of type " + type.sql());
        };
    }

    public static Function<Value, String> writer(ColumnType type) {
        Unsupported.unless(type.kind() != ValueKind.PRINTED || type.equals(Types.INTERVAL), type.sql() + " as text");
        return switch (type.kind()) {
            case BOOLEAN -> value -> value.isTrue() ? "t" : "f";
            case TIMESTAMP, TIMESTAMP_TZ ->
                value -> value.plain().replace('T', ' ').replace("+00:00", "+00");
            case FLOAT ->
                value -> floating(value, type.equals(Types.REAL) ? MOST_PLAIN_REAL_DIGITS : MOST_PLAIN_DOUBLE_DIGITS);
            case JSON -> Jsonb::print;
            case ARRAY, OPAQUE -> throw new Unsupported(type.sql() + " as text");
            default -> Value::plain;
        };
    }

    private static Function<String, Value> matching(Pattern form, ColumnType type) {
        return text -> {
            Undecided.unless(form.matcher(text).matches());
            return type.parse(text).orElseThrow(Undecided::new);
        };
    }

    private static String floating(Value value, int mostDigits) {
        if (value.isNonFinite()) {
            return value.plain();
        }
        BigDecimal number = value.asDecimal();
        int digits = number.precision() - number.scale();
        // A cell does not hold the sign of a zero.
        Undecided.unless(number.signum() != 0 && digits <= mostDigits && digits >= -MOST_PLAIN_ZEROS);
        return number.toPlainString();
    }
}
