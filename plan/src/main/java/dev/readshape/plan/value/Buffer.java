package dev.readshape.plan.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** A growing array of bytes, meant to be reused. One thread at a time. */
public final class Buffer {
    private static final int FIRST_BYTES = 256;
    private static final int MOST_RETAINED_BYTES = 1 << 20;

    private byte[] bytes;
    private int length;

    public Buffer() {
        this(FIRST_BYTES);
    }

    /** For one that is not reused, and whose size is about known. */
    public Buffer(int expectedBytes) {
        bytes = new byte[expectedBytes];
    }

    /** The backing array, until the next write. */
    public byte[] array() {
        return bytes;
    }

    public int length() {
        return length;
    }

    public void truncate(int newLength) {
        length = newLength;
    }

    /** Empties the buffer, and lets go of an array that one large use has blown up. */
    public Buffer clear() {
        length = 0;
        if (bytes.length > MOST_RETAINED_BYTES) {
            bytes = new byte[FIRST_BYTES];
        }
        return this;
    }

    /** Adds room for the caller to fill, and returns where it starts. */
    public int extend(int count) {
        int start = length;
        if (count > bytes.length - start) {
            bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(start, count), bytes.length * 2));
        }
        length = start + count;
        return start;
    }

    public Buffer put(int oneByte) {
        int at = extend(1);
        bytes[at] = (byte) oneByte;
        return this;
    }

    public Buffer put(byte[] source) {
        return put(source, 0, source.length);
    }

    public Buffer put(byte[] source, int from, int to) {
        int at = extend(to - from);
        System.arraycopy(source, from, bytes, at, to - from);
        return this;
    }

    public Buffer put(String text) {
        return put(text.getBytes(UTF_8));
    }

    /** Writes a number in decimal. */
    public Buffer putDecimal(long value) {
        if (value == Long.MIN_VALUE) {
            return put(Long.toString(value));
        }
        return (value < 0 ? put('-') : this).putDigits(Math.abs(value), 1);
    }

    /** Writes a number that is not negative in decimal, with zeros in front to reach the width. */
    public Buffer putDigits(long value, int width) {
        int digits = 1;
        for (long rest = value; rest >= 10; rest /= 10) {
            digits++;
        }
        int start = extend(Math.max(digits, width));
        long rest = value;
        for (int at = length - 1; at >= start; at--) {
            bytes[at] = (byte) ('0' + rest % 10);
            rest /= 10;
        }
        return this;
    }

    public byte[] toArray() {
        return toArray(0);
    }

    public byte[] toArray(int from) {
        return Arrays.copyOfRange(bytes, from, length);
    }

    @Override
    public String toString() {
        return new String(bytes, 0, length, UTF_8);
    }
}
