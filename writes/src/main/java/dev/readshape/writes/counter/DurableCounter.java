package dev.readshape.writes.counter;

import dev.readshape.engine.DocumentShape;
import dev.readshape.engine.Engine;
import dev.readshape.engine.Status;
import dev.readshape.model.Shape;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.source.Inspection;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Key;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * One counter, for callers on any thread. No method but {@link #flush} blocks.
 *
 * <p>The calls to all of an engine's counters take effect in the order in which they were made, and their futures
 * complete in that order, on a thread that callbacks must not block. Only a call that is turned away at once, for its
 * size or because too many are waiting, fails ahead of its turn.
 */
public final class DurableCounter {
    private static final int MOST_IDEMPOTENCY_KEY_CHARS = 255;

    /**
     * The column's value plus all that has yet to reach it.
     *
     * @param fromMemory whether it took no query
     */
    public record Count(long value, boolean fromMemory) {}

    /** Used only on the counters' thread. */
    final KeyCounts keyCounts = new KeyCounts();

    final KeySpellings spellings;

    private final Engine engine;

    private final DocumentShape documents;
    private final CounterJournal journal;
    private final CounterWorker counterWorker;
    private final Flusher flusher;
    private final LongAdder increments = new LongAdder();
    private volatile ModelSpec.CounterSpec spec;
    private volatile List<ColumnType> keyTypes = List.of();

    DurableCounter(
            Engine engine,
            ModelSpec.CounterSpec spec,
            DocumentShape documents,
            CounterJournal journal,
            CounterWorker counterWorker) {
        this.engine = engine;
        this.spec = spec;
        this.journal = journal;
        this.counterWorker = counterWorker;
        spellings = new KeySpellings(engine.source());
        this.documents = documents;
        flusher = new Flusher(engine, spec, documents, journal);
    }

    public String name() {
        return spec.name().value();
    }

    /** Throws if a migration has broken the counter. */
    public List<Column> keyColumns() {
        return documents.shape().key();
    }

    /** As {@link DocumentShape#key}. */
    public Optional<Key> key(List<String> parts) {
        return documents.key(parts);
    }

    /** The key with these parts. Throws {@code NOT_FOUND} where no row could have it. */
    public Key requireKey(List<String> parts) {
        return key(parts).orElseThrow(() -> noSuchRow(parts.toString()));
    }

    /**
     * Completes with the new value, once the increment would survive a crash unless the counter is not durable. Fails
     * with {@code NOT_FOUND} where no row has the key, and {@code INVALID_ARGUMENT} where the column would overflow.
     */
    public CompletableFuture<Long> increment(Key key, long by) {
        Increments one = new Increments(1);
        one.add(key, by);
        return incrementEach(one, Runnable::run).thenApply(done -> done.value(0));
    }

    /**
     * As {@link #increment} for each of them. The future always completes normally, with the outcomes filled in.
     *
     * @param starter gets the task that sets the work going. An event loop runs it after the clients that are ready, so
     *     that their increments make one round.
     */
    public CompletableFuture<Increments> incrementEach(Increments increments, Executor starter) {
        return counterWorker.submit(new CounterRequest.Run(this, increments), starter);
    }

    /**
     * Applies a client's batch, all or none. Completes with false where it was applied before under the same idempotency
     * key, and fails with {@code CONFLICT} where another batch was.
     */
    public CompletableFuture<Boolean> incrementAll(Map<Key, Long> amounts, @Nullable String idempotencyKey) {
        try {
            DocumentShape.checkKeyCount(amounts.size());
            if (idempotencyKey != null
                    && (idempotencyKey.isEmpty() || idempotencyKey.length() > MOST_IDEMPOTENCY_KEY_CHARS)) {
                throw new ReadshapeException(
                        ErrorCode.INVALID_ARGUMENT,
                        "an idempotency key has 1 to %d characters".formatted(MOST_IDEMPOTENCY_KEY_CHARS),
                        "use a UUID");
            }
            return counterWorker.submit(new CounterRequest.Batch(this, new TreeMap<>(amounts), idempotencyKey));
        } catch (ReadshapeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    /** Completes with the exact value; empty where no row has the key. */
    public CompletableFuture<Optional<Count>> read(Key key) {
        return counterWorker.submit(new CounterRequest.Read(this, key));
    }

    /** Writes every acknowledged increment to the table now, except to rows that are locked or that refuse it. */
    public void flush() {
        flusher.flushAll();
    }

    /** The {@code NOT_FOUND} for a key, as it should be shown. */
    public ReadshapeException noSuchRow(String key) {
        return new ReadshapeException(
                ErrorCode.NOT_FOUND,
                "%s has no row with the key %s".formatted(spec.table(), key),
                "a counter counts on rows that exist; insert the row first");
    }

    /** Takes the form that a model gives it. Only between rounds of the counters' thread. */
    void change(ModelSpec.CounterSpec changed, Shape shape) {
        spec = changed;
        keyTypes = shape.key().stream().map(Column::type).toList();
        keyCounts.forget();
        flusher.change(changed);
    }

    /** Those that the last reload gave its keys. */
    List<ColumnType> keyTypes() {
        return keyTypes;
    }

    ModelSpec.CounterSpec spec() {
        return spec;
    }

    DocumentShape documents() {
        return documents;
    }

    Flusher flusher() {
        return flusher;
    }

    /** Throws while the source is known to be down, so that one miss does not hold up the calls behind it. */
    void requireSource() {
        if (engine.ageMillis().isPresent()) {
            Status.SourceStatus source = engine.status().source();
            if (source.state().equals("unavailable")) {
                throw new ReadshapeException(
                        ErrorCode.SOURCE_UNAVAILABLE,
                        String.valueOf(source.problem()),
                        "nothing was changed; try again");
            }
        }
    }

    void noteIncrements(long count) {
        increments.add(count);
    }

    Status.ShapeStatus status() {
        Status.ShapeStatus held = documents.status();
        Map<String, Long> figures = new LinkedHashMap<>();
        figures.put("increments", increments.sum());
        figures.putAll(flusher.figures());
        Optional<Inspection.Fault> fault = held.problem() != null
                ? Optional.empty()
                : journal.failure()
                        .map(failure ->
                                new Inspection.Fault(failure.getMessage(), "free some space, or repair the disk"))
                        .or(flusher::fault);
        return new Status.ShapeStatus(
                name(),
                "counter",
                held.state(),
                fault.map(Inspection.Fault::reason).orElse(held.problem()),
                fault.map(Inspection.Fault::hint).orElse(held.hint()),
                held.needsSetup(),
                held.complete(),
                held.keys(),
                held.memoryBytes(),
                held.awaitingRebuild(),
                held.hits(),
                held.misses(),
                figures,
                null,
                null);
    }
}
