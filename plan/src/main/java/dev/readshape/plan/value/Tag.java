package dev.readshape.plan.value;

import java.util.UUID;

/**
 * The first byte of a cell, which is one value in packed form. Cells describe themselves, so a row is just its cells
 * one after another. Each value has one encoding. Checkpoints hold cells, so these numbers are part of their format.
 *
 * <pre>
 * tag       then
 * 0-5       nothing: NULL, false, true, -Infinity, Infinity, NaN
 * 6         8 bytes: an IEEE double
 * 7         16 bytes: a UUID
 * 8         4 bytes: days since 2000-01-01
 * 9, 10     8 bytes: microseconds since 2000-01-01, without and with a time zone
 * 11-15     a 4-byte length, then: decimal digits, raw bytes, JSON, text that JSON must escape, other text
 * 16-23     an integer of 1 to 8 bytes
 * 24-31     a byte of scale, then an unscaled integer of 1 to 8 bytes
 * 32-127    nothing: the integers 0 to 95
 * 128-255   0 to 127 bytes of text that JSON need not escape
 * </pre>
 *
 * Numbers are big-endian and signed. Text is UTF-8.
 */
final class Tag {
    static final int NULL = 0;
    static final int FALSE = 1;
    static final int TRUE = 2;
    static final int NEGATIVE_INFINITY = 3;
    static final int INFINITY = 4;
    static final int NAN = 5;
    static final int REAL = 6;
    static final int UUID = 7;
    static final int DATE = 8;
    static final int TIMESTAMP = 9;
    static final int TIMESTAMP_TZ = 10;
    static final int BIG_DECIMAL = 11;
    static final int BYTES = 12;
    static final int JSON = 13;
    static final int ROUGH_TEXT = 14;
    static final int LONG_TEXT = 15;
    static final int INTEGER = 16;
    static final int DECIMAL = 24;
    static final int SMALL_INTEGER = 32;
    static final int SHORT_TEXT = 128;

    static final int LENGTH_BYTES = 4;

    private Tag() {}

    static boolean hasLength(int tag) {
        return tag >= BIG_DECIMAL && tag <= LONG_TEXT;
    }

    static boolean isInteger(int tag) {
        return (tag >= INTEGER && tag < DECIMAL) || (tag >= SMALL_INTEGER && tag < SHORT_TEXT);
    }

    static boolean isSmallDecimal(int tag) {
        return tag >= DECIMAL && tag < SMALL_INTEGER;
    }

    static boolean isExactNumber(int tag) {
        return (tag >= INTEGER && tag < SHORT_TEXT) || tag == BIG_DECIMAL;
    }

    static boolean isText(int tag) {
        return tag >= SHORT_TEXT || tag == ROUGH_TEXT || tag == LONG_TEXT;
    }

    static boolean isTime(int tag) {
        return tag >= DATE && tag <= TIMESTAMP_TZ;
    }

    /** The bytes after the tag, for a tag that fixes their number. */
    static int fixedBytes(int tag) {
        if (tag >= SMALL_INTEGER) {
            return Math.max(0, tag - SHORT_TEXT);
        }
        if (tag >= INTEGER) {
            return tag < DECIMAL ? tag - INTEGER + 1 : tag - DECIMAL + 2;
        }
        return switch (tag) {
            case REAL, TIMESTAMP, TIMESTAMP_TZ -> 8;
            case UUID -> 16;
            case DATE -> 4;
            default -> 0;
        };
    }
}
