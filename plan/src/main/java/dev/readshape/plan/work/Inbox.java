package dev.readshape.plan.work;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/**
 * A bounded queue from any thread to one worker. An item takes up room until it has been answered and the worker says
 * so, not only until it is taken. Its answer fails if the step that took it throws, or a thread of the engine dies.
 */
public final class Inbox<T> {
    private final String contents;
    private final long capacity;
    private final ToLongFunction<T> weigher;
    private final Function<T, CompletableFuture<?>> answer;
    private final BiConsumer<T, ReadshapeException> fail;
    private final ThreadMonitor monitor = ThreadMonitor.current();
    private final Deque<T> waiting = new ArrayDeque<>();
    private long weight;
    private boolean closed;

    /** {@code contents} names the items in an error. */
    public Inbox(
            String contents,
            long capacity,
            ToLongFunction<T> weigher,
            Function<T, CompletableFuture<?>> answer,
            BiConsumer<T, ReadshapeException> fail) {
        this.contents = contents;
        this.capacity = capacity;
        this.weigher = weigher;
        this.answer = answer;
        this.fail = fail;
    }

    /** Returns whether the worker needs waking. Throws {@code OVERLOADED} where there is no room. */
    public synchronized boolean add(T item) {
        if (!monitor.isAlive()) {
            throw monitor.death().orElseThrow().reason();
        }
        if (closed || weight >= capacity) {
            throw new ReadshapeException(
                    ErrorCode.OVERLOADED,
                    closed ? "the server is stopping" : "too many %s are waiting".formatted(contents),
                    "nothing was changed; try again shortly");
        }
        monitor.guard(answer.apply(item), reason -> fail.accept(item, reason));
        weight += weigher.applyAsLong(item);
        waiting.add(item);
        return waiting.size() == 1;
    }

    /** The oldest items, until they weigh this much. Call it once in a step of the {@link Worker}. */
    public synchronized List<T> take(long enoughWeight) {
        List<T> taken = new ArrayList<>();
        for (long sum = 0; sum < enoughWeight && !waiting.isEmpty(); ) {
            sum += weigher.applyAsLong(waiting.element());
            taken.add(waiting.remove());
        }
        Worker.ifStepFails(reason -> {
            List<T> lost =
                    taken.stream().filter(item -> !answer.apply(item).isDone()).toList();
            release(lost);
            lost.forEach(item -> fail.accept(item, reason));
        });
        return taken;
    }

    /** Frees the room of items that have been answered. */
    public synchronized void release(List<T> answered) {
        for (T item : answered) {
            weight -= weigher.applyAsLong(item);
        }
        if (closed) {
            notifyAll();
        }
    }

    /** Refuses further items, waits a while for all to be answered, and returns those that were never taken. */
    public synchronized List<T> close(Duration patience) {
        closed = true;
        for (long deadline = Waits.deadline(patience);
                weight > 0 && monitor.isAlive() && !Waits.hasPassed(deadline); ) {
            Waits.on(this, deadline);
        }
        List<T> untaken = List.copyOf(waiting);
        waiting.clear();
        return untaken;
    }
}
