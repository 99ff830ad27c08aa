package dev.readshape.engine.memory;

import dev.readshape.engine.layout.ViewSet;
import dev.readshape.engine.view.View;
import java.util.Arrays;
import java.util.List;

/**
 * The {@link ViewStamps} of one shape's views, by which whatever is derived from some groups can tell whether it is still
 * current. A <em>slot</em> names a group: by its view's place in the layout, and its hash.
 */
public final class ChangeStamps {
    private final ViewSet layout;
    private final ViewStamps[] views;
    private final long createdAt;
    private volatile boolean started;

    ChangeStamps(ViewSet layout, List<HeldView> held, long createdAt) {
        this.layout = layout;
        this.createdAt = createdAt;
        views = held.stream().map(view -> view.stamps).toArray(ViewStamps[]::new);
    }

    /** The slot of the group whose key lies in the array. */
    public int slot(View view, byte[] key, int from, int to) {
        int index = layout.indexOf(view);
        return index << ViewStamps.HASH_BITS | views[index].hash(key, from, to);
    }

    /** The slot that stands for all of a view's groups. */
    public int slot(View view) {
        return ~layout.indexOf(view);
    }

    /** Grows with each change to one of the views. */
    public long now() {
        long now = createdAt;
        for (ViewStamps view : views) {
            now = Math.max(now, view.changedAt());
        }
        return now;
    }

    public boolean changedSince(int slot, long stamp) {
        return slot < 0
                ? views[~slot].changedAt() > stamp
                : views[slot >>> ViewStamps.HASH_BITS].changedSince(slot, stamp);
    }

    /** Whether any group of some view may have changed. */
    public boolean everythingChangedSince(long stamp) {
        for (ViewStamps view : views) {
            if (view.everythingChangedSince(stamp)) {
                return true;
            }
        }
        return false;
    }

    ChangeStamps start() {
        if (!started) {
            Arrays.stream(views).forEach(ViewStamps::start);
            started = true;
        }
        return this;
    }
}
