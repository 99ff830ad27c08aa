package dev.readshape.engine;

import dev.readshape.engine.feed.ChangeSubscription;
import dev.readshape.engine.layout.Layout;
import dev.readshape.model.Query;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** One query, for readers on any thread. A read tries memory first, which never waits, and after {@link Layout.Outcome#NOT_HELD} turns to {@link #fetch}. */
public final class QueryShape {
    /** The JSON is empty where a query for {@code one} row has none. Other readers may get the same array. */
    public record Fetched(Optional<byte[]> json, boolean fromMemory) {}

    public String name() {
        throw new UnsupportedOperationException();
    }

    /** The query as it is bound now. Like every method here, it throws if a migration has broken the query. */
    public Query query() {
        throw new UnsupportedOperationException();
    }

    /** Appends the answer to a {@linkplain Query#call call}, if memory can give it at once. */
    public Layout.Outcome read(Key call, Buffer out) {
        throw new UnsupportedOperationException();
    }

    /** What {@link #read} would give, by way of another thread or the source. */
    public CompletableFuture<Fetched> fetch(Key call) {
        throw new UnsupportedOperationException();
    }

    /** Tells the listener, through {@code changedAll}, whenever an answer may have changed. */
    public ChangeSubscription subscribe(ChangeSubscription.Listener listener) {
        throw new UnsupportedOperationException();
    }

    public Status.ShapeStatus status() {
        throw new UnsupportedOperationException();
    }
}
