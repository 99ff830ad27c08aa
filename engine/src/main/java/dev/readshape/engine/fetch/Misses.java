package dev.readshape.engine.fetch;

import dev.readshape.engine.follow.ShapeState;
import dev.readshape.engine.follow.Supervisor;
import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.memory.Memory;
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
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Queues the {@link MissReads}. Only a few run at a time, so misses cannot swamp the source, and no shape takes all the threads.
 * Requests that have had to wait together are read together.
 */
public final class Misses implements AutoCloseable {
    private static final int THREADS = 4;
    private static final int MOST_RUNNING = 3;
    /** With fewer waiting, a statement for each is cheaper than fetching their groups. */
    private static final int LEAST_SHARING = 12;

    private static final int MOST_WAITING_KEYS = 20_000;

    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private static final int MOST_ATTEMPTS = 3;

    private record Request(
            List<Key> keys, Layout.@Nullable Page page, long deadline, CompletableFuture<Map<Key, byte[]>> answer) {}

    /** One shape's requests. */
    private static final class Queue {
        final Deque<Request> waiting = new ArrayDeque<>();
        final List<List<Request>> running = new ArrayList<>();
        int waitingKeys;

        Stream<Request> all() {
            return Stream.concat(waiting.stream(), running.stream().flatMap(List::stream));
        }
    }

    private final MissReads reads;
    private final Supervisor supervisor;
    private final ThreadMonitor threads = ThreadMonitor.current();
    private final Tasks tasks = new Tasks("miss", THREADS);

    private final Worker timer = new Worker("miss-timer", Duration.ofSeconds(1), this::refuseOverdue);
    private final Map<Supplier<ShapeState>, Queue> queues = new HashMap<>();

    private volatile boolean closed;

    public Misses(Fetcher fetcher, Supervisor supervisor, Memory memory) {
        reads = new MissReads(fetcher, memory);
        this.supervisor = supervisor;
    }

    public void start() {
        reads.start();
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
            return reads.readOnce(state, key, page, Patience.BRIEF);
        } catch (ReadshapeException e) {
            return Optional.empty();
        }
    }

    @Override
    public void close() {
        closed = true;
        tasks.close();
        reads.close();
        timer.stop();
        requests().forEach(request -> request.answer().completeExceptionally(ReadshapeException.stopping()));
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
                        List<Key> keys = some.stream()
                                .flatMap(request -> request.keys().stream())
                                .toList();
                        Map<Key, byte[]> json =
                                reads.read(shape.get(), keys, some.get(0).page());
                        some.forEach(request -> request.answer().complete(json));
                    },
                    (request, failure) -> request.answer().completeExceptionally(failure));
        } catch (RuntimeException | OutOfMemoryError e) {
            if (attempt < MOST_ATTEMPTS && !closed && supervisor.recovers()) {
                answer(shape, batch, attempt + 1);
            } else {
                batch.forEach(request -> request.answer().completeExceptionally(ReadshapeException.of(e)));
            }
        }
    }

    private static ReadshapeException overloaded(String reason) {
        return new ReadshapeException(ErrorCode.OVERLOADED, reason, "try again shortly");
    }
}
