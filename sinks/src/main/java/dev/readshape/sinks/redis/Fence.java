package dev.readshape.sinks.redis;

import dev.readshape.sinks.delivery.Sink;
import java.util.List;

/** A way to write that does nothing once a primary's marker names another writer. */
interface Fence {
    /** Redis serves nobody else while it runs one write. */
    int KEYS_PER_WRITE = 500;

    /** Returns once all are written. Throws as {@link Claim#check} does. */
    void write(List<Sink.Entry<String>> entries);
}
