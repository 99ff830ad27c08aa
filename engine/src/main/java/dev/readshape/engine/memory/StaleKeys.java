package dev.readshape.engine.memory;

import dev.readshape.engine.store.PackedMap;
import dev.readshape.engine.view.Group;
import dev.readshape.plan.value.Key;
import dev.readshape.prevalence.Input;
import dev.readshape.prevalence.Output;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Lists one view's stale keys. Those that the list has no room for are found again by a scan of its groups. */
final class StaleKeys {
    private static final int MOST_LISTED = 50_000;

    private final Set<Key> listed = new LinkedHashSet<>();

    /** Where to look for the others. */
    private int cursor = PackedMap.SCANNED;

    void add(Key key) {
        if (listed.size() < MOST_LISTED) {
            listed.add(key);
        } else {
            cursor = 0;
        }
    }

    void remove(Key key) {
        if (!listed.isEmpty()) {
            listed.remove(key);
        }
    }

    void clear() {
        listed.clear();
        cursor = PackedMap.SCANNED;
    }

    /** A lower bound, which is zero only where there are none. */
    int count() {
        return listed.size() + (cursor < PackedMap.SCANNED ? 1 : 0);
    }

    /** Some of them. They stay listed until they are removed. */
    List<Key> some(int most, GroupStore store) {
        if (listed.size() < most && cursor < PackedMap.SCANNED) {
            cursor = store.scan(cursor, 4 * most, (key, group) -> {
                if (group[0] == Group.STALE) {
                    listed.add(key);
                }
            });
        }
        List<Key> keys = new ArrayList<>();
        for (Iterator<Key> each = listed.iterator(); each.hasNext() && keys.size() < most; ) {
            Key key = each.next();
            if (store.groups.get(key) == null) {
                each.remove(); // It was evicted.
            } else {
                keys.add(key);
            }
        }
        return keys;
    }

    void writeTo(Output out) {
        out.writeInt(cursor);
        KeyCodec.writeAll(listed, out);
    }

    void readFrom(Input in) throws IOException {
        cursor = in.readInt();
        KeyCodec.readAll(in, listed);
    }
}
