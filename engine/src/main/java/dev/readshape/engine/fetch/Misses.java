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
import dev.readshape.plan.work.Patience;
import dev.readshape.plan.work.Tasks;
import dev.readshape.plan.work.ThreadMonitor;
import dev.readshape.plan.work.Waits;
import dev.readshape.plan.work.Worker;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Answers from the source what memory cannot. One key takes one statement, and its groups are fetched afterwards. Many keys, and
 * requests that have had to wait together, share the queries for their groups. Only a few run at a time, so misses cannot swamp
 * the source, and no shape takes all the threads.
 */
public final class Misses implements AutoCloseable {
    private static final int THREADS = 4;
    private static final int MOST_RUNNING = 3;
    /** With fewer waiting, a statement for each is cheaper than fetching their groups. */
    private static final int LEAST_SHARING = 12;

    private static final int MOST_WAITING_KEYS = 20_000;
    private static final int MOST_QUERIES = 1000;
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final Duration RETRY_PAUSE = Duration.ofMillis(50);
    private static final int MOST_ATTEMPTS = 3;

    private record Request(
            List<Key> keys, Layout.@Nullable Page page, long deadline, CompletableFuture<Map<Key, byte[]>> answer) {}

    private record Form(Layout layout, Layout.@Nullable Page page) {}

    /** One shape's requests. */
    private static final class Queue {
        final Deque<Request> waiting = new ArrayDeque<>();
        final List<List<Request>> running = new ArrayList<>();
        int waitingKeys;

        Stream<Request> all() {
            return Stream.concat(waiting.stream(), running.stream().flatMap(List::stream));
        }
    }

    private final Fetcher fetcher;
    private final Supervisor supervisor;
    private final Memory memory;
    private final ThreadMonitor threads = ThreadMonitor.current();
    private final Tasks tasks = new Tasks("miss", THREADS);
    private final MissFills fills = new MissFills(this::fetchAndKeep);
    private final Worker timer = new Worker("miss-timer", Duration.ofSeconds(1), this::refuseOverdue);
    private final Map<Supplier<ShapeState>, Queue> queues = new HashMap<>();
    private final Map<Form, DocumentQuery> queries = new ConcurrentHashMap<>();
    private volatile boolean closed;

    public Misses(Fetcher fetcher, Supervisor supervisor, Memory memory) {
        this.fetcher = fetcher;
        this.supervisor = supervisor;
        this.memory = memory;
    }

    public void start() {
        fills.start();
        timer.start();
    }

    /** The JSON of each key that has a document, from one snapshot that is taken after this call. */
    public CompletableFuture<Map<Key, byte[]>> fetch(
            Supplier<ShapeState> shape, List<Key> keys, Layout.@Nullable Page page) {
        Request request = new Request(keys, page, Waits.deadline(PATIENCE), new CompletableFuture<>());
        synchronized (this) {
            Queue queue = queues.computeIfAbsent(shape, absent -> new Queue());
            if (closed || queue.waitingKeys + keys.size() > MOST_WAITING_KEYS) {
                return CompletableFuture.failedFuture(
                        closed
                                ? ReadshapeException.stopping()
                                : overloaded("too many reads are waiting for the source"));
            }
            queue.waiting.add(request);
            queue.waitingKeys += keys.size();
            if (queue.running.size() < MOST_RUNNING) {
                submit(shape, queue);
            }
        }
        return request.answer();
    }

    /** The same for one key, on the caller's thread; empty unless the source gives it within a {@link Patience#BRIEF brief} wait. */
    public Optional<Map<Key, byte[]>> fetchBriefly(ShapeState state, Key key, Layout.@Nullable Page page) {
        try {
            return readOnce(state, key, page, Patience.BRIEF);
        } catch (ReadshapeException e) {
            return Optional.empty();
        }
    }

    @Override
    public void close() {
        closed = true;
        tasks.close();
        fills.close();
        timer.stop();
        requests().forEach(request -> request.answer().completeExceptionally(ReadshapeException.stopping()));
    }

    /** A query also fails when its connection was cut, or when a migration has not been noticed yet. */
    public static boolean recovers(Supervisor supervisor) {
        Waits.sleep(RETRY_PAUSE);
        return supervisor.health().outage().isEmpty()
                && supervisor.check().exceptionally(failure -> false).join();
    }

    private boolean work(Supplier<ShapeState> shape, Queue queue, List<Request> batch) {
        answer(shape, batch, 1);
        next(shape, queue, batch);
        return true;
    }

    private void refuse(Supplier<ShapeState> shape, Queue queue, List<Request> batch, ReadshapeException reason) {
        List<Request> refused = new ArrayList<>(batch);
        synchronized (this) {
            refused.addAll(queue.waiting);
            queue.waiting.clear();
            queue.waitingKeys = 0;
            next(shape, queue, batch);
        }
        refused.forEach(request -> request.answer().completeExceptionally(reason));
    }

    /** The next batch goes behind those of other shapes. */
    private synchronized void next(Supplier<ShapeState> shape, Queue queue, List<Request> done) {
        queue.running.remove(done);
        if (!queue.waiting.isEmpty()) {
            submit(shape, queue);
        } else if (queue.running.isEmpty()) {
            queues.remove(shape, queue);
        }
    }

    private void submit(Supplier<ShapeState> shape, Queue queue) {
        List<Request> batch = takeBatch(queue);
        var unused = tasks.submit(() -> work(shape, queue, batch)).exceptionally(failure -> {
            refuse(shape, queue, batch, ReadshapeException.of(failure));
            return false;
        });
    }

    /** A request never joins a fetch that is under way, whose snapshot could be older than an answer it has seen. */
    private static List<Request> takeBatch(Queue queue) {
        boolean shares = queue.waiting.size() >= LEAST_SHARING;
        List<Request> batch = new ArrayList<>(List.of(queue.waiting.remove()));
        int keys = batch.get(0).keys().size();
        for (Iterator<Request> others = queue.waiting.iterator();
                shares && batch.get(0).page() == null && others.hasNext() && keys < Fetcher.KEYS_PER_QUERY; ) {
            Request other = others.next();
            if (other.page() == null) {
                batch.add(other);
                keys += other.keys().size();
                others.remove();
            }
        }
        queue.waitingKeys -= keys;
        queue.running.add(batch);
        return batch;
    }

    private synchronized List<Request> requests() {
        return queues.values().stream().flatMap(Queue::all).toList();
    }

    private boolean refuseOverdue() {
        Optional<ReadshapeException> death = threads.death().map(ThreadMonitor.Failure::reason);
        requests().stream()
                .filter(request -> death.isPresent() || Waits.hasPassed(request.deadline()))
                .forEach(request -> request.answer()
                        .completeExceptionally(death.orElseGet(() -> overloaded(
                                "the source took more than %d seconds to answer".formatted(PATIENCE.toSeconds())))));
        return false;
    }

    private void answer(Supplier<ShapeState> shape, List<Request> batch, int attempt) {
        try {
            Fetcher.isolate(
                    batch.stream().filter(request -> !request.answer().isDone()).toList(),
                    some -> {
                        Map<Key, byte[]> json = fetch(shape.get(), some);
                        some.forEach(request -> request.answer().complete(json));
                    },
                    (request, failure) -> request.answer().completeExceptionally(failure));
        } catch (RuntimeException | OutOfMemoryError e) {
            if (attempt < MOST_ATTEMPTS && !closed && recovers(supervisor)) {
                answer(shape, batch, attempt + 1);
            } else {
                batch.forEach(request -> request.answer().completeExceptionally(ReadshapeException.of(e)));
            }
        }
    }

    private Map<Key, byte[]> fetch(ShapeState state, List<Request> batch) {
        Request first = batch.get(0);
        Layout layout = state.layoutOrThrow();
        HeldShape shape = state instanceof ShapeState.Held held && first.page() == null ? held.shape() : null;
        Optional<Map<Key, byte[]>> single = batch.size() == 1 && first.keys().size() == 1
                ? readOnce(state, first.keys().get(0), first.page(), Patience.FULL)
                : Optional.empty();
        if (single.isPresent()) {
            return single.get();
        }
        List<Key> keys = batch.stream()
                .flatMap(request -> request.keys().stream())
                .distinct()
                .toList();
        if (shape != null) {
            return fetchAndKeep(shape, keys);
        }
        Fetcher.Documents documents = fetcher.documentsOfAnyViews(layout, keys, first.page());
        fetcher.awaitStream(documents.groups().snapshot());
        return documents.json();
    }

    /** Where the key or its rows are at fault, fetching the groups tells how. */
    private Optional<Map<Key, byte[]>> readOnce(
            ShapeState state, Key key, Layout.@Nullable Page page, Patience patience) {
        Layout layout = state.layoutOrThrow();
        if (!layout.root().dialect().hasRoundTrips()) {
            return Optional.empty();
        }
        if (queries.size() > MOST_QUERIES) {
            queries.clear();
        }
        try {
            Optional<Map<Key, byte[]>> json = queries.computeIfAbsent(
                            new Form(layout, page),
                            form -> new DocumentQuery(
                                    layout.shape(), form.page(), layout.root().dialect()))
                    .read(fetcher.snapshotReads(), key, patience);
            if (json.isPresent()
                    && page == null
                    && state instanceof ShapeState.Held held
                    && held.shape().residency().orElseThrow().admitsMissed(key)) {
                fills.request(held.shape(), key);
            }
            return json;
        } catch (ReadshapeException e) {
            if (!Fetcher.blamesKeys(e)) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private Map<Key, byte[]> fetchAndKeep(HeldShape shape, List<Key> keys) {
        try (PendingFill pendingFill = shape.openPendingFill()) {
            Fetcher.Documents documents = fetcher.documentsOfAnyViews(shape.layout(), keys, null);
            fetcher.awaitStream(documents.groups().snapshot());
            if (documents.layout().equals(shape.layout())) {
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
