package dev.readshape.engine.memory;

import dev.readshape.engine.store.PackedMap;
import dev.readshape.engine.store.PagePool;
import dev.readshape.engine.view.Group;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One view's groups as they were before a transaction that is too large to apply at once. Readers are given these until its last
 * part has been applied.
 */
final class UndoLog {
    private final PackedMap groups;
    private boolean abandoned;

    UndoLog(PagePool pages) {
        groups = new PackedMap(pages);
    }

    long bytes() {
        return abandoned ? 0 : groups.bytes();
    }

    /** Call before each change to a key. The supplier gives null where the view will not hold the key afterwards either. */
    void save(Key key, Supplier<byte @Nullable []> group) {
        byte[] before = abandoned || groups.get(key) != null ? null : group.get();
        if (before != null) {
            groups.put(key, before);
        }
    }

    /** As {@link Groups#copy}. It is missing where the key has not changed. */
    int copy(Buffer buffer, int keyFrom) {
        return abandoned
                ? buffer.put(Group.DEFERRED).length() - 1
                : GroupStore.find(groups, buffer, keyFrom, buffer.length(), null);
    }

    /** Gives back its memory. From then on it has every group as one that only the source can give. */
    void abandon() {
        if (!abandoned) {
            abandoned = true;
            groups.close();
        }
    }
}
