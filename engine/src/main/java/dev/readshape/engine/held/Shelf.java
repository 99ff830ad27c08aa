package dev.readshape.engine.held;

import dev.readshape.engine.layout.Groups;
import dev.readshape.engine.store.PackedMap;
import dev.readshape.engine.store.PagePool;
import dev.readshape.engine.value.Buffer;
import dev.readshape.engine.value.Key;
import dev.readshape.engine.view.Delta;
import dev.readshape.engine.view.RowsView;
import dev.readshape.engine.view.View;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** How one view's groups lie in packed maps. This plain form has a record for each group. */
class Shelf {
    final PackedMap groups;

    Shelf(PagePool pages) {
        groups = new PackedMap(pages);
    }

    static Shelf of(View view, PagePool pages) {
        if (view.guardCells() >= 0) {
            return new GuardedShelf(view.guardCells(), pages);
        }
        return view instanceof RowsView rows && rows.isUnordered() ? new ScatteredShelf(rows, pages) : new Shelf(pages);
    }

    List<PackedMap> maps() {
        return List.of(groups);
    }

    long bytes() {
        return groups.bytes();
    }

    /** As {@link Groups#copy}. It may race with a writer. The records that it finds count as used, if it is told where. */
    int copy(Buffer buffer, int keyFrom, @Nullable Popularity uses) {
        return find(groups, buffer, keyFrom, buffer.length(), uses);
    }

    byte @Nullable [] get(Key key) {
        return groups.get(key);
    }

    void put(Key key, byte[] group) {
        groups.put(key, group);
    }

    void remove(Key key) {
        groups.remove(key);
    }

    /** As {@link PackedMap#scan}. */
    int scan(int cursor, int count, BiConsumer<Key, byte[]> visitor) {
        return groups.scan(cursor, count, visitor);
    }

    /** Applies deltas without rewriting the whole group, and returns false where it cannot. */
    boolean patch(Key key, List<Delta> deltas) {
        return false;
    }

    /** What {@link #get} is where a group takes more than one record. */
    final byte @Nullable [] assemble(Key key) {
        Buffer buffer = new Buffer().put(key.bytes());
        int group = copy(buffer, 0, null);
        return group == Groups.MISSING ? null : buffer.toArray(group);
    }

    static int find(PackedMap map, Buffer buffer, int keyFrom, int keyTo, @Nullable Popularity uses) {
        int hash = map.hash(buffer.array(), keyFrom, keyTo);
        int found = map.copy(hash, buffer, keyFrom, keyTo);
        if (found == PackedMap.ABSENT) {
            return Groups.MISSING;
        }
        if (uses != null) {
            uses.use(hash);
        }
        return found;
    }
}
