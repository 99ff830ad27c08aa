package dev.readshape;

import java.util.function.Consumer;

/** A listener's place among those told of changes. */
public final class Subscription implements AutoCloseable {
    private final Consumer<Subscription> end;

    Subscription(Consumer<Subscription> end) {
        this.end = end;
    }

    /** Ends it. A call to the listener that is under way is left to finish. */
    @Override
    public void close() {
        end.accept(this);
    }
}
