package dev.readshape.server.http;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Produces a response's body piece by piece. Its methods are called on the event loop, and must not block. */
@FunctionalInterface
public interface BodyChunks {
    /**
     * The next piece, or empty at the end. It is asked for only when the one before has been given and the client is
     * keeping up, and any thread may complete it. A failure cuts the connection, so that the client cannot take part of
     * a body for the whole.
     *
     * <p>A piece that is ready on return is sent at once. One that comes later queues on the heap with those of all
     * other clients, so a large one is best announced by an empty piece, and given at the next call.
     */
    CompletableFuture<Optional<byte[]>> next();

    /** The heap that it takes until it is closed. */
    default long retainedBytes() {
        return 0;
    }

    /** The server is stopping, or the client has closed its side. A body that would go on for ever should end now. */
    default void wrapUp() {}

    /** Called once, however the response ends. If the client has left, a piece may still be in the making. */
    default void close() {}
}
