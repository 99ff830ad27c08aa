package dev.readshape.engine;

import dev.readshape.engine.append.Appends;
import dev.readshape.engine.archive.Archive;
import dev.readshape.engine.counter.Counters;
import dev.readshape.engine.feed.Mirror;
import dev.readshape.engine.feed.Mirroring;
import dev.readshape.engine.fetch.Fetcher;
import dev.readshape.engine.fetch.Loader;
import dev.readshape.engine.fetch.Misses;
import dev.readshape.engine.fetch.Rebuilder;
import dev.readshape.engine.fetch.Verification;
import dev.readshape.engine.fetch.Verifier;
import dev.readshape.engine.follow.Applier;
import dev.readshape.engine.follow.Barrier;
import dev.readshape.engine.follow.Binding;
import dev.readshape.engine.follow.Readings;
import dev.readshape.engine.follow.Supervisor;
import dev.readshape.engine.held.HeldShape;
import dev.readshape.engine.held.Memory;
import dev.readshape.engine.list.ListShape;
import dev.readshape.engine.list.TableCache;
import dev.readshape.engine.search.Searches;
import dev.readshape.engine.sink.Sinks;
import dev.readshape.engine.source.Capture;
import dev.readshape.engine.source.Inspection;
import dev.readshape.engine.source.Source;
import dev.readshape.engine.work.Tasks;
import dev.readshape.engine.work.Waits;
import dev.readshape.engine.work.Worker;
import dev.readshape.model.catalog.Catalog;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.Problems;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.error.Suggestions;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.model.spec.ShapeKind;
import dev.readshape.model.spec.ShapeSpec;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Stream;

/** Keeps a model's shapes current, and answers reads from them. Any thread may call it. */
public final class Engine implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(Engine.class.getName());
    private static final int QUERY_THREADS = 4;
    private static final Duration UPKEEP_PERIOD = Duration.ofSeconds(1);

    private final Supervisor.Parts parts;
    private final EngineOptions options;
    private final Supervisor supervisor;
    private final Fetcher fetcher;
    private final Misses misses;
    private final Loader loader;
    private final Rebuilder rebuilder;
    private final Tasks tasks = new Tasks("query", QUERY_THREADS);
    private final Worker confirmer;
    private final Worker checkpointer;
    private final Map<String, Documents> documents = new LinkedHashMap<>();
    private final Map<String, ListShape> lists = new LinkedHashMap<>();
    private final List<Feature> features = new CopyOnWriteArrayList<>();
    private final Counters counters;
    private final Appends appends;
    private final Searches searches;
    private final Sinks sinks;
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile boolean loadedOnce;

    private Engine(Supervisor.Parts parts, EngineOptions options, Supervisor supervisor) {
        this.parts = parts;
        this.options = options;
        this.supervisor = supervisor;
        fetcher = new Fetcher(parts.readings(), parts.barrier());
        misses = new Misses(fetcher, supervisor, parts.memory());
        loader = new Loader(fetcher, parts.memory(), parts.archive());
        rebuilder = new Rebuilder(fetcher, parts.memory(), parts.archive());
        confirmer = new Worker("confirm", UPKEEP_PERIOD, supervisor::confirm);
        checkpointer = new Worker("checkpoint", UPKEEP_PERIOD, parts.archive()::checkpointIfDue);
        ListShape.Parts listParts = new ListShape.Parts(
                supervisor, fetcher, rebuilder, new TableCache(parts.memory()), tasks, options.dataFolder());
        for (ShapeSpec shape : parts.model().shapes()) {
            if (shape.kind() == ShapeKind.DOCUMENT) {
                documents.put(
                        shape.name().value(), new Documents(shape.name().value(), supervisor, misses, fetcher, tasks));
            } else {
                lists.put(shape.name().value(), new ListShape(shape.name().value(), listParts));
            }
        }
        try {
            startThreads();
            counters = open(Counters::open);
            appends = open(Appends::open);
            searches = open(Searches::open);
            sinks = open(Sinks::open);
            parts.memory()
                    .runLocked(() -> parts.memory()
                            .shapes()
                            .forEach(shape -> shape.outboxes().dropUnclaimed()));
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /**
     * Restores what the data folder holds and starts following the source, which stays the caller's to close. Reads are
     * right at once, and come from memory when {@link #isReady}.
     */
    public static Engine start(ModelSpec model, Source source, EngineOptions options) {
        DataFolder folder = new DataFolder(options.dataFolder());
        Catalog catalog = source.catalog();
        if (!folder.hasServed(model)) {
            CheckedModel.of(model, new Problems(), source, catalog);
        }
        Binding binding = Binding.of(model, options.instance(), catalog, source.dialect(), options.clock());
        Capture capture = source.capture(options.instance());
        Inspection inspection = capture.inspect(binding.watches());
        if (!inspection.wasSetUp() && inspection.fault() != null) {
            throw new ReadshapeException(
                    ErrorCode.SOURCE_NOT_READY,
                    inspection.fault().reason(),
                    inspection.fault().hint());
        }
        folder.create();
        Memory memory = new Memory(options.memoryBytes(), options.clock());
        Archive.Restored restored = Archive.open(folder.shapes(), memory, binding.trusted(inspection));
        memory.hold(restored.shapes());
        try {
            folder.noteServed(model);
        } catch (IOException e) {
            LOG.log(Level.WARNING, "cannot write to the data folder: " + e);
        }
        Barrier barrier = new Barrier();
        Readings readings = new Readings(source, barrier);
        Applier applier = new Applier(memory, restored.archive(), readings);
        Supervisor.Parts parts = new Supervisor.Parts(
                model, options.instance(), source, capture, memory, restored.archive(), readings, applier, barrier);
        Engine engine = new Engine(parts, options, new Supervisor(parts, binding, inspection, restored.position()));
        return engine;
    }

    public ModelSpec model() {
        return parts.model();
    }

    public Source source() {
        return parts.source();
    }

    public EngineOptions options() {
        return options;
    }

    public Counters counters() {
        return counters;
    }

    public Appends appends() {
        return appends;
    }

    public Searches searches() {
        return searches;
    }

    public Sinks sinks() {
        return sinks;
    }

    /** The documents of a counter's {@link CounterShape}. */
    public Documents counterDocuments(String counter) {
        return new Documents(counter, supervisor, misses, fetcher, tasks);
    }

    /** Completes once every commit that finished before this call is being served. It looks for no migration. */
    public CompletableFuture<Boolean> awaitStream() {
        return parts.barrier().pass();
    }

    /** The document shape of this name. */
    public Documents documents(String name) {
        return named(documents, "document shape", name);
    }

    public ListShape list(String name) {
        return named(lists, "list", name);
    }

    public Collection<ListShape> allLists() {
        return Collections.unmodifiableCollection(lists.values());
    }

    public Collection<Documents> allDocuments() {
        return Collections.unmodifiableCollection(documents.values());
    }

    /** Completes once every commit that finished before this call is being served, migrations included. */
    public CompletableFuture<Boolean> sync() {
        CompletableFuture<Boolean> synced = syncShapes();
        for (Feature feature : features) {
            synced = synced.thenCompose(done -> feature.sync());
        }
        return synced;
    }

    /** As {@link #sync}, for documents and lists alone: it does not wait for search. */
    public CompletableFuture<Boolean> syncShapes() {
        CompletableFuture<Boolean> passed = parts.barrier().pass();
        return supervisor.check().thenCompose(checked -> passed);
    }

    /** Starts keeping a mirror equal to a document shape. Under the same name, it carries on after a restart. */
    public Mirroring mirror(String name, String shape, Mirror mirror) {
        return new Mirroring(
                name,
                mirror,
                new Mirroring.Parts(documents(shape)::standing, parts.memory(), fetcher, parts.archive()));
    }

    /** Whether the first load is done and the source is being followed. */
    public boolean isReady() {
        if (!supervisor.health().isFollowing()) {
            return false;
        }
        loadedOnce |= !loadedOnce
                && parts.memory().locked(() -> parts.memory().shapes().stream().noneMatch(HeldShape::isLoading))
                && features.stream().allMatch(Feature::isReady);
        return loadedOnce;
    }

    /** How old answers from memory may be; empty while the source is being followed. */
    public OptionalLong ageMillis() {
        return supervisor.health().ageMillis();
    }

    public Status status() {
        return new StatusReport(parts, supervisor)
                .of(isReady(), options.instance(), rebuilder.rebuiltCount(), shapeStatus());
    }

    /** Compares every held document with the source, and with {@code repair} replaces those that differ. It blocks. */
    public List<Verification> verify(boolean repair) {
        Waits.result(sync());
        List<Verification> results = parts.memory().shapes().stream()
                .map(shape -> new Verifier(fetcher, parts.memory(), shape, repair).run())
                .toList();
        if (results.stream().anyMatch(result -> result.repaired() > 0)) {
            parts.archive().requestCheckpoint();
        }
        return Stream.concat(results.stream(), features.stream().flatMap(feature -> feature.verify(repair).stream()))
                .toList();
    }

    @Override
    public void close() {
        if (!closed.getAndSet(true)) {
            features.forEach(Feature::close);
            tasks.close();
            misses.close();
            loader.close();
            rebuilder.close();
            confirmer.close();
            checkpointer.stop();
            supervisor.close();
            parts.barrier().close();
            parts.archive().close();
        }
    }

    private List<Status.ShapeStatus> shapeStatus() {
        List<Status.ShapeStatus> shapes = new ArrayList<>();
        documents.values().forEach(shape -> shapes.add(shape.status()));
        lists.values()
                .forEach(list -> shapes.add(
                        StatusReport.shape(list.name(), "list", list.standing(), list.hitCount(), list.missCount())));
        features.forEach(feature -> shapes.addAll(feature.status()));
        return shapes;
    }

    private static <S> S named(Map<String, S> shapes, String kind, String name) {
        S found = shapes.get(name);
        if (found == null) {
            throw new ReadshapeException(
                    ErrorCode.NOT_FOUND,
                    "there is no %s %s".formatted(kind, name),
                    Suggestions.hint(name, shapes.keySet()));
        }
        return found;
    }

    private <F extends Feature> F open(Function<Engine, F> opener) {
        F feature = opener.apply(this);
        features.add(feature);
        return feature;
    }

    private void startThreads() {
        parts.barrier().start();
        supervisor.start();
        misses.start();
        loader.start();
        rebuilder.start();
        confirmer.start();
        checkpointer.start();
    }
}
