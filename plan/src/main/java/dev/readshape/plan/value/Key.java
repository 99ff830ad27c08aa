package dev.readshape.plan.value;

import static java.util.stream.Collectors.joining;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Cells in a {@linkplain KeyForm form} where values that the database finds equal have the same bytes. */
public final class Key implements Comparable<Key> {
    public static final Key EMPTY = new Key(new byte[0]);

    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final byte[] bytes;
    private int hash;

    /** Takes the array as its own. */
    public Key(byte[] bytes) {
        this.bytes = bytes;
    }

    /** The key of one value, exactly as it is. */
    public static Key of(Value value) {
        return new Key(Arrays.copyOfRange(value.bytes, value.at, Cells.end(value.bytes, value.at)));
    }

    /** The key of a short ASCII text that JSON need not escape; null for any other. */
    public static @Nullable Key ofSimpleText(byte[] text, int from, int to) {
        if (Tag.SHORT_TEXT + to - from > 0xFF) {
            return null;
        }
        byte[] cell = new byte[1 + to - from];
        cell[0] = (byte) (Tag.SHORT_TEXT + to - from);
        for (int at = from; at < to; at++) {
            if (text[at] < 0 || CellJson.needsEscape(text[at])) {
                return null;
            }
            cell[1 + at - from] = text[at];
        }
        return new Key(cell);
    }

    /** The key's own array, which must not be changed. */
    public byte[] bytes() {
        return bytes;
    }

    public List<Value> values() {
        List<Value> values = new ArrayList<>();
        for (int at = 0; at < bytes.length; at = Cells.end(bytes, at)) {
            values.add(new Value(bytes, at));
        }
        return values;
    }

    /** The key made of the first cells. */
    public Key prefix(int cells) {
        return new Key(Arrays.copyOf(bytes, Cells.skip(bytes, 0, cells)));
    }

    /** A hash that is hard to make collide without knowing the seed. */
    public static long hash(byte[] bytes, int from, int to, long seed) {
        long state = seed + (to - from);
        int at = from;
        for (; at + Long.BYTES <= to; at += Long.BYTES) {
            state = mix(state ^ (long) LONGS.get(bytes, at));
        }
        long tail = 0;
        for (; at < to; at++) {
            tail = tail << 8 | (bytes[at] & 0xFF);
        }
        return mix(mix(state ^ tail));
    }

    static int hash(byte[] bytes, int from, int to) {
        return (int) hash(bytes, from, to, 0);
    }

    private static long mix(long value) {
        long golden = 0x9E3779B97F4A7C15L;
        return Math.multiplyHigh(value, golden) ^ (value * golden);
    }

    /** An arbitrary order, which keeps hash maps quick even where keys collide. */
    @Override
    public int compareTo(Key other) {
        return Arrays.compare(bytes, other.bytes);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Key that && Arrays.equals(bytes, that.bytes);
    }

    @Override
    public int hashCode() {
        if (hash == 0) {
            hash = hash(bytes, 0, bytes.length);
        }
        return hash;
    }

    /** The parts as a JSON array. */
    @Override
    public String toString() {
        return values().stream().map(Value::json).collect(joining(",", "[", "]"));
    }
}
