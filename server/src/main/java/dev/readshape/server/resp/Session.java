package dev.readshape.server.resp;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What a command knows of its client. */
final class Session {
    private static final AtomicLong IDS = new AtomicLong();

    /** Takes a reply that is not ready yet. */
    interface Replies {
        void add(CompletableFuture<?> ready, Runnable write);
    }

    final long id = IDS.incrementAndGet();
    final Reply reply;
    boolean authenticated;
    boolean acceptsStale;
    /** Between a {@code MULTI}, which is refused, and its {@code EXEC}. */
    boolean inTransaction;

    boolean leaving;

    @Nullable
    String name;

    private final Replies replies;

    Session(Reply reply, Replies replies, boolean authenticated) {
        this.reply = reply;
        this.replies = replies;
        this.authenticated = authenticated;
    }

    /** Replies in its turn, once the future is done. A failure becomes the reply. */
    <T> void later(CompletableFuture<T> future, Consumer<T> write) {
        replies.add(future, () -> write.accept(future.join()));
    }
}
