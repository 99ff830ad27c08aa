package dev.readshape.server.resp;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.engine.KeyNames;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.value.Key;
import dev.readshape.writes.counter.DurableCounter;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns one counter's Redis names into keys, and remembers the latest, since a few keys get most increments. It serves
 * one binding of the counter. Any thread.
 */
final class CounterKeys {
    private static final int SLOTS = 1 << 13;
    private static final int MOST_KEPT_BYTES = 100;

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Entry(byte[] name, Key key) {}

    final DurableCounter counter;

    private final List<Column> columns;

    /** Threads race on it harmlessly, since entries never change. */
    private final @Nullable Entry[] byHash = new Entry[SLOTS];

    /** Throws if a migration has broken the counter, as the next method does. */
    CounterKeys(DurableCounter counter) {
        this.counter = counter;
        columns = counter.keyColumns();
    }

    /** Whether the key's columns are still what they were. */
    boolean isCurrent() {
        return columns.equals(counter.keyColumns());
    }

    /** Null where the name is not this counter's, or no row could have its key. */
    @Nullable
    Key find(byte[] bytes, int from, int to) {
        int slot = (int) Key.hash(bytes, from, to, 0) & (SLOTS - 1);
        Entry known = byHash[slot];
        if (known != null && Arrays.equals(known.name(), 0, known.name().length, bytes, from, to)) {
            return known.key();
        }
        String name = new String(bytes, from, to - from, UTF_8);
        Key key = KeyNames.shape(name).equals(counter.name())
                ? KeyNames.parts(name, columns.size()).flatMap(counter::key).orElse(null)
                : null;
        if (key != null && to - from <= MOST_KEPT_BYTES) {
            byHash[slot] = new Entry(Arrays.copyOfRange(bytes, from, to), key);
        }
        return key;
    }
}
