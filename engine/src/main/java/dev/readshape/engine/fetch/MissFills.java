package dev.readshape.engine.fetch;

import static java.util.Objects.requireNonNull;

import dev.readshape.engine.memory.HeldShape;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.work.Waits;
import dev.readshape.plan.work.Worker;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;

/** Fetches, behind the readers' backs, the groups of the documents that they have missed. */
final class MissFills implements AutoCloseable {
    private static final int MOST_WAITING = 20_000;
    /** After a fill it rests for so many times as long, so that under load each takes many keys. */
    private static final int REST_FACTOR = 10;

    private static final Duration LONGEST_REST = Duration.ofMillis(20);

    private final BiConsumer<HeldShape, List<Key>> fill;
    private final Worker worker = new Worker("miss-fill", Duration.ofMinutes(1), this::step);
    private final Map<HeldShape, Set<Key>> waiting = new LinkedHashMap<>();

    MissFills(BiConsumer<HeldShape, List<Key>> fill) {
        this.fill = fill;
    }

    void start() {
        worker.start();
    }

    /** It never waits. */
    synchronized void request(HeldShape shape, Key key) {
        Set<Key> keys = waiting.computeIfAbsent(shape, absent -> new LinkedHashSet<>());
        if (keys.size() < MOST_WAITING) {
            keys.add(key);
        }
        worker.wake();
    }

    @Override
    public void close() {
        worker.stop();
    }

    /** Shapes take turns. */
    private boolean step() {
        HeldShape shape;
        List<Key> keys;
        synchronized (this) {
            shape = waiting.keySet().stream().findFirst().orElse(null);
            if (shape == null) {
                return false;
            }
            Set<Key> all = requireNonNull(waiting.remove(shape));
            keys = all.stream().limit(Fetcher.KEYS_PER_QUERY).toList();
            keys.forEach(all::remove);
            if (!all.isEmpty()) {
                waiting.put(shape, all);
            }
        }
        long start = System.nanoTime();
        if (!shape.isRetired()) {
            Fetcher.isolate(keys, some -> fill.accept(shape, some), (key, failure) -> {});
        }
        Waits.sleep(Duration.ofNanos(Math.min(LONGEST_REST.toNanos(), REST_FACTOR * (System.nanoTime() - start))));
        return true;
    }
}
