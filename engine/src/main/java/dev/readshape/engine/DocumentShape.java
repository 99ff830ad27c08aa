package dev.readshape.engine;

import dev.readshape.engine.feed.ChangeSubscription;
import dev.readshape.engine.feed.Mirror;
import dev.readshape.engine.feed.Mirroring;
import dev.readshape.engine.fetch.Fetcher;
import dev.readshape.engine.fetch.KeyScan;
import dev.readshape.engine.fetch.TableRanges;
import dev.readshape.engine.follow.ShapeSet;
import dev.readshape.engine.follow.ShapeState;
import dev.readshape.engine.layout.KeyParser;
import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.layout.Layout.Outcome;
import dev.readshape.engine.layout.RootRows;
import dev.readshape.engine.layout.TooLargeException;
import dev.readshape.engine.memory.HeldShape;
import dev.readshape.engine.memory.MemoryReader;
import dev.readshape.model.Shape;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.error.Suggestions;
import dev.readshape.model.query.Columns;
import dev.readshape.model.spec.ShapeKind;
import dev.readshape.plan.Expr;
import dev.readshape.plan.Plan;
import dev.readshape.plan.source.SnapshotRead;
import dev.readshape.plan.source.SqlPrinter;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Row;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.work.Waits;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One document shape, for readers on any thread. A read tries memory first, which never waits for the source, and
 * after {@link Outcome#NOT_HELD} turns to the matching {@code fetch}.
 */
public final class DocumentShape {
    /** The {@link #version} while memory cannot answer. */
    public static final long NO_VERSION = 0;

    private static final int MOST_KEYS = 10_000;

    private final String name;
    private final EngineParts core;
    private final @Nullable ShapeKind kind;
    private final Supplier<ShapeState> state;
    private final KeyScans scans = new KeyScans();
    private final LongAdder hitCount;
    private final LongAdder missCount;

    /** The kind is null for a shape that a feature adds. */
    DocumentShape(String name, @Nullable ShapeKind kind, EngineParts core) {
        this.name = name;
        this.kind = kind;
        this.core = core;
        state = core.supervisor.states().follow(kind, name, null);
        hitCount = new LongAdder();
        missCount = new LongAdder();
    }

    private DocumentShape(DocumentShape served, ShapeSet shapes) {
        name = served.name;
        kind = served.kind;
        core = served.core;
        state = core.supervisor.states().follow(kind, name, shapes);
        hitCount = served.hitCount;
        missCount = served.missCount;
    }

    /** Refuses more keys than one read may name. */
    public static void checkKeyCount(int count) {
        if (count > MOST_KEYS) {
            throw new ReadshapeException(
                    ErrorCode.TOO_LARGE, "one read may name at most %d keys".formatted(MOST_KEYS), "split it");
        }
    }

    public String name() {
        return name;
    }

    /** The shape as it is bound now. Like every method here, it throws if a migration has broken the shape. */
    public Shape shape() {
        return shapeState().layoutOrThrow().shape();
    }

    /** The key with these parts, one for each key column; empty where no document could have it. */
    public Optional<Key> key(List<String> parts) {
        Layout layout = shapeState().layoutOrThrow();
        if (parts.size() != layout.shape().key().size()) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT,
                    "a key of %s has %d part(s), not %d"
                            .formatted(name, layout.shape().key().size(), parts.size()),
                    "give a value for each of " + layout.shape().key());
        }
        return layout.keyParser().parse(parts);
    }

    public KeyParser keyParser() {
        return shapeState().layoutOrThrow().keyParser();
    }

    /** While this stays the same, a document that {@link #read} gave after this call is still current. */
    public long version() {
        return shapeState() instanceof ShapeState.Held held && !held.shape().isRetired()
                ? held.shape().version()
                : NO_VERSION;
    }

    /** Checks a request for some of a {@code many} field's rows. */
    public Layout.Page page(String field, int offset, int limit) {
        Set<String> pageable = shapeState().layoutOrThrow().pageableFields();
        if (!pageable.contains(field)) {
            throw new ReadshapeException(
                    ErrorCode.NOT_FOUND,
                    "%s has no `many` field %s".formatted(name, field),
                    "if it is part of the key, write / as %2F"
                            + (pageable.isEmpty() ? "" : "; else " + Suggestions.hint(field, pageable)));
        }
        return new Layout.Page(field, offset, limit);
    }

    /** Appends a document, or a page of it, if memory has all that it takes. */
    public Outcome read(Key key, Layout.@Nullable Page page, Buffer out) {
        if (!(shapeState() instanceof ShapeState.Held held)) {
            return count(Outcome.NOT_HELD);
        }
        Outcome outcome = page == null
                ? MemoryReader.readDocument(held.shape(), key, out)
                : MemoryReader.readPage(held.shape(), key, page, out);
        return hasMoved(held, outcome) ? read(key, page, out) : count(outcome);
    }

    /** As {@link MemoryReader#readRun}, for up to a few hundred keys, whose waits for memory overlap. */
    public void readRun(List<Key> keys, Buffer json, Predicate<Outcome> taker) {
        if (shapeState() instanceof ShapeState.Held held) {
            hitCount.add(MemoryReader.readRun(held.shape(), keys, json, taker));
        }
    }

    /** Throws if the keys are too many. */
    public DocumentBatch batch(List<Optional<Key>> keys) {
        return new DocumentBatch(this, keys);
    }

    /** What {@link #read} would give, by way of the source; empty where there is no such document. */
    public CompletableFuture<Optional<byte[]>> fetch(Key key, Layout.@Nullable Page page) {
        return core.misses.fetch(state, List.of(key), page).thenApply(found -> Optional.ofNullable(found.get(key)));
    }

    /** The same on the caller's thread; empty unless the source gives it within a {@link Patience#BRIEF brief} wait. */
    @SuppressWarnings("OptionalMapToOptional") // The inner one is what fetch gives.
    public Optional<Optional<byte[]>> fetchBriefly(Key key, Layout.@Nullable Page page) {
        return core.misses.fetchBriefly(shapeState(), key, page).map(found -> Optional.ofNullable(found.get(key)));
    }

    /** The documents that exist among these keys, from one snapshot of the source. The map may hold others too. */
    public CompletableFuture<Map<Key, byte[]>> fetchExisting(List<Key> keys) {
        return keys.isEmpty() ? CompletableFuture.completedFuture(Map.of()) : core.misses.fetch(state, keys, null);
    }

    /** Gives the source's row for each of these keys that a plan from {@link Columns#keysPassing} has. It blocks. */
    public void matchInSource(List<Key> keys, Plan.Project plan, BiConsumer<Key, Row> rows) {
        Layout layout = shapeState().layoutOrThrow();
        int keyWidth = layout.shape().key().size();
        Set<Key> asked = new HashSet<>(keys);
        try (SnapshotRead snapshot = core.fetcher.snapshotReads().open(layout)) {
            for (List<Key> batch : Fetcher.batches(keys)) {
                snapshot.query(new SqlPrinter(layout.root().dialect(), batch).query(plan), plan.types(), row -> {
                    Buffer parts = new Buffer();
                    row.copy(0, keyWidth, parts);
                    Key key = layout.root().keyOf(new Row(parts.array(), 0, keyWidth));
                    if (asked.remove(key)) {
                        rows.accept(key, row);
                    }
                });
            }
        }
    }

    /**
     * Whether a document exists and passes a filter. If so, a cell is appended for each of the values; after any other
     * outcome the buffer means nothing. {@link Outcome#NOT_HELD} calls for {@link #matchInSource}.
     */
    public Outcome match(Key key, Expr filter, List<Expr> values, Buffer out) {
        if (!(shapeState() instanceof ShapeState.Held held)) {
            return Outcome.NOT_HELD;
        }
        RootRows rows = held.shape().layout().rows();
        try {
            return MemoryReader.read(held.shape(), out, (cursor, groups) -> {
                boolean[] passed = {false};
                boolean whole = rows.forEach(cursor, groups, key, row -> {
                    if (!passed[0] && filter.accepts(row::get)) {
                        passed[0] = true;
                        values.forEach(value -> value.evaluate(row::get).writeTo(out));
                    }
                });
                return !whole ? Outcome.NOT_HELD : passed[0] ? Outcome.FOUND : Outcome.ABSENT;
            });
        } catch (Undecided | TooLargeException e) {
            return Outcome.NOT_HELD;
        }
    }

    /** One step of a walk over every key, which starts from cursor 0. The count is a hint. */
    public CompletableFuture<KeyScans.Page> scanKeys(long cursor, int count) {
        return core.tasks.submit(() -> {
            ShapeState shapeState = shapeState();
            Layout layout = shapeState.layoutOrThrow();
            HeldShape held = shapeState instanceof ShapeState.Held inMemory ? inMemory.shape() : null;
            KeyScan scan = cursor == 0
                    ? KeyScan.start(core.fetcher.snapshotReads(), layout, held, TableRanges.all(layout.root()))
                    : scans.resume(cursor);
            KeyScan.Step step = scan.step(Math.min(Math.max(1, count), MOST_KEYS / 2));
            List<Key> keys = new ArrayList<>(step.keys());
            // A document that cannot be computed is still there.
            Fetcher.isolate(
                    step.doubtful(),
                    some -> some.stream()
                            .filter(Waits.result(fetchExisting(some))::containsKey)
                            .forEach(keys::add),
                    (key, failure) -> keys.add(key));
            return new KeyScans.Page(scans.remember(cursor, step.next()), keys);
        });
    }

    /** Tells the listener of every change that is applied after this returns, until the subscription is closed. */
    public ChangeSubscription subscribe(ChangeSubscription.Listener listener) {
        return new ChangeSubscription(
                this::shapeState, core.memory, core.fetcher.snapshotReads(), core.threads, listener);
    }

    /** Starts keeping a mirror equal to the documents. Under the same name, it carries on after a restart. */
    public Mirroring mirror(String mirrorName, Mirror mirror) {
        return new Mirroring(
                mirrorName, mirror, new Mirroring.Parts(name, state, core.memory, core.fetcher, core.archive));
    }

    public Status.ShapeStatus status() {
        return StatusReport.shape(name, "document", shapeState(), hitCount.sum(), missCount.sum(), Map.of());
    }

    ShapeState shapeState() {
        return state.get();
    }

    /** The same shape, as {@link NextModel} hands it out. */
    DocumentShape in(ShapeSet shapes) {
        return new DocumentShape(this, shapes);
    }

    /** As {@link MemoryReader#readDocuments}. */
    Outcome readTogether(List<Key> keys, Buffer out, Function<Function<Key, Outcome>, Outcome> read) {
        if (!(shapeState() instanceof ShapeState.Held held)) {
            return count(Outcome.NOT_HELD);
        }
        Outcome outcome = MemoryReader.readDocuments(held.shape(), keys, out, read);
        return hasMoved(held, outcome) ? readTogether(keys, out, read) : count(outcome);
    }

    /** Whether a read missed only because a reload took the shape to other views just then. */
    private boolean hasMoved(ShapeState.Held held, Outcome outcome) {
        return outcome == Outcome.NOT_HELD
                && shapeState().successorOf(held.shape()).isPresent();
    }

    private Outcome count(Outcome outcome) {
        (outcome == Outcome.NOT_HELD ? missCount : hitCount).increment();
        return outcome;
    }
}
