package dev.readshape.plan.value;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Writes cells as compact JSON, spelled as PostgreSQL's {@code to_jsonb} spells them. */
public final class CellJson {
    public static final byte[] NULL = "null".getBytes(US_ASCII);

    private static final byte[][] CONSTANTS = Stream.of(
                    "null", "false", "true", "\"-Infinity\"", "\"Infinity\"", "\"NaN\"")
            .map(json -> json.getBytes(US_ASCII))
            .toArray(byte[][]::new);
    private static final byte[] HEX = "0123456789abcdef".getBytes(US_ASCII);
    private static final long[] POWERS_OF_TEN =
            LongStream.iterate(1, power -> power * 10).limit(19).toArray();

    private CellJson() {}

    public static void write(byte[] bytes, int at, Buffer out) {
        int tag = Cells.tag(bytes, at);
        if (tag >= Tag.SHORT_TEXT) {
            quoted(bytes, at + 1, tag - Tag.SHORT_TEXT, out);
        } else if (Tag.isInteger(tag)) {
            out.putDecimal(Cells.number(bytes, at));
        } else if (Tag.isTime(tag)) {
            Times.writeJson(tag, Cells.number(bytes, at), out);
        } else if (Tag.isSmallDecimal(tag)) {
            decimal(Cells.number(bytes, at), Cells.scale(bytes, at), out);
        } else if (tag < CONSTANTS.length) {
            out.put(CONSTANTS[tag]);
        } else {
            writeUncommon(tag, bytes, at, out);
        }
    }

    /** Text as a JSON string. */
    public static String quote(String text) {
        return Value.of(text).json();
    }

    /** Writes {@code unscaled / 10^scale} with all of its places, for a scale from 0 to 18. */
    public static void decimal(long unscaled, int scale, Buffer out) {
        long whole = unscaled / POWERS_OF_TEN[scale];
        if (unscaled < 0 && whole == 0) {
            out.put('-');
        }
        out.putDecimal(whole);
        if (scale > 0) {
            out.put('.').putDigits(Math.abs(unscaled % POWERS_OF_TEN[scale]), scale);
        }
    }

    static boolean needsEscape(byte character) {
        return (character & 0xFF) < ' ' || character == '"' || character == '\\';
    }

    private static void writeUncommon(int tag, byte[] bytes, int at, Buffer out) {
        int from = Cells.content(bytes, at);
        int to = Cells.end(bytes, at);
        switch (tag) {
            case Tag.LONG_TEXT -> quoted(bytes, from, to - from, out);
            case Tag.ROUGH_TEXT -> escaped(bytes, from, to, out);
            case Tag.REAL -> out.put(NumberOutput.toString(new Value(bytes, at).asDouble(), true));
            case Tag.BYTES -> hex(bytes, from, to, out.put("\"\\\\x")).put('"');
            case Tag.UUID -> {
                hex(bytes, from, from + 4, out.put('"'));
                for (int group = from + 4; group < from + 10; group += 2) {
                    hex(bytes, group, group + 2, out.put('-'));
                }
                hex(bytes, from + 10, to, out.put('-')).put('"');
            }
            default -> out.put(bytes, from, to);
        }
    }

    private static void quoted(byte[] text, int from, int length, Buffer out) {
        int at = out.extend(length + 2);
        byte[] json = out.array();
        json[at] = '"';
        System.arraycopy(text, from, json, at + 1, length);
        json[at + length + 1] = '"';
    }

    private static void escaped(byte[] text, int from, int to, Buffer out) {
        out.put('"');
        int run = from;
        for (int i = from; i < to; i++) {
            if (needsEscape(text[i])) {
                out.put(text, run, i).put('\\');
                run = i + 1;
                int shortForm = "\"\\\b\f\n\r\t".indexOf(text[i]);
                if (shortForm >= 0) {
                    out.put("\"\\bfnrt".charAt(shortForm));
                } else {
                    hex(text, i, i + 1, out.put("u00"));
                }
            }
        }
        out.put(text, run, to).put('"');
    }

    private static Buffer hex(byte[] bytes, int from, int to, Buffer out) {
        for (int i = from; i < to; i++) {
            out.put(HEX[bytes[i] >> 4 & 0xF]).put(HEX[bytes[i] & 0xF]);
        }
        return out;
    }
}
