package dev.readshape.engine.memory;

import dev.readshape.engine.layout.Groups;
import dev.readshape.engine.layout.Layout.Outcome;
import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.RowsView;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A document's own row, as memory had it at one moment. One thread. */
public final class HeldRoot {
    private final HeldShape shape;
    private final Key key;
    private final RowsView view;
    private final Buffer buffer = new Buffer();
    private final long stamp;
    private List<Row> rows = List.of();

    private HeldRoot(HeldShape shape, Key key) {
        this.shape = shape;
        this.key = key;
        view = shape.layout().root();
        stamp = shape.stamps().now();
    }

    /** Null unless memory has exactly one row for the key. */
    public static @Nullable HeldRoot of(HeldShape shape, Key key) {
        HeldRoot root = new HeldRoot(shape, key);
        return root.read() && root.rows.size() == 1 ? root : null;
    }

    /** The cells of the root's view. */
    public Row row() {
        return rows.get(0);
    }

    /** Whether memory still has it, and no change may have touched it since. */
    public boolean isUnchanged() {
        return read();
    }

    private boolean read() {
        int slot = shape.stamps().slot(view, key.bytes(), 0, key.bytes().length);
        return MemoryReader.read(shape, buffer.clear(), (cursor, groups) -> {
                    int group = groups.copy(view, buffer.put(key.bytes()), 0);
                    if (group == Groups.MISSING
                            || buffer.array()[group] != Group.WHOLE
                            || shape.stamps().changedSince(slot, stamp)) {
                        return Outcome.NOT_HELD;
                    }
                    rows = Group.rows(buffer.toArray(group), view.width());
                    return Outcome.FOUND;
                })
                == Outcome.FOUND;
    }
}
