package dev.readshape.engine.feed;

import dev.readshape.plan.value.Key;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A copy of one shape's documents that lives elsewhere. A {@link Mirroring} calls it from one thread of its own, and
 * retries after any failure, so each method must be safe to repeat.
 */
public interface Mirror {
    /** A document as it is now. Its JSON is empty where it does not exist, or {@code keep} no longer covers it. */
    record Update(Key key, Optional<byte[]> json) {}

    /** Applies updates to distinct keys. A key's later update never carries an older version. */
    void write(List<Update> updates);

    /** Makes all that has been written survive a crash. Until this returns, a restart writes it again. */
    void flush();

    /** Lists the keys that the copy holds, in batches. The consumer may call {@link #write}. */
    void listKeys(Consumer<List<Key>> batches);
}
