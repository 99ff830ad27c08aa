package dev.readshape.engine.memory;

import dev.readshape.engine.layout.Cursor;
import dev.readshape.engine.layout.Groups;
import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.layout.TooLargeException;
import dev.readshape.engine.view.View;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** Notes which groups some documents are made of, by rendering them and keeping nothing else. */
public final class GroupTrace implements Groups {
    private final Groups groups;
    private final Map<View, Set<Key>> found = new HashMap<>();
    private final Map<View, Set<Key>> missing = new HashMap<>();

    public GroupTrace(Groups groups) {
        this.groups = groups;
    }

    public static GroupTrace of(Layout layout, Groups groups, Collection<Key> documents) {
        GroupTrace trace = new GroupTrace(groups);
        Cursor cursor = new Cursor();
        Buffer discarded = new Buffer();
        for (Key key : documents) {
            try {
                layout.write(cursor, trace, key, null, discarded.clear());
            } catch (TooLargeException e) {
                // Nobody can read it, so the rest of its groups are of no use.
            }
        }
        return trace;
    }

    public Map<View, Set<Key>> found() {
        return found;
    }

    public Map<View, Set<Key>> missing() {
        return missing;
    }

    @Override
    public int copy(View view, Buffer buffer, int keyFrom) {
        Key key = new Key(buffer.toArray(keyFrom));
        int group = groups.copy(view, buffer, keyFrom);
        (group == MISSING ? missing : found)
                .computeIfAbsent(view, absent -> new LinkedHashSet<>())
                .add(key);
        return group;
    }
}
