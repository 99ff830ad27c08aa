package dev.readshape.postgres;

import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Cells;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import org.postgresql.core.PGStream;
import org.postgresql.core.VisibleBufferedInputStream;
import org.postgresql.util.ByteConverter;

/**
 * Stands between a connection's socket and the driver, which would hold each row whole, and {@linkplain MessageInput
 * shortens} the rows that are too large for any answer, or for the heap. The thread that holds the connection.
 */
final class RowLimit extends InputStream implements MessageInput {
    /** PostgreSQL's text for {@code jsonb} can be half as long again as the JSON that is served. */
    static final int MOST_ROW_BYTES = Cells.MOST_BYTES / 2 * 3;

    /** For the rows of one round trip, which the driver also holds together. */
    private static final long MOST_BATCH_BYTES =
            Math.max(MOST_ROW_BYTES, Runtime.getRuntime().maxMemory() / 4);

    private static final int BUFFER_BYTES = 8192;

    private final VisibleBufferedInputStream in;
    private ByteBuffer shortened = ByteBuffer.allocate(0);
    /** What is left of the messages that pass unchanged. */
    private int passingBytes;

    private long batchBytes;
    private boolean enabled;

    private RowLimit(VisibleBufferedInputStream in) {
        this.in = in;
    }

    /** Call it between statements. */
    static RowLimit install(Connection connection) throws SQLException {
        PGStream stream = DriverInternals.stream(connection);
        RowLimit limit = new RowLimit(DriverInternals.input(stream));
        limit.in.setTimeoutRequested(true);
        VisibleBufferedInputStream limited = new VisibleBufferedInputStream(limit, BUFFER_BYTES);
        limited.setTimeoutRequested(connection.getNetworkTimeout() != 0);
        DriverInternals.setInput(stream, limited);
        return limit;
    }

    /** Enable it only for a reader that knows an omitted value when it sees one. */
    void setEnabled(boolean enabled) {
        this.enabled = enabled;
    }

    @Override
    public int read(byte[] to, int offset, int most) throws IOException {
        if (passingBytes == 0 && !shortened.hasRemaining()) {
            if (!in.ensureBytes(HEADER_BYTES)) {
                return -1;
            }
            inspect();
        }
        if (passingBytes == 0) {
            int count = Math.min(most, shortened.remaining());
            shortened.get(to, offset, count);
            return count;
        }
        int count = in.read(to, offset, Math.min(most, passingBytes));
        passingBytes -= Math.max(0, count);
        return count;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int available() throws IOException {
        return shortened.remaining() + in.available();
    }

    @Override
    public void close() throws IOException {
        in.close();
    }

    @Override
    public ByteBuffer take(int count) throws IOException {
        return MessageInput.take(in, count);
    }

    /** Lets all the messages pass whose headers have arrived, up to one that is too large. */
    private void inspect() throws IOException {
        byte[] buffer = in.getBuffer();
        for (int buffered = in.available(); passingBytes <= buffered - HEADER_BYTES; ) {
            byte type = buffer[in.getIndex() + passingBytes];
            int length = ByteConverter.int4(buffer, in.getIndex() + passingBytes + 1);
            boolean tooLarge = type == 'D'
                    ? enabled && (length > MOST_ROW_BYTES || batchBytes + length > MOST_BATCH_BYTES)
                    : (type == 'E' || type == 'N') && length > 2 * MOST_KEPT_BYTES;
            if (tooLarge) {
                if (passingBytes == 0) {
                    shorten(type, length);
                }
                return;
            }
            passingBytes += 1 + length;
            batchBytes = type == 'Z' ? 0 : batchBytes + length;
        }
    }

    private void shorten(byte type, int length) throws IOException {
        Buffer message = new Buffer();
        copy(HEADER_BYTES, message);
        if (type == 'D') {
            for (int values = copy(Short.BYTES, message).getShort(); values > 0; values--) {
                copyValue(message);
            }
        } else {
            copyStart(length - Integer.BYTES, message);
        }
        shortened = ByteBuffer.wrap(message.array(), 0, message.length()).putInt(1, message.length() - 1);
    }
}
