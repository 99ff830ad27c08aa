package dev.readshape.engine.view;

import dev.readshape.engine.value.Buffer;
import dev.readshape.engine.value.Key;
import dev.readshape.engine.value.Row;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Cuts a query's rows, which come ordered by key, into groups. */
final class GroupCollector {
    private final int keyCells;
    private final int capacity;
    private final BiConsumer<Key, byte[]> groups;
    private final Buffer group = new Buffer();
    private @Nullable Key current;
    private int rows;

    GroupCollector(int keyCells, int capacity, BiConsumer<Key, byte[]> groups) {
        this.keyCells = keyCells;
        this.capacity = capacity;
        this.groups = groups;
    }

    void add(Key key, Row row) {
        if (!key.equals(current)) {
            finish();
            current = key;
            rows = 0;
            group.clear().put(Group.WHOLE);
        }
        if (group.array()[0] != Group.WHOLE) {
            return;
        }
        if (rows++ == capacity) {
            group.array()[0] = Group.CUT;
            return;
        }
        row.copy(keyCells, row.width(), group);
        if (group.length() > Group.MOST_BYTES) {
            group.clear().put(Group.TOO_LARGE);
        }
    }

    void finish() {
        if (current != null) {
            groups.accept(current, group.toArray());
            current = null;
        }
    }
}
