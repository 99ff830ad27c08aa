package dev.readshape.sinks.delivery;

import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.work.Waits;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The entries between the thread that renders them and the thread that sends them. Whatever gathers during one write
 * goes out in the next, so batches are as large as the store's speed makes them.
 *
 * <p>A failure drops everything here, and is thrown to the rendering side at least once. That side then starts again
 * from its last {@link #drain}, with versions that are current by then.
 */
final class SendQueue<I> {
    private static final int MOST_ENTRIES = 10_000;
    private static final int MOST_BYTES = 8 << 20;

    private final Map<I, Sink.Entry<I>> waiting = new LinkedHashMap<>();
    private long waitingBytes;
    private int sending;
    private long rounds;
    private boolean connected;
    private @Nullable ReadshapeException failure;
    private @Nullable ReadshapeException unreported;

    /** Waits for room. */
    synchronized void add(List<Sink.Entry<I>> entries) {
        await(() -> waiting.size() < MOST_ENTRIES && waitingBytes < MOST_BYTES);
        for (Sink.Entry<I> entry : entries) {
            waiting.put(entry.id(), entry);
            waitingBytes += entry.json().map(json -> json.length).orElse(0);
        }
    }

    /** Waits until the store is claimed, and has all that was added. Only the rendering side may call it. */
    synchronized void drain() {
        await(() -> connected && size() == 0);
    }

    /** Like {@link #drain} for any other thread, and only for what has been added so far. */
    synchronized void awaitSent() {
        long target = rounds + (sending > 0 ? 1 : 0) + (waiting.isEmpty() ? 0 : 1);
        while (failure == null && (!connected || rounds < target)) {
            Waits.block(this::wait);
        }
        throwIfFailed();
    }

    synchronized List<Sink.Entry<I>> take() {
        List<Sink.Entry<I>> batch = List.copyOf(waiting.values());
        waiting.clear();
        waitingBytes = 0;
        sending = batch.size();
        notifyAll();
        return batch;
    }

    /** What was taken last, which may be nothing, has been written. */
    synchronized void sent() {
        rounds += sending > 0 ? 1 : 0;
        sending = 0;
        connected = true;
        failure = null;
        notifyAll();
    }

    synchronized void fail(ReadshapeException cause) {
        if (size() > 0) {
            unreported = cause;
        }
        waiting.clear();
        waitingBytes = 0;
        sending = 0;
        rounds += 2;
        connected = false;
        failure = cause;
        notifyAll();
    }

    synchronized Optional<ReadshapeException> failure() {
        return Optional.ofNullable(failure);
    }

    synchronized int size() {
        return waiting.size() + sending;
    }

    private void await(BooleanSupplier condition) {
        while (failure == null && unreported == null && !condition.getAsBoolean()) {
            Waits.block(this::wait);
        }
        try {
            throwIfFailed();
        } finally {
            unreported = null;
        }
    }

    private void throwIfFailed() {
        ReadshapeException thrown = failure == null ? unreported : failure;
        if (thrown != null) {
            throw thrown;
        }
    }
}
