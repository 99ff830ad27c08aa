package dev.readshape.engine;

import dev.readshape.engine.archive.Archive;
import dev.readshape.engine.fetch.Fetcher;
import dev.readshape.engine.fetch.Loader;
import dev.readshape.engine.fetch.Misses;
import dev.readshape.engine.fetch.Rebuilder;
import dev.readshape.engine.follow.Binding;
import dev.readshape.engine.follow.ChangeApplier;
import dev.readshape.engine.follow.CommitFence;
import dev.readshape.engine.follow.Freshness;
import dev.readshape.engine.follow.ShapeSet;
import dev.readshape.engine.follow.SnapshotReads;
import dev.readshape.engine.follow.Supervisor;
import dev.readshape.engine.list.TableCache;
import dev.readshape.engine.memory.Memory;
import dev.readshape.engine.query.QueryParts;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.Problems;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.plan.source.Capture;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.source.Inspection;
import dev.readshape.plan.source.Source;
import dev.readshape.plan.work.Tasks;
import dev.readshape.plan.work.ThreadMonitor;
import dev.readshape.plan.work.Worker;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;

/** The parts that keep shapes current, put together, with the threads that run them. */
final class EngineParts implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(EngineParts.class.getName());
    private static final int QUERY_THREADS = 4;
    private static final Duration UPKEEP_PERIOD = Duration.ofSeconds(1);

    final ThreadMonitor threads = ThreadMonitor.current();
    final Memory memory;
    final TableCache tables;
    final Archive archive;
    final CommitFence commitFence = new CommitFence();
    final ChangeApplier applier;
    final Supervisor supervisor;
    final Freshness freshness;
    final Fetcher fetcher;
    final Misses misses;
    final Rebuilder rebuilder;
    final QueryParts queries;
    final Tasks tasks = new Tasks("query", QUERY_THREADS);

    private final DataFolder folder;
    private final SavedSchema savedSchema;
    private final Loader loader;
    private final Worker confirmer;
    private final Worker checkpointer;

    /** Checks the model and the source, and restores what the data folder holds. */
    EngineParts(ModelSpec model, ShapeSet shapes, Source source, EngineOptions options) {
        Features.requireSinks(model);
        folder = new DataFolder(options.dataFolder());
        savedSchema = new SavedSchema(source, options);
        Capture capture = source.capture(options.instance());
        SavedSchema.Found recalled = null;
        Binding binding;
        Inspection inspection;
        try {
            source.connect();
            Catalog catalog = source.catalog();
            if (!folder.hasServed(model)) {
                CheckedModel.of(model, new Problems(), source, catalog);
            }
            binding = new Binding(shapes, catalog, source.dialect(), options.clock(), List.of());
            inspection = requireSetUp(capture.inspect(binding.watches()));
        } catch (ReadshapeException e) {
            recalled = savedSchema.recall(model, e);
            binding = new Binding(shapes, recalled.source().catalog(), source.dialect(), options.clock(), List.of());
            inspection = recalled.source().inspection();
        }

        folder.create();
        memory = new Memory(options.memoryBytes(), options.clock());
        archive = Archive.open(folder.shapes(), memory, binding.trusted(inspection));
        tables = new TableCache(memory);
        noteBound(model);

        SnapshotReads snapshotReads = new SnapshotReads(source, commitFence);
        applier = new ChangeApplier(memory, archive, snapshotReads);
        Supervisor.Parts parts = new Supervisor.Parts(
                source,
                capture,
                Features.tables(source, options.instance()),
                memory,
                archive,
                snapshotReads,
                applier,
                commitFence,
                options.mends());
        supervisor = new Supervisor(parts, binding, inspection);
        if (recalled != null) {
            supervisor.health().startWithoutSource(recalled.outage(), recalled.currentAt());
        }
        freshness = new Freshness(capture, commitFence, supervisor);
        fetcher = new Fetcher(snapshotReads, commitFence);
        misses = new Misses(fetcher, supervisor, memory);
        loader = new Loader(fetcher, memory, archive);
        rebuilder = new Rebuilder(fetcher, memory, archive);
        queries = new QueryParts(source, supervisor, memory, fetcher, rebuilder);
        confirmer = new Worker("confirm", UPKEEP_PERIOD, supervisor::confirm);
        checkpointer = new Worker("checkpoint", UPKEEP_PERIOD, () -> {
            tables.dropRetired();
            saveSchema(SavedSchema.TIME_PERIOD);
            return archive.checkpointIfDue();
        });
    }

    void noteServed(ModelSpec model, ShapeSet shapes) {
        noteBound(model);
        savedSchema.noteServed(model, shapes);
    }

    private void saveSchema(Duration leastStep) {
        supervisor
                .health()
                .currentAt()
                .ifPresent(currentAt -> savedSchema.save(
                        supervisor.placement(),
                        currentAt,
                        leastStep,
                        () -> archive.syncPosition() != null
                                && archive.problem().isEmpty()));
    }

    private void noteBound(ModelSpec model) {
        try {
            folder.noteServed(model);
        } catch (IOException e) {
            LOG.log(Level.WARNING, "cannot write to the data folder: " + e);
        }
    }

    void start() {
        commitFence.start();
        supervisor.start();
        freshness.start();
        misses.start();
        loader.start();
        rebuilder.start();
        queries.start();
        confirmer.start();
        checkpointer.start();
    }

    @Override
    public void close() {
        tasks.close();
        queries.close();
        freshness.close();
        misses.close();
        loader.close();
        rebuilder.close();
        confirmer.close();
        checkpointer.stop();
        saveSchema(Duration.ZERO);
        supervisor.close();
        commitFence.close();
        archive.close();
    }

    /** Capture that has broken is read through. Capture that was never there is a step that the user has missed. */
    private static Inspection requireSetUp(Inspection inspection) {
        Inspection.Fault fault = inspection.fault();
        if (!inspection.wasSetUp() && fault != null) {
            throw new ReadshapeException(ErrorCode.SOURCE_NOT_READY, fault.reason(), fault.hint());
        }
        return inspection;
    }
}
