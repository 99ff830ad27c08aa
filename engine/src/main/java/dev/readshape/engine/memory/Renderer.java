package dev.readshape.engine.memory;

import dev.readshape.engine.layout.Cursor;
import dev.readshape.engine.layout.Groups;
import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.store.PackedMap;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import java.util.List;

/** Writes whole documents: from their {@link RenderCache} where it can, and otherwise from groups. One thread. */
final class Renderer {
    private final Prefetcher prefetcher = new Prefetcher();
    private final Buffer scratch = new Buffer();

    /** Call it within a {@link MemoryReader}'s read. */
    Layout.Outcome write(HeldShape shape, Cursor cursor, Groups groups, Key key, Buffer out) {
        int hash = shape.renderings.hash(key);
        if (shape.renderings.copy(shape, hash, key, scratch, out)) {
            return Layout.Outcome.FOUND;
        }
        return shape.memory.renderBudget.admits(hash)
                ? writeAndKeep(shape, cursor, groups, key, out)
                : shape.layout().write(cursor, groups, key, null, out);
    }

    /** Touches the renderings of these documents, and the groups of those that have none. */
    void prefetch(HeldShape shape, List<Key> keys) {
        PackedMap rendered = shape.renderings.records();
        if (rendered.size() > 0 && prefetcher.touchEach(rendered, keys)) {
            return;
        }
        for (Key key : keys) {
            if (!rendered.mayContain(shape.renderings.hash(key))) {
                prefetcher.addGroups(shape, key);
            }
        }
        prefetcher.run();
    }

    void prefetchGroups(HeldShape shape, Key key) {
        prefetcher.addGroups(shape, key);
        prefetcher.run();
    }

    private Layout.Outcome writeAndKeep(HeldShape shape, Cursor cursor, Groups groups, Key key, Buffer out) {
        int start = out.length();
        RenderCache.begin(scratch, shape.stamps().now());
        Groups noted = (view, buffer, keyFrom) -> {
            RenderCache.addGroup(scratch, shape.stamps().slot(view, buffer.array(), keyFrom, buffer.length()));
            return groups.copy(view, buffer, keyFrom);
        };
        Layout.Outcome outcome = shape.layout().write(cursor, noted, key, null, out);
        if (outcome == Layout.Outcome.FOUND
                && scratch.length() + out.length() - start <= RenderCache.MOST_DOCUMENT_BYTES) {
            shape.renderings.keep(key, scratch, out, start);
        }
        return outcome;
    }
}
