package dev.readshape.server.resp;

import dev.readshape.server.Connection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What a command knows of its client. */
final class RespSession {
    private static final AtomicLong IDS = new AtomicLong();

    /** Takes a reply that is not ready yet. */
    interface Replies {
        void add(CompletableFuture<?> ready, long heldBytes, Runnable write);
    }

    final long id = IDS.incrementAndGet();
    final Connection connection;
    final Reply reply;
    boolean authenticated;
    boolean acceptsStale;
    /** Between a {@code MULTI}, which is refused, and its {@code EXEC}. */
    boolean inTransaction;

    boolean leaving;

    @Nullable
    String name;

    private final Replies replies;

    RespSession(Connection connection, Replies replies, boolean authenticated) {
        this.connection = connection;
        this.reply = new Reply(connection);
        this.replies = replies;
        this.authenticated = authenticated;
    }

    /** Replies in its turn, once the future is done. A failure becomes the reply. */
    <T> void later(CompletableFuture<T> future, Consumer<T> write) {
        later(future, 0, write);
    }

    /** The same, for a reply of which a part is held meanwhile. */
    <T> void later(CompletableFuture<T> future, long heldBytes, Consumer<T> write) {
        replies.add(future, heldBytes, () -> write.accept(future.join()));
    }
}
