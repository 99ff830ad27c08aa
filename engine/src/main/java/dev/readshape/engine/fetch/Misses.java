package dev.readshape.engine.fetch;

import dev.readshape.engine.follow.ShapeState;
import dev.readshape.engine.follow.Supervisor;
import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.memory.HeldShape;
import dev.readshape.engine.memory.Memory;
import dev.readshape.engine.memory.PendingFill;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.work.Waits;
import dev.readshape.plan.work.Worker;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Answers from the source what memory cannot, and keeps what it fetched. Requests that wait together share their
 * queries, and only a few run at a time, so misses cannot swamp the source.
 */
public final class Misses implements AutoCloseable {
    private static final int THREADS = 3;
    private static final int MOST_WAITING_KEYS = 20_000;
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final Duration RETRY_PAUSE = Duration.ofMillis(50);
    private static final int MOST_ATTEMPTS = 3;

    private record Request(
            Supplier<ShapeState> shape,
            List<Key> keys,
            Layout.@Nullable Page page,
            CompletableFuture<Map<Key, byte[]>> answer) {}

    private final Fetcher fetcher;
    private final Supervisor supervisor;
    private final Memory memory;

    private final List<Worker> workers = new ArrayList<>();
    private final Deque<Request> waiting = new ArrayDeque<>();
    private int waitingKeys;
    private volatile boolean closed;

    public Misses(Fetcher fetcher, Supervisor supervisor, Memory memory) {
        this.fetcher = fetcher;
        this.supervisor = supervisor;
        this.memory = memory;
    }

    public void start() {
        for (int i = 0; i < THREADS; i++) {
            workers.add(new Worker("miss-" + i, Duration.ofMinutes(1), this::step));
        }
        workers.forEach(Worker::start);
    }

    /** The JSON of each key that has a document, from one snapshot that is taken after this call. */
    public CompletableFuture<Map<Key, byte[]>> fetch(
            Supplier<ShapeState> shape, List<Key> keys, Layout.@Nullable Page page) {
        Request request = new Request(shape, keys, page, new CompletableFuture<>());
        synchronized (this) {
            if (waitingKeys + keys.size() > MOST_WAITING_KEYS) {
                return CompletableFuture.failedFuture(overloaded("too many reads are waiting for the source"));
            }
            waiting.add(request);
            waitingKeys += keys.size();
        }
        workers.forEach(Worker::wake);
        return request.answer()
                .orTimeout(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                .exceptionally(failure -> {
                    throw failure instanceof TimeoutException
                            ? overloaded(
                                    "the source took more than %d seconds to answer".formatted(PATIENCE.toSeconds()))
                            : ReadshapeException.of(failure);
                });
    }

    @Override
    public void close() {
        closed = true;
        workers.forEach(Worker::stop);
        synchronized (this) {
            waiting.forEach(request -> request.answer().completeExceptionally(ReadshapeException.stopping()));
        }
    }

    private boolean step() {
        List<Request> batch = takeBatch();
        answer(batch, 1);
        return !batch.isEmpty();
    }

    /** A request never joins a fetch that is under way, whose snapshot could be older than an answer it has seen. */
    private synchronized List<Request> takeBatch() {
        List<Request> batch = new ArrayList<>();
        int before = waitingKeys;
        for (Iterator<Request> next = waiting.iterator();
                next.hasNext() && before - waitingKeys < Fetcher.KEYS_PER_QUERY; ) {
            Request request = next.next();
            if (batch.isEmpty() || canShare(batch.get(0), request)) {
                batch.add(request);
                waitingKeys -= request.keys().size();
                next.remove();
            }
        }
        return batch;
    }

    private static boolean canShare(Request first, Request other) {
        return first.shape().equals(other.shape()) && Objects.equals(first.page(), other.page());
    }

    private void answer(List<Request> batch, int attempt) {
        try {
            Fetcher.isolate(
                    batch.stream().filter(request -> !request.answer().isDone()).toList(),
                    some -> {
                        Map<Key, byte[]> json = fetchAndKeep(some);
                        some.forEach(request -> request.answer().complete(json));
                    },
                    (request, failure) -> request.answer().completeExceptionally(failure));
        } catch (RuntimeException | OutOfMemoryError e) {
            if (attempt < MOST_ATTEMPTS && !closed && recovers(supervisor)) {
                answer(batch, attempt + 1);
            } else {
                batch.forEach(request -> request.answer().completeExceptionally(ReadshapeException.of(e)));
            }
        }
    }

    /** A query also fails when its connection was cut, or when a migration has not been noticed yet. */
    public static boolean recovers(Supervisor supervisor) {
        Waits.sleep(RETRY_PAUSE);
        return supervisor.health().outage().isEmpty()
                && supervisor.check().exceptionally(failure -> false).join();
    }

    private Map<Key, byte[]> fetchAndKeep(List<Request> batch) {
        Request first = batch.get(0);
        ShapeState shapeState = first.shape().get();
        Layout layout = shapeState.layoutOrThrow();
        Set<Key> keys = new LinkedHashSet<>();
        batch.forEach(request -> keys.addAll(request.keys()));
        HeldShape shape = shapeState instanceof ShapeState.Held held && first.page() == null ? held.shape() : null;
        try (PendingFill pendingFill = shape == null ? null : shape.openPendingFill()) {
            Fetcher.Documents documents = fetcher.documentsOfAnyViews(layout, keys, first.page());
            fetcher.awaitStream();
            if (shape != null && pendingFill != null && documents.layout().equals(layout)) {
                memory.runLocked(() -> {
                    shape.residency().orElseThrow().keepAdmitted(documents.groups(), keys);
                    pendingFill.catchUp(documents.groups());
                    memory.write(() -> shape.install(documents.groups(), false));
                });
            }
            return documents.json();
        }
    }

    private static ReadshapeException overloaded(String reason) {
        return new ReadshapeException(ErrorCode.OVERLOADED, reason, "try again shortly");
    }
}
