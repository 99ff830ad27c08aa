package dev.readshape.engine.fetch;

import dev.readshape.engine.memory.HeldShape;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.work.Waits;
import dev.readshape.plan.work.Worker;
import java.time.Duration;
import java.util.List;
import java.util.function.BiConsumer;

/** Fetches, in the background, the groups of the documents that they have missed. */
final class MissFills implements AutoCloseable {
    private static final int MOST_WAITING = 20_000;
    /** After a fill it rests for so many times as long, so that under load each takes many keys. */
    private static final int REST_FACTOR = 10;

    private static final Duration LONGEST_REST = Duration.ofMillis(20);

    private final BiConsumer<HeldShape, List<Key>> fill;
    private final Worker worker = new Worker("miss-fill", Duration.ofMinutes(1), this::step);
    private final FillQueue waiting = new FillQueue(MOST_WAITING);

    MissFills(BiConsumer<HeldShape, List<Key>> fill) {
        this.fill = fill;
    }

    void start() {
        worker.start();
    }

    /** It never waits. */
    void request(HeldShape shape, Key key) {
        waiting.offer(shape, key);
        worker.wake();
    }

    @Override
    public void close() {
        worker.stop();
    }

    private boolean step() {
        FillQueue.Batch batch = waiting.poll(Fetcher.KEYS_PER_QUERY);
        if (batch == null) {
            return false;
        }
        HeldShape shape = batch.shape();
        long start = System.nanoTime();
        if (!shape.isRetired()) {
            Fetcher.isolate(batch.keys(), some -> fill.accept(shape, some), (key, failure) -> {});
        }
        Waits.sleep(Duration.ofNanos(Math.min(LONGEST_REST.toNanos(), REST_FACTOR * (System.nanoTime() - start))));
        return true;
    }
}
