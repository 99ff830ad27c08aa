package dev.readshape;

import java.util.function.Consumer;

/** A listener's place among those told of changes. */
public final class Subscription implements AutoCloseable {
    private final Consumer<Subscription> end;

    Subscription(Consumer<Subscription> end) {
        this.end = end;
    }

    /** Calls a listener. An {@link Error} would end the thread, and with it the engine, for a fault that is the listener's alone. */
    static void shield(Runnable call) {
        try {
            call.run();
        } catch (Error e) {
            throw new IllegalStateException("a listener failed with " + e, e);
        }
    }

    /** Ends it. A call to the listener that is under way is left to finish. */
    @Override
    public void close() {
        end.accept(this);
    }
}
