package dev.readshape.engine.layout;

import dev.readshape.engine.view.View;
import dev.readshape.plan.value.Buffer;

/** Where a {@link Cursor} gets its groups: from memory, or from what has been fetched. */
@FunctionalInterface
public interface Groups {
    int MISSING = -1;

    /**
     * Appends the group of the key that runs from {@code keyFrom} to the buffer's end.
     *
     * @return where the group starts, running to the buffer's new end; or {@link #MISSING}
     */
    int copy(View view, Buffer buffer, int keyFrom);

    /** How many leading rows this view's groups leave out, as a fetched page does. */
    default int skippedRows(View view) {
        return 0;
    }
}
