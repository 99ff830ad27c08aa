package dev.readshape.postgres;

import dev.readshape.plan.value.Buffer;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.postgresql.core.VisibleBufferedInputStream;

/**
 * Reads the server's messages, and shortens those too large to hold. In a shortened row each large value is omitted: in
 * its place stands one NUL byte, which no text of PostgreSQL's can hold.
 */
@FunctionalInterface
interface MessageInput {
    /** A message's type and length. */
    int HEADER_BYTES = 1 + Integer.BYTES;

    /** Above any key that an index holds uncompressed. */
    int MOST_KEPT_BYTES = 4096;

    /** The next bytes, which are valid until the next call. */
    ByteBuffer take(int count) throws IOException;

    /** Consumes nothing if it times out. */
    static ByteBuffer take(VisibleBufferedInputStream in, int count) throws IOException {
        if (!in.ensureBytes(count)) {
            throw new EOFException("the server closed the connection");
        }
        ByteBuffer bytes = ByteBuffer.wrap(in.getBuffer(), in.getIndex(), count).slice();
        in.skipNBytes(count);
        return bytes;
    }

    static boolean isOmitted(byte[] text, int from, int to) {
        return to - from == 1 && text[from] == 0;
    }

    default void skip(int count) throws IOException {
        for (int left = count; left > 0; left -= MOST_KEPT_BYTES) {
            take(Math.min(left, MOST_KEPT_BYTES));
        }
    }

    /** Returns the bytes too. */
    default ByteBuffer copy(int count, Buffer out) throws IOException {
        ByteBuffer bytes = take(count);
        out.put(bytes.array(), bytes.arrayOffset(), bytes.arrayOffset() + count);
        return bytes;
    }

    /** Copies a length and the value after it, or omits the value. Returns how many bytes that consumed. */
    default int copyValue(Buffer out) throws IOException {
        int length = Math.max(0, copy(Integer.BYTES, out).getInt());
        if (length <= MOST_KEPT_BYTES) {
            copy(length, out);
        } else {
            skip(length);
            ByteBuffer.wrap(out.array()).putInt(out.length() - Integer.BYTES, 1);
            out.put(0);
        }
        return Integer.BYTES + length;
    }

    /** Copies the start of a message, ended as the fields of an error are. An error can quote a whole value. */
    default void copyStart(int length, Buffer out) throws IOException {
        int kept = Math.min(length, MOST_KEPT_BYTES);
        copy(kept, out);
        skip(length - kept);
        out.put(0).put(0);
    }
}
