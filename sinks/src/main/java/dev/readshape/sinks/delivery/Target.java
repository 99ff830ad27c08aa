package dev.readshape.sinks.delivery;

import dev.readshape.engine.feed.Mirror;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Digest;
import dev.readshape.plan.value.Key;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * One shape in one sink.
 *
 * @param name {@code sink.shape}, as users see it
 */
record Target<I>(String name, String shape, Sink<I> sink, Secrets secrets) {
    /** Names what the data folder remembers about it. Another place gets another name, and so a full copy. */
    String storedName() {
        return name + "-" + Digest.of(sink.description());
    }

    Sink.Entry<I> entry(Mirror.Update update) {
        return new Sink.Entry<>(sink.id(update.key()), update.json());
    }

    /** Lists the store's documents: by their keys, and by their ids those that no key is spelled as. */
    void list(Sink.Reader<I> reader, Consumer<List<Key>> batches, Consumer<List<I>> strays) {
        reader.list(ids -> {
            List<Key> keys = new ArrayList<>();
            List<I> others = new ArrayList<>();
            for (I id : ids) {
                sink.key(id).filter(key -> sink.id(key).equals(id)).ifPresentOrElse(keys::add, () -> others.add(id));
            }
            strays.accept(others);
            batches.accept(keys);
        });
    }

    ReadshapeException hide(Throwable failure) {
        return secrets.hide(name, failure);
    }
}
