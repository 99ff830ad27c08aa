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
    private static final ThreadLocal<Buffer> SCRATCH = ThreadLocal.withInitial(Buffer::new);

    private final HeldShape shape;
    private final Key key;
    private final RowsView view;
    private final int slot;
    private final long stamp;
    private List<Row> rows = List.of();

    private HeldRoot(HeldShape shape, Key key) {
        this.shape = shape;
        this.key = key;
        view = shape.layout().root();
        slot = shape.stamps().slot(view, key.bytes(), 0, key.bytes().length);
        stamp = shape.stamps().now();
    }

    /** Null unless memory has exactly one row for the key. */
    public static @Nullable HeldRoot of(HeldShape shape, Key key) {
        HeldRoot root = new HeldRoot(shape, key);
        byte[] group = root.readGroup();
        root.rows = group == null ? List.of() : Group.rows(group, root.view.width());
        return root.rows.size() == 1 ? root : null;
    }

    /** The cells of the root's view. */
    public Row row() {
        return rows.get(0);
    }

    /** Whether memory still has it, and no change may have touched it since. */
    public boolean isUnchanged() {
        return readGroup() != null;
    }

    private byte @Nullable [] readGroup() {
        Buffer buffer = SCRATCH.get().clear();
        int[] group = {0};
        Outcome outcome = MemoryReader.read(shape, buffer, (cursor, groups) -> {
            group[0] = groups.copy(view, buffer.put(key.bytes()), 0);
            return group[0] == Groups.MISSING
                            || buffer.array()[group[0]] != Group.WHOLE
                            || shape.stamps().changedSince(slot, stamp)
                    ? Outcome.NOT_HELD
                    : Outcome.FOUND;
        });
        return outcome == Outcome.FOUND ? buffer.toArray(group[0]) : null;
    }
}
