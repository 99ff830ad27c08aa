package dev.readshape.plan.value;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;

/** Reads cells where they lie, without allocating. {@link Value} is the convenient form. */
public final class Cells {
    /** The most that one read may take, whether in one cell or in many. */
    public static final int MOST_BYTES = 16 << 20;

    /** A tag that no cell follows with a byte above 127, which leaves those three bytes free as a code. */
    public static final byte CODE_TAG = Tag.DECIMAL;

    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    private static final int[] FIXED_BYTES =
            IntStream.range(0, 256).map(Tag::fixedBytes).toArray();

    private Cells() {}

    /** Where the next cell starts. */
    public static int end(byte[] bytes, int at) {
        int tag = tag(bytes, at);
        if (!Tag.hasLength(tag)) {
            return at + 1 + FIXED_BYTES[tag];
        }
        int content = at + 1 + Tag.LENGTH_BYTES;
        int length = (int) signed(bytes, at + 1, Tag.LENGTH_BYTES);
        // A damaged length must not become an allocation or an endless loop.
        return Objects.checkFromIndexSize(content, length, bytes.length) + length;
    }

    public static int skip(byte[] bytes, int at, int cells) {
        int next = at;
        for (int i = 0; i < cells; i++) {
            next = end(bytes, next);
        }
        return next;
    }

    public static boolean isNull(byte[] bytes, int at) {
        return bytes[at] == Tag.NULL;
    }

    /** Whether two cells are the same to the byte. Numbers can be equal without that, as 1.0 and 1.00 are. */
    public static boolean identical(byte[] a, int aAt, byte[] b, int bAt) {
        return a[aAt] == b[bAt] && Arrays.equals(a, aAt, end(a, aAt), b, bAt, end(b, bAt));
    }

    /** The length of a short text that JSON need not escape; negative for any other cell. */
    public static int shortTextLength(byte[] bytes, int at) {
        return tag(bytes, at) - Tag.SHORT_TEXT;
    }

    static int tag(byte[] bytes, int at) {
        return bytes[at] & 0xFF;
    }

    /** Where the content starts, past the tag and any length. */
    static int content(byte[] bytes, int at) {
        return at + 1 + (Tag.hasLength(tag(bytes, at)) ? Tag.LENGTH_BYTES : 0);
    }

    /** An integer, a small decimal's unscaled value, a time's count, or a double's bits. */
    static long number(byte[] bytes, int at) {
        int tag = tag(bytes, at);
        if (tag >= Tag.SMALL_INTEGER) {
            return (long) tag - Tag.SMALL_INTEGER;
        }
        return tag >= Tag.DECIMAL
                ? signed(bytes, at + 2, FIXED_BYTES[tag] - 1)
                : signed(bytes, at + 1, FIXED_BYTES[tag]);
    }

    /** The scale of an integer or a small decimal. */
    static int scale(byte[] bytes, int at) {
        return Tag.isSmallDecimal(tag(bytes, at)) ? bytes[at + 1] : 0;
    }

    private static long signed(byte[] bytes, int at, int width) {
        if (width == Long.BYTES) {
            return (long) LONGS.get(bytes, at);
        }
        long value = bytes[at];
        for (int i = 1; i < width; i++) {
            value = value << 8 | (bytes[at + i] & 0xFF);
        }
        return value;
    }
}
