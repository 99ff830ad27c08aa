package dev.readshape.engine.view;

import dev.readshape.plan.source.CurrentRow;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Row;
import java.util.Arrays;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Cuts a query's rows, which come ordered by their leading cells, into groups. Rows past a cut are not decoded. */
final class GroupCollector {
    private final int keyCells;
    private final int width;
    private final int capacity;
    private final View view;
    private final Function<Row, Key> keyOf;
    private final BiConsumer<Key, byte[]> groups;
    private final Buffer leading = new Buffer();
    private final Buffer group = new Buffer();
    private byte[] lastLeading = {};
    private @Nullable Key current;
    private int rows;

    GroupCollector(View view, int keyCells, int capacity, Function<Row, Key> keyOf, BiConsumer<Key, byte[]> groups) {
        this.keyCells = keyCells;
        this.view = view;
        width = view.cellTypes().size();
        this.capacity = capacity;
        this.keyOf = keyOf;
        this.groups = groups;
    }

    void add(CurrentRow row) {
        row.copy(0, keyCells, leading.clear());
        if (current == null
                || !Arrays.equals(leading.array(), 0, leading.length(), lastLeading, 0, lastLeading.length)) {
            lastLeading = leading.toArray();
            moveTo(keyOf.apply(new Row(lastLeading, 0, keyCells)));
        }
        if (group.array()[0] != Group.WHOLE) {
            return;
        }
        if (rows == 1) {
            view.requireMayRepeatKeys();
        }
        if (rows++ == capacity) {
            group.array()[0] = Group.CUT;
            return;
        }
        row.copy(keyCells, keyCells + width, group);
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

    /** Different cells can make one key, as 1.0 and 1.00 do. */
    private void moveTo(Key key) {
        if (!key.equals(current)) {
            finish();
            current = key;
            rows = 0;
            group.clear().put(Group.WHOLE);
        }
    }
}
