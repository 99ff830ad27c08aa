package dev.readshape.plan.value;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;

/** Appends cells to a buffer, each in its one encoding. */
public final class CellWriter {
    private static final int MOST_SMALL_SCALE = 18;

    private CellWriter() {}

    public static void nothing(Buffer out) {
        out.put(Tag.NULL);
    }

    public static void copy(byte[] bytes, int at, Buffer out) {
        out.put(bytes, at, Cells.end(bytes, at));
    }

    public static void truth(boolean value, Buffer out) {
        out.put(value ? Tag.TRUE : Tag.FALSE);
    }

    public static void integer(long value, Buffer out) {
        if (value >= 0 && value < Tag.SHORT_TEXT - Tag.SMALL_INTEGER) {
            out.put(Tag.SMALL_INTEGER + (int) value);
        } else {
            int width = width(value);
            signed(value, width, out.put(Tag.INTEGER + width - 1));
        }
    }

    /** The scale is kept, since the database shows it. */
    public static void decimal(BigDecimal value, Buffer out) {
        BigDecimal plain = value.scale() < 0 ? value.setScale(0, RoundingMode.UNNECESSARY) : value;
        BigInteger unscaled = plain.unscaledValue();
        if (unscaled.bitLength() < Long.SIZE && plain.scale() <= MOST_SMALL_SCALE) {
            decimal(unscaled.longValue(), plain.scale(), out);
        } else {
            byte[] digits = plain.toPlainString().getBytes(US_ASCII);
            sized(Tag.BIG_DECIMAL, digits, 0, digits.length, out);
        }
    }

    /** The scale must be from 0 to 18. */
    public static void decimal(long unscaled, int scale, Buffer out) {
        if (scale == 0) {
            integer(unscaled, out);
        } else {
            int width = width(unscaled);
            signed(unscaled, width, out.put(Tag.DECIMAL + width - 1).put(scale));
        }
    }

    public static void real(double value, Buffer out) {
        if (Double.isFinite(value)) {
            fixed(Tag.REAL, Double.doubleToLongBits(value), out);
        } else {
            out.put(Double.isNaN(value) ? Tag.NAN : value > 0 ? Tag.INFINITY : Tag.NEGATIVE_INFINITY);
        }
    }

    public static void text(String value, Buffer out) {
        byte[] utf8 = value.getBytes(UTF_8);
        text(utf8, 0, utf8.length, out);
    }

    public static void text(byte[] utf8, int from, int to, Buffer out) {
        boolean rough = false;
        for (int i = from; i < to; i++) {
            rough |= CellJson.needsEscape(utf8[i]);
        }
        if (!rough && to - from < 256 - Tag.SHORT_TEXT) {
            out.put(Tag.SHORT_TEXT + to - from).put(utf8, from, to);
        } else {
            sized(rough ? Tag.ROUGH_TEXT : Tag.LONG_TEXT, utf8, from, to, out);
        }
    }

    public static void bytes(byte[] value, Buffer out) {
        sized(Tag.BYTES, value, 0, value.length, out);
    }

    /** The JSON is served as it is given. */
    public static void json(Buffer json, Buffer out) {
        sized(Tag.JSON, json.array(), 0, json.length(), out);
    }

    /** Takes microseconds since 2000, with the extreme numbers for the infinities, as PostgreSQL holds them. */
    public static void timestamp(ValueKind kind, long micros, Buffer out) {
        if (kind != ValueKind.TIMESTAMP && kind != ValueKind.TIMESTAMP_TZ) {
            throw new IllegalArgumentException("a timestamp is no value of this type");
        }
        int tag = kind == ValueKind.TIMESTAMP ? Tag.TIMESTAMP : Tag.TIMESTAMP_TZ;
        fixed(tag, Math.max(micros, -Times.infinity(tag)), out);
    }

    static void fixed(int tag, long value, Buffer out) {
        signed(value, Tag.fixedBytes(tag), out.put(tag));
    }

    private static void sized(int tag, byte[] content, int from, int to, Buffer out) {
        signed(to - from, Tag.LENGTH_BYTES, out.put(tag));
        out.put(content, from, to);
    }

    private static int width(long value) {
        return (Long.SIZE - Long.numberOfLeadingZeros(value < 0 ? ~value : value)) / 8 + 1;
    }

    private static void signed(long value, int width, Buffer out) {
        int at = out.extend(width);
        byte[] bytes = out.array();
        for (int i = 0; i < width; i++) {
            bytes[at + i] = (byte) (value >> (8 * (width - 1 - i)));
        }
    }
}
