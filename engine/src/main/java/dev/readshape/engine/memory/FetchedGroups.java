package dev.readshape.engine.memory;

import dev.readshape.engine.layout.Groups;
import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.View;
import dev.readshape.plan.source.Snapshot;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import java.util.HashMap;
import java.util.Map;

/** Groups that were read from the source in one snapshot. Documents can be rendered from them alone. */
public final class FetchedGroups implements Groups {
    private final Map<View, Map<Key, byte[]>> groups = new HashMap<>();
    private final Snapshot snapshot;
    private long bytes;

    public FetchedGroups(Snapshot snapshot) {
        this.snapshot = snapshot;
    }

    public Snapshot snapshot() {
        return snapshot;
    }

    public long bytes() {
        return bytes;
    }

    public void put(View view, Key key, byte[] group) {
        of(view).put(key, group);
        bytes += group.length;
    }

    /** The view's groups, which the caller may change. */
    public Map<Key, byte[]> of(View view) {
        return groups.computeIfAbsent(view, absent -> new HashMap<>());
    }

    @Override
    public int copy(View view, Buffer buffer, int keyFrom) {
        byte[] group = of(view).get(new Key(buffer.toArray(keyFrom)));
        if (group == null || group[0] == Group.STALE || group[0] == Group.DEFERRED) {
            return MISSING;
        }
        return buffer.put(group).length() - group.length;
    }
}
