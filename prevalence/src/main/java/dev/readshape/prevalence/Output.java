package dev.readshape.prevalence;

import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Objects;

/** Where a record, a command or a checkpoint is written. {@link Input} reads it back. For one thread at a time. */
public class Output extends OutputStream {
    private static final int MAX_BYTES = 1 << 30;

    byte[] buffer;
    int position;

    /** Collects bytes in memory. */
    public Output() {
        this(128);
    }

    Output(int capacity) {
        buffer = new byte[capacity];
    }

    /** Frees at least eight bytes of the buffer, and if possible {@code wantedBytes}. */
    void makeRoom(int wantedBytes) {
        long needed = (long) position + Math.max(wantedBytes, Long.BYTES);
        if (needed > MAX_BYTES) {
            throw new IllegalArgumentException("A value held in memory may take at most 1 GiB when encoded");
        }
        buffer = Arrays.copyOf(buffer, (int) Math.min(MAX_BYTES, Math.max(needed, 2L * buffer.length)));
    }

    private int room(int wantedBytes) {
        if (buffer.length - position < wantedBytes) {
            makeRoom(wantedBytes);
        }
        return Math.min(wantedBytes, buffer.length - position);
    }

    @Override
    public final void write(int value) {
        room(1);
        buffer[position++] = (byte) value;
    }

    @Override
    public final void write(byte[] bytes) {
        write(bytes, 0, bytes.length);
    }

    @Override
    public final void write(byte[] bytes, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        for (int done = 0; done < length; ) {
            int step = room(length - done);
            System.arraycopy(bytes, offset + done, buffer, position, step);
            position += step;
            done += step;
        }
    }

    /** Writes all that remains of a buffer, on the heap or off it. */
    public final void write(ByteBuffer bytes) {
        while (bytes.hasRemaining()) {
            int step = room(bytes.remaining());
            bytes.get(buffer, position, step);
            position += step;
        }
    }

    public final void writeBoolean(boolean value) {
        write(value ? 1 : 0);
    }

    public final void writeInt(int value) {
        room(Integer.BYTES);
        Bytes.putInt(buffer, position, value);
        position += Integer.BYTES;
    }

    public final void writeLong(long value) {
        room(Long.BYTES);
        Bytes.putLong(buffer, position, value);
        position += Long.BYTES;
    }

    /** Writes the length, then the bytes. */
    public final void writeBytes(byte[] bytes) {
        writeInt(bytes.length);
        write(bytes);
    }

    /**
     * Writes the length, then UTF-8.
     *
     * @throws IllegalArgumentException for half a surrogate pair, which would read back as other text
     */
    public final void writeString(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i)) && Character.isBmpCodePoint(text.codePointAt(i++))) {
                throw new IllegalArgumentException("Text has half a surrogate pair at index " + (i - 1));
            }
        }
        writeBytes(text.getBytes(StandardCharsets.UTF_8));
    }

    /** A copy of what has been collected in memory. */
    public byte[] toByteArray() {
        return Arrays.copyOf(buffer, position);
    }
}
