package dev.readshape.server.http;

import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Buffer;
import java.lang.System.Logger.Level;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Sends {@link BodyChunks} as they come. HTTP/1.0 has no chunks, so there the body ends with the connection. */
final class StreamedBody {
    private static final System.Logger LOG = System.getLogger(StreamedBody.class.getName());

    private final HttpConnection connection;
    private final BodyChunks chunks;
    private final boolean framed;
    private final boolean keepAlive;
    private boolean asked;
    private boolean closed;

    StreamedBody(HttpConnection connection, BodyChunks chunks, boolean framed, boolean keepAlive) {
        this.connection = connection;
        this.chunks = chunks;
        this.framed = framed;
        this.keepAlive = keepAlive;
    }

    /** Each piece is made in a task of its own, so that one long body holds up no other client. */
    boolean askForMore() {
        if (asked) {
            return false;
        }
        asked = true;
        connection.after(CompletableFuture.completedFuture(true), (turn, never) -> ask());
        return true;
    }

    void wrapUp() {
        chunks.wrapUp();
    }

    void close() {
        closed = true;
        chunks.close();
    }

    private void ask() {
        if (closed) {
            return;
        }
        CompletableFuture<Optional<byte[]>> piece =
                CompletableFuture.completedFuture(chunks).thenCompose(BodyChunks::next);
        if (piece.isDone() && !piece.isCompletedExceptionally()) {
            send(piece.join(), null);
        } else {
            connection.after(piece, this::send);
        }
    }

    private void send(Optional<byte[]> piece, @Nullable Throwable failure) {
        asked = false;
        if (closed) {
            return;
        }
        if (failure != null) {
            LOG.log(
                    Level.WARNING,
                    "a response was cut short: "
                            + ReadshapeException.of(failure).getMessage());
            connection.finish(false);
        } else if (piece.isEmpty()) {
            write(new byte[0]);
            connection.finish(keepAlive);
        } else if (piece.get().length > 0) {
            write(piece.get());
        }
    }

    private void write(byte[] piece) {
        connection.noteProgress();
        Buffer output = connection.output();
        if (framed) {
            output.put(Integer.toHexString(piece.length)).put('\r').put('\n');
            output.put(piece).put('\r').put('\n');
        } else {
            output.put(piece);
        }
    }
}
