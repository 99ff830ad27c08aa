package dev.readshape.proxy.wire;

import static dev.readshape.postgres.MessageOutput.begin;
import static dev.readshape.postgres.MessageOutput.end;
import static dev.readshape.postgres.MessageOutput.putInt;
import static dev.readshape.postgres.MessageOutput.putShort;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.plan.value.Buffer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Writes the messages that the proxy makes up itself. */
public final class Messages {
    public static final byte[] PARSE_COMPLETE = of('1', out -> {});
    public static final byte[] BIND_COMPLETE = of('2', out -> {});
    public static final byte[] NO_DATA = of('n', out -> {});
    public static final byte[] SYNC = of('S', out -> {});

    /** That of a statement and a portal of the proxy's own, which leave the client's unnamed ones alone. */
    private static final String OWN_NAME = "readshape proxy";

    private static final byte[] CLOSE_OWN = close('S', OWN_NAME);

    private Messages() {}

    public static byte[] of(char type, Consumer<Buffer> body) {
        Buffer out = new Buffer();
        int start = begin(type, out);
        body.accept(out);
        end(start, out);
        return out.toArray();
    }

    /** An error that ends the connection. */
    public static byte[] fatal(String state, String message, String hint) {
        return of('E', out -> {
            Stream.of("SFATAL", "VFATAL", "C" + state, "M" + message, "H" + hint)
                    .forEach(field -> out.put(field).put(0));
            out.put(0);
        });
    }

    /** All that runs some statements without parameters and leaves nothing behind, up to its Sync. */
    public static List<byte[]> ownQuery(String... statements) {
        // A query that has failed has left its portal and its statement.
        List<byte[]> messages = new ArrayList<>(List.of(close('P', OWN_NAME), CLOSE_OWN));
        for (String sql : statements) {
            messages.addAll(List.of(
                    of('P', out -> putShort(0, out.put(OWN_NAME).put(0).put(sql).put(0))),
                    of('B', out -> out.put(OWN_NAME).put(0).put(OWN_NAME).put(0).put(new byte[3 * Short.BYTES])),
                    execute(OWN_NAME),
                    close('P', OWN_NAME),
                    CLOSE_OWN));
        }
        messages.add(SYNC);
        return List.copyOf(messages);
    }

    /** All that makes the unnamed portal from a client's Parse and Bind and runs it, whatever has become of that statement. */
    public static List<byte[]> finishedPortal(Message parse, Message bind) {
        ByteBuffer values = bind.body();
        Message.skipString(values);
        Message.skipString(values);
        return List.of(
                CLOSE_OWN,
                of('P', out -> putRest(parse.fromSql(), out.put(OWN_NAME).put(0))),
                of('B', out -> putRest(values, out.put(0).put(OWN_NAME).put(0))),
                execute(""),
                CLOSE_OWN);
    }

    /** The kind is {@code S} for a statement, and {@code P} for a portal. */
    public static byte[] close(char kind, String name) {
        return of('C', out -> out.put(kind).put(name).put(0));
    }

    public static byte[] describeStatement(String name) {
        return of('D', out -> out.put('S').put(name.getBytes(ISO_8859_1)).put(0));
    }

    public static void parameterDescription(int[] typeIds, Buffer out) {
        int start = begin('t', out);
        putShort(typeIds.length, out);
        for (int id : typeIds) {
            putInt(id, out);
        }
        end(start, out);
    }

    public static void commandComplete(String tag, Buffer out) {
        int start = begin('C', out);
        end(start, out.put(tag).put(0));
    }

    public static void readyForQuery(char status, Buffer out) {
        int start = begin('Z', out);
        end(start, out.put(status));
    }

    /** How many messages lie in a buffer from an offset on. */
    public static int count(Buffer messages, int from) {
        ByteBuffer bytes = ByteBuffer.wrap(messages.array());
        int count = 0;
        for (int at = from; at < messages.length(); at += 1 + bytes.getInt(at + 1)) {
            count++;
        }
        return count;
    }

    /** The values of a DataRow in text. */
    public static List<String> values(Message row) {
        ByteBuffer body = row.body();
        List<String> values = new ArrayList<>();
        for (int count = body.getShort(); count > 0; count--) {
            byte[] value = new byte[Math.max(0, body.getInt())];
            body.get(value);
            values.add(new String(value, UTF_8));
        }
        return values;
    }

    private static byte[] execute(String portal) {
        return of('E', out -> putInt(0, out.put(portal).put(0)));
    }

    private static void putRest(ByteBuffer body, Buffer out) {
        byte[] rest = new byte[body.remaining()];
        body.get(rest);
        out.put(rest);
    }
}
