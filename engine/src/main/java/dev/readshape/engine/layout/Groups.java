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

    /** The same for the group that a page is cut from. The view may also be read further down, as usual. */
    default int copyPage(View view, Buffer buffer, int keyFrom) {
        return copy(view, buffer, keyFrom);
    }

    /** How many leading rows {@link #copyPage} leaves out. */
    default int skippedRows(View view) {
        return 0;
    }
}
