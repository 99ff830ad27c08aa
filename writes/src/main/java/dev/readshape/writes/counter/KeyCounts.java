package dev.readshape.writes.counter;

import dev.readshape.engine.DocumentShape;
import dev.readshape.plan.value.Key;
import java.util.HashMap;
import java.util.Map;

/**
 * One counter's counts, kept from round to round so that a busy key's document is read only after something has changed.
 * Only on the counters' thread.
 */
final class KeyCounts {
    static final int MOST_KEPT_BYTES = 4 << 20;

    /** What the heap takes for a count, beside its key. */
    private static final int ENTRY_BYTES = 190;

    private Map<Key, KeyCount> byKey = new HashMap<>();
    private long version = DocumentShape.NO_VERSION;
    private long round;
    private long bytes;

    /** Takes the {@linkplain DocumentShape#version documents' version}, and returns a number for the round. */
    long startRound(long current) {
        if (current != version || current == DocumentShape.NO_VERSION) {
            forget();
            version = current;
        }
        return ++round;
    }

    /** Clients choose the keys, which may be long and need not exist. So the limit is on bytes, and holds at once. */
    void endRound() {
        if (bytes > MOST_KEPT_BYTES) {
            forget();
        }
    }

    KeyCount get(Key key) {
        KeyCount keyCount = byKey.get(key);
        if (keyCount == null) {
            keyCount = new KeyCount(key);
            byKey.put(key, keyCount);
            bytes += ENTRY_BYTES + key.bytes().length;
        }
        return keyCount;
    }

    void forget() {
        byKey = new HashMap<>();
        bytes = 0;
    }
}
