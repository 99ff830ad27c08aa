package dev.readshape.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Buffer;
import io.netty.buffer.ByteBuf;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Bytes that have arrived and are not yet consumed: those of {@link #bytes} from {@link #start} to {@link #end}. */
public final class ReadBuffer {
    private final Buffer buffer = new Buffer();
    private int start;

    ReadBuffer() {}

    /** Good only until the protocol's step returns. */
    public byte[] bytes() {
        return buffer.array();
    }

    public int start() {
        return start;
    }

    public int end() {
        return buffer.length();
    }

    public int length() {
        return end() - start;
    }

    public void consume(int count) {
        start += count;
    }

    /** Consumes a line, with its ending and a character for each byte; null if it has not all arrived. */
    public @Nullable String readLine(int mostBytes, Supplier<ReadshapeException> tooLong) {
        for (int count = 1; count <= length(); count++) {
            if (count > mostBytes) {
                throw tooLong.get();
            }
            if (bytes()[start + count - 1] == '\n') {
                start += count;
                return new String(bytes(), start - count, count, ISO_8859_1);
            }
        }
        return null;
    }

    void append(ByteBuf arrived) {
        // Moving no more than has been consumed keeps a long pipeline linear.
        if (start > 0 && start >= length()) {
            System.arraycopy(bytes(), start, bytes(), 0, length());
            buffer.truncate(length());
            start = 0;
        }
        int count = arrived.readableBytes();
        int at = buffer.extend(count);
        arrived.readBytes(bytes(), at, count);
    }

    ReadBuffer copy() {
        ReadBuffer copy = new ReadBuffer();
        copy.buffer.put(bytes(), start, end());
        return copy;
    }

    void clear() {
        buffer.clear();
        start = 0;
    }
}
