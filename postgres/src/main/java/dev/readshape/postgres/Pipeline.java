package dev.readshape.postgres;

import static dev.readshape.postgres.MessageOutput.begin;
import static dev.readshape.postgres.MessageOutput.end;
import static dev.readshape.postgres.MessageOutput.putInt;
import static dev.readshape.postgres.MessageOutput.putShort;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.readshape.plan.source.OversizedValueException;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Value;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Parser;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/**
 * Speaks the extended query protocol over a session that the driver has opened. Unlike the driver, it can wait for an answer for
 * a moment and come back to it, and it holds no more than one row. One thread at a time.
 */
final class Pipeline implements AutoCloseable {
    private static final int BUFFER_BYTES = 32 << 10;
    private static final int MOST_STATEMENTS = 256;

    private final Connection connection;
    private final Socket socket;
    private final InputStream in;
    private final OutputStream out;
    private final Buffer request = new Buffer();
    /** The name of each prepared statement, by its text as the driver would take it. The least used comes first. */
    private final Map<String, String> statements = new LinkedHashMap<>(16, 0.75f, true);
    /** Those that the server may have refused to prepare. */
    private final List<String> unconfirmed = new ArrayList<>();

    private ByteBuffer received = ByteBuffer.allocate(BUFFER_BYTES).flip();
    private long names;
    private int silenceMillis;
    private boolean isIdle = true;

    Pipeline(Connection connection) throws SQLException, IOException {
        this.connection = connection;
        socket = DriverInternals.stream(connection).getSocket();
        in = socket.getInputStream();
        out = socket.getOutputStream();
    }

    /** Whether all that was sent has been answered and read. */
    boolean isIdle() {
        return isIdle;
    }

    Connection connection() {
        return connection;
    }

    /** Adds a statement to the next {@link #send}. With 0 for the most rows, it gives all. */
    void add(Sql sql, int mostRows) throws SQLException {
        String name = statements.get(sql.text());
        name = name == null ? prepare(sql.text()) : name;
        int start = begin('B', request);
        putShort(0, request.put(0).put(name).put(0));
        putShort(sql.parameters().size(), request);
        for (Value parameter : sql.parameters()) {
            byte[] text = parameter.isNull() ? new byte[0] : parameter.plain().getBytes(UTF_8);
            putInt(parameter.isNull() ? -1 : text.length, request).put(text);
        }
        putShort(0, request);
        end(start, request);
        start = begin('E', request);
        request.put(0);
        putInt(mostRows, request);
        end(start, request);
    }

    /** The statements make one transaction. Reading their answer fails after so long a silence, or with zero, never. */
    void send(Duration mostSilence) throws IOException {
        silenceMillis = (int) mostSilence.toMillis();
        end(begin('S', request), request);
        isIdle = false;
        out.write(request.array(), 0, request.length());
        request.clear();
    }

    /** Returns whether all of the answer has come within about a millisecond. */
    boolean awaitAnswer() throws IOException {
        socket.setSoTimeout(1);
        try {
            for (int at = received.compact().flip().position(); ; ) {
                for (int length; (length = lengthAt(at)) > 0 && at + length <= received.limit(); at += length) {
                    if (received.get(at) == 'Z') {
                        return true;
                    }
                }
                if (received.limit() == received.capacity()) {
                    return false;
                }
                receive();
            }
        } catch (SocketTimeoutException e) {
            return false;
        }
    }

    /**
     * The present statement's next row, as its number of values and then each with its length. It is valid until the next call,
     * and null after the last row.
     */
    @Nullable
    ByteBuffer nextRow() throws IOException, SQLException {
        while (true) {
            ByteBuffer message = nextMessage();
            byte type = message.get();
            message.position(MessageInput.HEADER_BYTES);
            if (type == 'D') {
                return message;
            } else if (type == 'C' || type == 's') {
                return null;
            } else if (type == 'E') {
                throw failure(message);
            }
        }
    }

    /** Passes over what is left of the answer. */
    void finish() throws IOException {
        while (!isIdle) {
            byte type = nextMessage().get();
            isIdle = type == 'Z';
            if (type == 'E') {
                forgetStatements();
            }
        }
        unconfirmed.clear();
        received = received.capacity() > BUFFER_BYTES && !received.hasRemaining()
                ? ByteBuffer.allocate(BUFFER_BYTES).flip()
                : received;
    }

    /** Any thread. */
    @Override
    public void close() throws SQLException {
        connection.abort(Runnable::run); // Closing would wait for the thread that is reading.
    }

    private String prepare(String sql) throws SQLException {
        if (statements.size() == MOST_STATEMENTS) {
            release(requireNonNull(
                    statements.remove(statements.keySet().iterator().next())));
        }
        String name = "readshape_" + names++;
        int start = begin('P', request);
        request.put(name)
                .put(0)
                .put(Parser.parseJdbcSql(sql, true, true, false, false, false).get(0).nativeSql)
                .put(0);
        putShort(0, request);
        end(start, request);
        statements.put(sql, name);
        unconfirmed.add(sql);
        return name;
    }

    private void release(String name) {
        int start = begin('C', request);
        request.put('S').put(name).put(0);
        end(start, request);
    }

    private SQLException failure(ByteBuffer fields) throws IOException {
        ServerErrorMessage error = new ServerErrorMessage(
                new String(fields.array(), fields.arrayOffset() + fields.position(), fields.remaining(), UTF_8));
        // After a migration, a statement may no longer fit its result's types.
        if ("0A000".equals(error.getSQLState())) {
            unconfirmed.addAll(statements.keySet());
        }
        forgetStatements();
        if (!"FATAL".equals(error.getSeverity())) {
            finish();
        }
        return new PSQLException(error);
    }

    private void forgetStatements() {
        unconfirmed.stream().map(statements::remove).filter(Objects::nonNull).forEach(this::release);
        unconfirmed.clear();
    }

    private ByteBuffer nextMessage() throws IOException {
        require(MessageInput.HEADER_BYTES);
        int length = lengthAt(received.position());
        if (length > RowLimit.MOST_ROW_BYTES) {
            throw new OversizedValueException();
        }
        require(length);
        ByteBuffer message = received.slice(received.position(), length);
        received.position(received.position() + length);
        return message;
    }

    /** That of a message with its header; 0 if the header has yet to come. */
    private int lengthAt(int at) {
        return at + MessageInput.HEADER_BYTES > received.limit() ? 0 : 1 + received.getInt(at + 1);
    }

    private void require(int count) throws IOException {
        if (received.remaining() < count) {
            received = (count > received.capacity() ? ByteBuffer.allocate(count).put(received) : received.compact())
                    .flip();
            socket.setSoTimeout(silenceMillis);
        }
        while (received.remaining() < count) {
            receive();
        }
    }

    private void receive() throws IOException {
        int count = in.read(received.array(), received.limit(), received.capacity() - received.limit());
        if (count < 0) {
            throw new EOFException("the server closed the connection");
        }
        received.limit(received.limit() + count);
    }
}
