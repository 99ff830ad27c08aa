package dev.readshape.engine.counter;

import dev.readshape.engine.Documents;
import dev.readshape.plan.value.Key;
import java.util.HashMap;
import java.util.Map;

/**
 * One counter's lines, kept from round to round so that a busy key's document is read only after something has changed.
 * The teller's thread only.
 */
final class Lines {
    static final int MOST_KEPT_BYTES = 4 << 20;

    /** What the heap takes for a line, beside its key. */
    private static final int LINE_BYTES = 190;

    private Map<Key, Line> byKey = new HashMap<>();
    private long version = Documents.NO_VERSION;
    private long round;
    private long bytes;

    /** Takes the {@linkplain Documents#version documents' version}, and returns a number for the round. */
    long startRound(long current) {
        if (current != version || current == Documents.NO_VERSION) {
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

    Line get(Key key) {
        Line line = byKey.get(key);
        if (line == null) {
            line = new Line(key);
            byKey.put(key, line);
            bytes += LINE_BYTES + key.bytes().length;
        }
        return line;
    }

    private void forget() {
        byKey = new HashMap<>();
        bytes = 0;
    }
}
