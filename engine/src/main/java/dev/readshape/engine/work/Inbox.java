package dev.readshape.engine.work;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * A bounded queue from any thread to one worker. An item takes up room until it has been answered and the worker says
 * so, not only until it is taken.
 */
public final class Inbox<T> {
    private final String contents;
    private final long capacity;
    private final ToLongFunction<T> weigher;
    private final Deque<T> waiting = new ArrayDeque<>();
    private long weight;
    private boolean closed;

    /** {@code contents} names the items in an error. */
    public Inbox(String contents, long capacity, ToLongFunction<T> weigher) {
        this.contents = contents;
        this.capacity = capacity;
        this.weigher = weigher;
    }

    /** Returns whether the worker needs waking. Throws {@code OVERLOADED} where there is no room. */
    public synchronized boolean add(T item) {
        if (closed || weight >= capacity) {
            throw new ReadshapeException(
                    ErrorCode.OVERLOADED,
                    closed ? "the server is stopping" : "too many %s are waiting".formatted(contents),
                    "nothing was changed; try again shortly");
        }
        weight += weigher.applyAsLong(item);
        waiting.add(item);
        return waiting.size() == 1;
    }

    /** The oldest items, until they weigh this much. */
    public synchronized List<T> take(long enoughWeight) {
        List<T> taken = new ArrayList<>();
        for (long sum = 0; sum < enoughWeight && !waiting.isEmpty(); ) {
            sum += weigher.applyAsLong(waiting.element());
            taken.add(waiting.remove());
        }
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
        for (long deadline = Waits.deadline(patience); weight > 0 && !Waits.hasPassed(deadline); ) {
            Waits.on(this, deadline);
        }
        return take(Long.MAX_VALUE);
    }
}
