package dev.readshape.engine.fetch;

import static java.util.Objects.requireNonNull;

import dev.readshape.engine.memory.HeldShape;
import dev.readshape.plan.value.Key;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The keys that wait to be brought into memory, by shape. Shapes take turns. Any thread. */
public final class FillQueue {
    /** Some keys of one shape, the oldest first. */
    public record Batch(HeldShape shape, List<Key> keys) {}

    private final int mostPerShape;
    private final Map<HeldShape, Set<Key>> waiting = new LinkedHashMap<>();

    public FillQueue(int mostPerShape) {
        this.mostPerShape = mostPerShape;
    }

    public synchronized boolean hasRoom(HeldShape shape) {
        return waiting.getOrDefault(shape, Set.of()).size() < mostPerShape;
    }

    /** Without room the key is left out, and its next read asks again. */
    public synchronized void offer(HeldShape shape, Key key) {
        if (hasRoom(shape)) {
            waiting.computeIfAbsent(shape, absent -> new LinkedHashSet<>()).add(key);
        }
    }

    /** Null where nothing waits. */
    public synchronized @Nullable Batch poll(int mostKeys) {
        HeldShape shape = waiting.keySet().stream().findFirst().orElse(null);
        if (shape == null) {
            return null;
        }
        Set<Key> all = requireNonNull(waiting.remove(shape));
        List<Key> keys = all.stream().limit(mostKeys).toList();
        keys.forEach(all::remove);
        if (!all.isEmpty()) {
            waiting.put(shape, all);
        }
        return new Batch(shape, keys);
    }

    public synchronized void drop(HeldShape shape) {
        waiting.remove(shape);
    }
}
