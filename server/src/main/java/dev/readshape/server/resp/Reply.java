package dev.readshape.server.resp;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Buffer;
import dev.readshape.server.Connection;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes replies, in the protocol version that the client has chosen. */
final class Reply {
    private static final System.Logger LOG = System.getLogger(Reply.class.getName());
    private static final int MOST_ERROR_CHARS = 1000;
    private static final byte[] LINE_END = {'\r', '\n'};
    private static final byte[] NULL_2 = "$-1\r\n".getBytes(US_ASCII);
    private static final byte[] NULL_3 = "_\r\n".getBytes(US_ASCII);

    private final Connection connection;
    private final Buffer out;
    private int version = 2;

    Reply(Connection connection) {
        this.connection = connection;
        this.out = connection.output();
    }

    int version() {
        return version;
    }

    void useVersion(int chosen) {
        version = chosen;
    }

    int unsentBytes() {
        return out.length();
    }

    void ok() {
        status("OK");
    }

    /** The text must be the server's own. */
    void status(String text) {
        out.put('+').put(text).put(LINE_END);
    }

    void integer(long value) {
        header(':', value);
    }

    void text(String text) {
        bulk(text.getBytes(UTF_8));
    }

    void bulk(byte @Nullable [] bytes) {
        if (bytes == null) {
            nothing();
        } else {
            bulk(bytes, bytes.length);
        }
    }

    void bulk(byte[] bytes, int length) {
        connection.requireRoomFor(out.length() + length);
        header('$', length);
        out.put(bytes, 0, length).put('\r').put('\n');
    }

    void nothing() {
        out.put(version == 2 ? NULL_2 : NULL_3);
    }

    /** Starts an array, whose items follow. */
    void array(int items) {
        header('*', items);
    }

    /** Starts a map, whose keys and values follow in turn. */
    void map(int entries) {
        header(version == 2 ? '*' : '%', version == 2 ? entries * 2L : entries);
    }

    /** Writes text, whole numbers, and lists and maps of them. */
    void value(Object value) {
        if (value instanceof List<?> items) {
            array(items.size());
            items.forEach(this::value);
        } else if (value instanceof Map<?, ?> entries) {
            map(entries.size());
            entries.forEach((key, item) -> {
                value(key);
                value(item);
            });
        } else if (value instanceof Number number) {
            integer(number.longValue());
        } else {
            text(value.toString());
        }
    }

    /** Clients switch on the first word of an error, so it is the one that Redis has for the same trouble. */
    void failure(Throwable cause) {
        ReadshapeException failure = ReadshapeException.of(cause);
        if (failure.code() == ErrorCode.INTERNAL) {
            LOG.log(Level.ERROR, "a command failed", cause);
        }
        String word = failure instanceof Refusal refusal
                ? refusal.word()
                : switch (failure.code()) {
                    case SOURCE_UNAVAILABLE, SOURCE_NOT_READY -> "MASTERDOWN";
                    case UNAUTHORIZED -> "NOAUTH";
                    case FORBIDDEN -> "NOPERM";
                    case OVERLOADED -> "TRYAGAIN";
                    default -> "ERR";
                };
        String message = failure.getMessage();
        String text = "%s %s; %s"
                .formatted(word, message.substring(0, Math.min(message.length(), MOST_ERROR_CHARS)), failure.hint());
        out.put('-').put(text.replaceAll("\\p{Cntrl}", " ")).put(LINE_END);
    }

    private void header(char marker, long number) {
        out.put(marker).putDecimal(number).put('\r').put('\n');
    }
}
