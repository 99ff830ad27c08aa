package dev.readshape.writes.counter;

import dev.readshape.engine.Engine;
import dev.readshape.engine.EngineOptions;
import dev.readshape.engine.Feature;
import dev.readshape.engine.Status;
import dev.readshape.engine.follow.OwnTable;
import dev.readshape.model.ModelBinder;
import dev.readshape.model.Shape;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.error.Suggestions;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.plan.source.Capture;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.source.Dialect;
import dev.readshape.plan.source.Source;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A model's counters. The {@link CounterWorker} answers callers and journals their increments in the {@link UnflushedIncrements}; each
 * counter's {@link Flusher} moves them from there to the table.
 */
public final class Counters implements Feature {
    private static final System.Logger LOG = System.getLogger(Counters.class.getName());

    private final Map<String, DurableCounter> byName = new LinkedHashMap<>();
    private @Nullable CounterJournal journal;
    private @Nullable CounterWorker counterWorker;

    /** Adds it to every engine. */
    public static final class Provider implements Feature.Provider {
        public Provider() {}

        @Override
        public String section() {
            return "counters";
        }

        @Override
        public Feature open(Engine engine) {
            return Counters.open(engine);
        }

        @Override
        public Capture.Report setup(ModelSpec model, Source source, String instance, boolean dryRun) {
            return new Capture.Report(
                    List.of(),
                    model.counters().isEmpty() ? List.of() : source.writes().setupNotes());
        }

        @Override
        public Map<String, Function<Catalog, Shape>> shapes(ModelSpec model, String instance, Dialect dialect) {
            Map<String, Function<Catalog, Shape>> shapes = new LinkedHashMap<>();
            model.counters()
                    .forEach(spec -> shapes.put(
                            spec.name().value(),
                            catalog -> CounterShape.of(new ModelBinder(catalog).counter(spec), instance, dialect)));
            return shapes;
        }

        @Override
        public Optional<OwnTable> table(Source source, String instance) {
            return Optional.of(new CounterSetup(source, instance));
        }

        @Override
        public void requireNothingOwed(Source source, String instance, Path dataFolder) {
            new CounterSetup(source, instance).requireFlushed(dataFolder);
        }
    }

    private Counters() {}

    /** Recovers the unflushed increments, and settles with the source which of them it already has. */
    private static Counters open(Engine engine) {
        Counters counters = new Counters();
        if (!engine.model().counters().isEmpty()) {
            counters.start(engine);
        }
        return counters;
    }

    /** The counter of this name. */
    public DurableCounter get(String name) {
        DurableCounter found = byName.get(name);
        if (found == null) {
            throw new ReadshapeException(
                    ErrorCode.NOT_FOUND, "there is no counter " + name, Suggestions.hint(name, byName.keySet()));
        }
        return found;
    }

    public Optional<DurableCounter> find(String name) {
        return Optional.ofNullable(byName.get(name));
    }

    public Collection<DurableCounter> all() {
        return Collections.unmodifiableCollection(byName.values());
    }

    @Override
    public List<Status.ShapeStatus> status() {
        return byName.values().stream().map(DurableCounter::status).toList();
    }

    /** Answers the increments that have been accepted, and flushes. What cannot be flushed stays in the journal. */
    @Override
    public void close() {
        if (counterWorker != null && journal != null) {
            counterWorker.close();
            byName.values().forEach(counter -> counter.flusher().close());
            journal.close();
        }
    }

    private void start(Engine engine) {
        EngineOptions options = engine.options();
        new FlushTable(engine.source(), options.instance()).require();
        CounterJournal opened = CounterJournal.open(options.dataFolder(), options.clock());
        CounterWorker shared = new CounterWorker(opened, all(), options.clock());
        try {
            for (ModelSpec.CounterSpec spec : engine.model().counters()) {
                DurableCounter counter = new DurableCounter(engine, spec, opened, shared);
                counter.flusher().recover();
                direct(counter, opened, engine);
                byName.put(counter.name(), counter);
            }
        } catch (RuntimeException e) {
            opened.close();
            throw e;
        }
        opened.look(UnflushedIncrements::unflushedCounters).stream()
                .filter(name -> !byName.containsKey(name))
                .forEach(name -> LOG.log(
                        Level.WARNING,
                        "the data folder keeps unflushed increments of %s; put it back in the model to flush them"
                                .formatted(name)));
        journal = opened;
        counterWorker = shared;
        shared.start();
        byName.values().forEach(counter -> counter.flusher().start());
    }

    /** Keeps increments that were meant for one column from reaching another. */
    private static void direct(DurableCounter counter, CounterJournal journal, Engine engine) {
        Destination now = Destination.of(counter.documents().shape());
        Destination before = journal.look(state -> state.counterState(counter.name()).destination);
        if (now.equals(before)) {
            return;
        }
        if (!journal.look(state -> state.counterState(counter.name()).isFlushed())
                && before.existsIn(engine.source().catalog())) {
            throw new ReadshapeException(
                    ErrorCode.CONFLICT,
                    "the data folder holds unflushed increments of %s, which are for %s"
                            .formatted(counter.name(), before),
                    "start once with the earlier model and stop cleanly, or give the changed counter another name");
        }
        journal.recordAndSync(new JournalRecord.Direct(counter.name(), now));
    }
}
