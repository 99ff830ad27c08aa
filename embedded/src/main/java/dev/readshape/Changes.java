package dev.readshape;

import dev.readshape.plan.value.Key;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Which documents may have been added, changed or removed. A read that starts now sees the changes. */
public final class Changes {
    private final @Nullable Set<Key> keys;
    private final Function<List<String>, Optional<Key>> keyOf;

    Changes(@Nullable Set<Key> keys, Function<List<String>, Optional<Key>> keyOf) {
        this.keys = keys;
        this.keyOf = keyOf;
    }

    /** Whether any document may have changed: after its shape has changed or been loaded again, after a very large change, and while capture is down. */
    public boolean isEverything() {
        return keys == null;
    }

    /** The keys, each of which {@link Documents#get} takes. There are none where {@link #isEverything}. */
    public List<List<String>> keys() {
        return keys == null ? List.of() : keys.stream().map(Spelling::parts).toList();
    }

    /** Whether the document with this key may have changed. */
    public boolean includes(Object... key) {
        return keys == null
                || keyOf.apply(Spelling.key(key)).filter(keys::contains).isPresent();
    }

    @Override
    public String toString() {
        return keys == null ? "everything" : keys.toString();
    }
}
