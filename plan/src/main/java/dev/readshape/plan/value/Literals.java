package dev.readshape.plan.value;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;

/** Turns text into cells: what PostgreSQL prints, and what users write in a URL or a model. */
public final class Literals {
    private static final Pattern NUMBER = Pattern.compile("[+-]?(\\d++\\.?\\d*+|\\.\\d++)([eE][+-]?\\d{1,4})?");

    private static final int MOST_SMALL_DIGITS = 18;

    private Literals() {}

    static Optional<Value> parse(ColumnType type, String text) {
        ValueKind kind = type.kind();
        if (text.indexOf('\0') >= 0 || (kind == ValueKind.ENUM && !type.labels().contains(text))) {
            return Optional.empty();
        }
        try {
            byte[] utf8 = text.getBytes(UTF_8);
            Value value = Value.written(out -> write(kind, utf8, 0, utf8.length, out));
            if (kind == ValueKind.FLOAT && value.isExactNumber()) {
                return Floats.nearest(value.asDecimal(), type.sql().equals("real"))
                        .map(Value::of);
            }
            return kind.isInteger() && !fits(value, kind) ? Optional.empty() : Optional.of(value);
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    /** Whether a value is within the range of an integer type. */
    static boolean fits(Value value, ValueKind kind) {
        return value.isInteger()
                && switch (kind) {
                    case SMALLINT -> value.asLong() == (short) value.asLong();
                    case INTEGER -> value.asLong() == (int) value.asLong();
                    default -> true;
                };
    }

    /**
     * Appends the cell for a scalar's text. Kinds with no packed form stay text.
     *
     * @throws IllegalArgumentException if the text is no value of that kind
     */
    public static void write(ValueKind kind, byte[] text, int from, int to, Buffer out) {
        switch (kind) {
            case SMALLINT, INTEGER, BIGINT, DECIMAL, FLOAT -> number(text, from, to, out);
            case DATE -> time(Tag.DATE, text, from, to, out);
            case TIMESTAMP -> time(Tag.TIMESTAMP, text, from, to, out);
            case TIMESTAMP_TZ -> time(Tag.TIMESTAMP_TZ, text, from, to, out);
            case BOOLEAN -> CellWriter.truth(truth(ascii(text, from, to)), out);
            case UUID -> {
                byte[] uuid = HexFormat.of().parseHex(ascii(text, from, to).replace("-", ""));
                require(uuid.length == Tag.fixedBytes(Tag.UUID));
                out.put(Tag.UUID).put(uuid);
            }
            case BYTES -> {
                String hex = ascii(text, from, to);
                require(hex.startsWith("\\x"));
                CellWriter.bytes(HexFormat.of().parseHex(hex.substring(2)), out);
            }
            default -> CellWriter.text(text, from, to, out);
        }
    }

    private static void time(int tag, byte[] text, int from, int to, Buffer out) {
        CellWriter.fixed(tag, new TimeParser(text, from, to).parse(tag), out);
    }

    private static boolean truth(String text) {
        boolean isTrue = text.equals("t") || text.equalsIgnoreCase("true");
        require(isTrue || text.equals("f") || text.equalsIgnoreCase("false"));
        return isTrue;
    }

    private static void number(byte[] text, int from, int to, Buffer out) {
        int start = from < to && text[from] == '-' ? from + 1 : from;
        boolean small = start < to && to - start <= MOST_SMALL_DIGITS;
        long unscaled = 0;
        int scale = 0;
        for (int at = start; small && at < to; at++) {
            if (text[at] == '.' && scale == 0 && at + 1 < to) {
                scale = to - at - 1;
            } else {
                small = text[at] >= '0' && text[at] <= '9';
                unscaled = unscaled * 10 + text[at] - '0';
            }
        }
        if (small) {
            CellWriter.decimal(start == from ? unscaled : -unscaled, scale, out);
            return;
        }
        String written = ascii(text, from, to);
        if (NUMBER.matcher(written).matches()) {
            CellWriter.decimal(new BigDecimal(written), out);
        } else {
            require(List.of("NaN", "Infinity", "-Infinity").contains(written));
            CellWriter.real(Double.parseDouble(written), out);
        }
    }

    private static String ascii(byte[] text, int from, int to) {
        return new String(text, from, to - from, US_ASCII);
    }

    private static void require(boolean condition) {
        if (!condition) {
            throw new IllegalArgumentException("the text is no value of this type");
        }
    }
}
