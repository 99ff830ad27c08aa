package dev.readshape.engine.memory;

import dev.readshape.engine.layout.Groups;
import dev.readshape.engine.store.PagePool;
import dev.readshape.engine.view.View;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Cells;
import dev.readshape.plan.value.Key;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The groups of a {@linkplain View#guardCells guarded} view. Each key prefix has a random token, and each group ends
 * with the token of its time. Removing the token discards all of those groups at once.
 */
final class GuardedGroupStore extends GroupStore {
    private static final int TOKEN_BYTES = Long.BYTES;

    private final int guardCells;

    GuardedGroupStore(int guardCells, PagePool pages) {
        super(pages);
        this.guardCells = guardCells;
    }

    @Override
    int copy(Buffer buffer, int keyFrom, @Nullable AccessFrequency uses) {
        int keyTo = buffer.length();
        int token = find(groups, buffer, keyFrom, Cells.skip(buffer.array(), keyFrom, guardCells), uses);
        int group = token == Groups.MISSING ? token : find(groups, buffer, keyFrom, keyTo, uses);
        if (group == Groups.MISSING) {
            return group;
        }
        int end = buffer.length() - TOKEN_BYTES;
        buffer.truncate(end);
        byte[] bytes = buffer.array();
        return Arrays.equals(bytes, token, token + TOKEN_BYTES, bytes, end, end + TOKEN_BYTES) ? group : Groups.MISSING;
    }

    @Override
    byte @Nullable [] get(Key key) {
        return assemble(key);
    }

    @Override
    void put(Key key, byte[] group) {
        Key guard = key.prefix(guardCells);
        byte[] token = groups.get(guard);
        if (token == null) {
            token = new byte[TOKEN_BYTES];
            ThreadLocalRandom.current().nextBytes(token);
            groups.put(guard, token);
        }
        groups.put(key, new Buffer().put(group).put(token).toArray());
    }

    @Override
    int scan(int cursor, int count, BiConsumer<Key, byte[]> visitor) {
        return groups.scan(cursor, count, (key, stored) -> {
            byte[] group = key.values().size() > guardCells ? get(key) : null;
            if (group != null) {
                visitor.accept(key, group);
            }
        });
    }
}
