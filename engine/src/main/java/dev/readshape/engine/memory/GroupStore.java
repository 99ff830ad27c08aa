package dev.readshape.engine.memory;

import dev.readshape.engine.layout.Groups;
import dev.readshape.engine.store.PackedMap;
import dev.readshape.engine.store.PagePool;
import dev.readshape.engine.view.Delta;
import dev.readshape.engine.view.RowsView;
import dev.readshape.engine.view.View;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.prevalence.Input;
import dev.readshape.prevalence.Output;
import java.io.IOException;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** How one view's groups lie in packed maps. */
abstract class GroupStore {
    final PackedMap groups;

    GroupStore(PagePool pages) {
        groups = new PackedMap(pages);
    }

    static GroupStore of(View view, PagePool pages) {
        if (DictionaryGroupStore.holds(view)) {
            return new DictionaryGroupStore(pages);
        }
        return view.guardCells() >= 0
                ? new GuardedGroupStore(view.guardCells(), pages)
                : new ChunkedGroupStore((RowsView) view, pages);
    }

    List<PackedMap> maps() {
        return List.of(groups);
    }

    long bytes() {
        return groups.bytes();
    }

    /** As {@link Groups#copy}. It may race with a writer. The records that it finds count as used, if it is told where. */
    int copy(Buffer buffer, int keyFrom, @Nullable AccessFrequency uses) {
        return find(groups, buffer, keyFrom, buffer.length(), uses);
    }

    abstract byte @Nullable [] get(Key key);

    abstract void put(Key key, byte[] group);

    void remove(Key key) {
        groups.remove(key);
    }

    /** As {@link PackedMap#scan}. */
    abstract int scan(int cursor, int count, BiConsumer<Key, byte[]> visitor);

    /** Whatever a checkpoint needs beside the maps. */
    void writeHeader(Output out) {}

    void readHeader(Input in) throws IOException {}

    /** Applies deltas without rewriting the whole group, and returns false where it cannot. */
    boolean patch(Key key, List<Delta> deltas) {
        return false;
    }

    /** As {@link #get}, but it may leave out rows that these deltas cannot concern. */
    byte @Nullable [] getConcerned(Key key, List<Delta> deltas) {
        return get(key);
    }

    /** What {@link #get} is where a group takes more than one record. */
    final byte @Nullable [] assemble(Key key) {
        Buffer buffer = new Buffer().put(key.bytes());
        int group = copy(buffer, 0, null);
        return group == Groups.MISSING ? null : buffer.toArray(group);
    }

    static int find(PackedMap map, Buffer buffer, int keyFrom, int keyTo, @Nullable AccessFrequency uses) {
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
