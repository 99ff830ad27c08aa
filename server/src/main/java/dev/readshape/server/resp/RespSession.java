package dev.readshape.server.resp;

import dev.readshape.model.error.ReadshapeException;
import dev.readshape.server.Connection;
import dev.readshape.server.tenant.Tenant;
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

    /** Null for a client that may use everything, once it is authenticated. */
    @Nullable
    Tenant tenant;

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

    boolean mayUseEverything() {
        return authenticated && tenant == null;
    }

    /** Replies with a failure, as this client may see it. */
    void fail(Throwable cause) {
        reply.failure(tenant == null ? cause : Tenant.redacted(ReadshapeException.of(cause)));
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
