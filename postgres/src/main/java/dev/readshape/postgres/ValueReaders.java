package dev.readshape.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.readshape.plan.value.ArrayLiterals;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Floats;
import dev.readshape.plan.value.JsonValues;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.value.ValueKind;
import dev.readshape.postgres.semantics.TextForms;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Reads the values that a client binds. A reader throws {@link Undecided} unless the server is sure to read the same. */
public final class ValueReaders {
    /** Reads a value that is not NULL. */
    @FunctionalInterface
    public interface Reader {
        Value read(byte[] bytes, int from, int to);
    }

    /** Only these can mean another value under other settings, or on another day. */
    private static final Pattern TIMED_TYPE = Pattern.compile("(?i)time|interval|range");

    private static final Pattern ZONED_TIME = Pattern.compile(".*:\\d\\d(\\.\\d+)?(Z|[+-][\\d:]+)|-?infinity");
    private static final int MOST_PLAIN_DIGITS = 18;
    private static final int MOST_NUMERIC_WEIGHT = 100;
    private static final int MOST_NUMERIC_SCALE = 400;

    private ValueReaders() {}

    /** Whether memory knows which texts the server accepts for the type. Any other is taken as it is spelt. */
    public static boolean isChecked(ColumnType type) {
        return requireNonNullElse(type.element(), type).kind().isComparable();
    }

    /** For a session whose time zone is UTC, or is not. */
    public static Reader text(ColumnType type, boolean isUtc) {
        Function<String, Value> parser = parser(type, isUtc);
        Reader general = (bytes, from, to) -> parser.apply(string(bytes, from, to));
        return type.kind().isInteger() ? (bytes, from, to) -> integer(type, bytes, from, to, general) : general;
    }

    public static Reader binary(ColumnType type) {
        return (bytes, from, to) -> {
            try {
                ByteBuffer in = ByteBuffer.wrap(bytes, from, to - from);
                Value value = binary(type, in);
                Undecided.unless(!in.hasRemaining());
                return value;
            } catch (BufferUnderflowException | ArithmeticException e) {
                throw new Undecided();
            }
        };
    }

    private static Function<String, Value> parser(ColumnType type, boolean isUtc) {
        ColumnType element = type.element();
        if (element != null) {
            Function<String, Value> each = parser(element, isUtc);
            return text -> ArrayLiterals.parse(text, item -> Optional.of(each.apply(item)))
                    .orElseThrow(Undecided::new);
        }
        if (!isChecked(type)) {
            boolean isPlain = type.kind() != ValueKind.OPAQUE
                    && !TIMED_TYPE.matcher(type.sql()).find();
            return text -> {
                Undecided.unless(isPlain);
                return type.kind() == ValueKind.JSON ? TextForms.reader(type).apply(text) : Value.of(text);
            };
        }
        Function<String, Value> reader = TextForms.reader(type);
        return text -> {
            Undecided.unless(isUtc
                    || type.kind() != ValueKind.TIMESTAMP_TZ
                    || ZONED_TIME.matcher(text).matches());
            Value value = reader.apply(text);
            // A cell does not hold the sign of a zero.
            Undecided.unless(type.kind() != ValueKind.FLOAT || !text.startsWith("-") || value.asDouble() != 0);
            return value;
        };
    }

    /** Nearly every key is such a number. */
    private static Value integer(ColumnType type, byte[] bytes, int from, int to, Reader general) {
        long number = 0;
        boolean isPlain = from < to && to - from <= MOST_PLAIN_DIGITS;
        for (int at = from; isPlain && at < to; at++) {
            isPlain = bytes[at] >= '0' && bytes[at] <= '9';
            number = number * 10 + bytes[at] - '0';
        }
        Value value = isPlain ? Value.of(number) : general.read(bytes, from, to);
        Undecided.unless(type.canHold(value));
        return value;
    }

    private static Value binary(ColumnType type, ByteBuffer in) {
        return switch (type.kind()) {
            case BOOLEAN -> in.get() != 0 ? Value.TRUE : Value.FALSE;
            case SMALLINT -> Value.of(in.getShort());
            case INTEGER -> Value.of(in.getInt());
            case BIGINT -> Value.of(in.getLong());
            case DECIMAL -> numeric(in);
            case FLOAT -> type.sql().equals("real") ? floating(in.getFloat(), true) : floating(in.getDouble(), false);
            case TEXT, PADDED_TEXT, ENUM -> {
                byte[] text = take(in, in.remaining());
                yield type.parse(string(text, 0, text.length)).orElseThrow(Undecided::new);
            }
            case DATE -> time(Math.multiplyExact(in.getInt(), ValueWriters.MICROS_PER_DAY), type);
            case TIMESTAMP, TIMESTAMP_TZ -> time(in.getLong(), type);
            case UUID ->
                type.parse(new UUID(in.getLong(), in.getLong()).toString()).orElseThrow();
            case BYTES ->
                type.parse("\\x" + HexFormat.of().formatHex(take(in, in.remaining())))
                        .orElseThrow();
            case ARRAY -> array(requireNonNull(type.element()), in);
            default -> throw new Undecided();
        };
    }

    private static Value time(long micros, ColumnType type) {
        Undecided.unless(Math.abs(micros) != Long.MAX_VALUE);
        return Value.ofMicros(micros, type.kind());
    }

    private static Value floating(double number, boolean single) {
        Undecided.unless(Double.isFinite(number) && Double.compare(number, -0.0) != 0);
        return Floats.of(new BigDecimal(number), single);
    }

    /** Its digits are in base 10,000. */
    private static Value numeric(ByteBuffer in) {
        int count = in.getShort();
        int weight = in.getShort();
        int sign = in.getShort();
        int scale = in.getShort();
        Undecided.unless(count >= 0 && count <= 2 * MOST_NUMERIC_WEIGHT && Math.abs(weight) <= MOST_NUMERIC_WEIGHT);
        Undecided.unless((sign == 0 || sign == ValueWriters.NEGATIVE) && scale >= 0 && scale <= MOST_NUMERIC_SCALE);
        BigDecimal number = BigDecimal.ZERO;
        for (int i = 0; i < count; i++) {
            int digit = in.getShort();
            Undecided.unless(digit >= 0 && digit < 10_000);
            number = number.add(BigDecimal.valueOf(digit, -4 * (weight - i)));
        }
        return Value.of((sign == 0 ? number : number.negate()).setScale(scale, RoundingMode.DOWN));
    }

    /** Only one of one dimension that starts at 1. */
    private static Value array(ColumnType element, ByteBuffer in) {
        int dimensions = in.getInt();
        Undecided.unless((dimensions == 0 || dimensions == 1)
                && (in.getInt() & ~1) == 0
                && ValueWriters.isOfType(in.getInt(), element));
        int count = dimensions == 0 ? 0 : in.getInt();
        Undecided.unless(count >= 0 && (dimensions == 0 || in.getInt() == 1));
        List<Value> values = new ArrayList<>();
        while (values.size() < count) {
            int length = in.getInt();
            values.add(length == -1 ? Value.NULL : binary(element).read(take(in, length), 0, length));
        }
        return JsonValues.array(values);
    }

    private static byte[] take(ByteBuffer in, int count) {
        Undecided.unless(count >= 0 && count <= in.remaining());
        byte[] bytes = new byte[count];
        in.get(bytes);
        return bytes;
    }

    private static String string(byte[] bytes, int from, int to) {
        Undecided.unless(Utf8.isValid(bytes, from, to));
        return new String(bytes, from, to - from, UTF_8);
    }
}
