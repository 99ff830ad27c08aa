package dev.readshape.engine;

import dev.readshape.engine.fetch.KeyScan;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Key;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** The walks over one shape's keys that clients have under way, each step under a number that a client can hold. */
public final class KeyScans {
    private static final int MOST_REMEMBERED = 1000;

    /** Some keys, and the cursor to ask with next: 0 at the end, and otherwise below 2<sup>31</sup>. */
    public record Page(long cursor, List<Key> keys) {}

    private final Map<Long, KeyScan> places = new LinkedHashMap<>();
    private long lastCursor = ThreadLocalRandom.current().nextInt(Integer.MAX_VALUE);

    synchronized KeyScan resume(long cursor) {
        KeyScan scan = places.get(cursor);
        if (scan == null) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT, "the cursor is unknown, or too old", "start again from 0");
        }
        return scan;
    }

    /** A client's last place is dropped as it moves on, so that one long walk does not push out the others. */
    synchronized long remember(long previous, @Nullable KeyScan next) {
        places.remove(previous);
        if (next == null) {
            return 0;
        }
        if (places.size() == MOST_REMEMBERED) {
            places.remove(places.keySet().iterator().next());
        }
        lastCursor = lastCursor % (Integer.MAX_VALUE - 1) + 1;
        places.put(lastCursor, next);
        return lastCursor;
    }
}
