package dev.readshape.engine.fetch;

import dev.readshape.engine.archive.Archive;
import dev.readshape.engine.memory.HeldShape;
import dev.readshape.engine.memory.HeldView;
import dev.readshape.engine.memory.LoadProgress;
import dev.readshape.engine.memory.Memory;
import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.TableView;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.spec.Units;
import dev.readshape.plan.source.GaveWayException;
import dev.readshape.plan.source.SnapshotRead;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.work.Waits;
import dev.readshape.plan.work.Worker;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * Fills views that start empty, a chunk at a time. The chunks come from different snapshots, which is harmless: every
 * key that changes meanwhile is marked stale, and the view is not read until the stream has passed the last chunk.
 */
public final class Loader implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(Loader.class.getName());
    /** With three, the source and this process both have work at all times. More would crowd the application. */
    private static final int THREADS = 3;

    /** Each costs some twenty queries to find, so with more in one chunk it is cheaper to load on demand. */
    private static final int MOST_FAILED_KEYS = 50;

    private static final int SLICE_BYTES = 64 << 10;
    private static final Duration PROGRESS_PERIOD = Duration.ofSeconds(2);

    /** The load has been replaced or given up, so the rest of its chunk is of no use. */
    private static final class Abandoned extends RuntimeException {
        Abandoned() {
            super(null, null, false, false);
        }
    }

    private record Job(HeldShape shape, HeldView held, LoadProgress load) {}

    private final Fetcher fetcher;
    private final Memory memory;
    private final Archive archive;
    private final List<Worker> workers = new ArrayList<>();
    private final AtomicInteger turn = new AtomicInteger();
    private long nextProgress = Waits.deadline(PROGRESS_PERIOD);

    public Loader(Fetcher fetcher, Memory memory, Archive archive) {
        this.fetcher = fetcher;
        this.memory = memory;
        this.archive = archive;
    }

    public void start() {
        for (int i = 0; i < THREADS; i++) {
            workers.add(new Worker("load-" + i, Duration.ofSeconds(1), this::step));
        }
        memory.onWork(() -> {
            if (memory.views().stream().anyMatch(view -> view.mode() == HeldView.Mode.LOADING)) {
                workers.forEach(Worker::wake);
            }
        });
        workers.forEach(Worker::start);
    }

    @Override
    public void close() {
        workers.forEach(Worker::stop);
    }

    private boolean step() {
        Optional<Job> claimed = memory.locked(this::claim);
        claimed.ifPresent(job -> {
            if (memory.locked(job.load()::isScanned)) {
                finish(job);
            } else {
                loadChunk(job);
            }
        });
        return claimed.isPresent();
    }

    /** Views take turns, so that one whose query keeps failing does not hold up the rest. */
    private Optional<Job> claim() {
        List<Job> jobs = new ArrayList<>();
        for (HeldShape shape : memory.shapes()) {
            shape.views().stream()
                    .filter(held -> !shape.isRetired() && held.mode() == HeldView.Mode.LOADING)
                    .forEach(held -> jobs.add(new Job(shape, held, held.load())));
        }
        Collections.rotate(jobs, turn.incrementAndGet());
        return jobs.stream().filter(job -> job.load().claim()).findFirst();
    }

    private void finish(Job job) {
        try {
            fetcher.awaitStream();
        } catch (RuntimeException e) {
            memory.runLocked(job.load()::unclaim);
            throw e;
        }
        memory.write(() -> {
            job.held().finishLoading(job.load());
            for (HeldShape user : job.held().users()) {
                if (user.views().stream().noneMatch(held -> held.mode() == HeldView.Mode.LOADING)) {
                    report(user, "loaded");
                    archive.requestCheckpoint();
                }
            }
        });
    }

    private void loadChunk(Job job) {
        LoadProgress load = job.load();
        TableRanges chunks =
                TableRanges.kept(job.shape().viewSet(), (TableView) job.held().view());
        Value start = memory.locked(() -> load.nextStart(chunks.columnName()));
        LoadProgress.Chunk chunk = null;
        try {
            Slice slice = new Slice(job);
            Value end = Value.NULL;
            try (SnapshotRead snapshot = open(job)) {
                Value found = chunks.findEnd(snapshot, start);
                end = found;
                chunk = memory.locked(() -> load.cut(start, found));
                workers.forEach(Worker::wake);
                chunks.readGroups(snapshot, start, end, slice::add);
            } catch (ReadshapeException e) {
                if (chunk == null || !Fetcher.blamesKeys(e)) {
                    throw e;
                }
                loadByKeys(job, chunks, start, end, slice);
            }
            slice.store();
            chunk.markRead();
        } catch (Abandoned | GaveWayException e) {
            // The next step sees why, or reads the chunk again.
        } catch (ReadshapeException e) {
            if (!Fetcher.blamesKeys(e)) {
                throw e;
            }
            LOG.log(
                    Level.WARNING,
                    "%s will be loaded on demand, since rows fail its query: %s"
                            .formatted(job.shape().viewSet().shape().name(), e.getMessage()));
            memory.runLocked(load::giveUp);
        } finally {
            LoadProgress.Chunk cut = chunk;
            memory.runLocked(cut == null ? load::unclaim : () -> load.close(cut));
        }
    }

    /** For a chunk with a row that fails its query. That row's group is left for a reader to ask for. */
    private void loadByKeys(Job job, TableRanges chunks, Value start, Value end, Slice slice) {
        List<Key> keys;
        try (SnapshotRead snapshot = open(job)) {
            keys = List.copyOf(chunks.readKeys(snapshot, start, end, null));
        }
        Consumer<List<Key>> fetch = some -> {
            try (SnapshotRead snapshot = open(job)) {
                Fetcher.fetchBatch(snapshot, job.held().view(), some, (key, group) -> {
                    if (!Group.isEmpty(group)) {
                        slice.add(key, group);
                    }
                });
            }
        };
        AtomicInteger failed = new AtomicInteger();
        for (List<Key> batch : Fetcher.batches(keys)) {
            Fetcher.isolate(batch, fetch, (key, failure) -> {
                if (failed.incrementAndGet() > MOST_FAILED_KEYS) {
                    throw failure;
                }
                slice.add(key, Group.of(Group.DEFERRED));
            });
        }
    }

    private SnapshotRead open(Job job) {
        return fetcher.snapshotReads().open(job.shape().viewSet());
    }

    private static void report(HeldShape shape, String stage) {
        LOG.log(
                Level.INFO,
                String.format(
                        Locale.ROOT,
                        "%s: %s %,d %s, %s",
                        shape.viewSet().shape().name(),
                        stage,
                        shape.keyCount(),
                        shape.keyCount() == 1 ? "key" : "keys",
                        Units.formatBytes((double) shape.bytes())));
    }

    /** Groups on their way into memory, stored a few at a time so that readers of other shapes hardly wait. */
    private final class Slice {
        private final Job job;
        private final List<Map.Entry<Key, byte[]>> groups = new ArrayList<>();
        private int bytes;

        Slice(Job job) {
            this.job = job;
        }

        void add(Key key, byte[] group) {
            groups.add(Map.entry(key, group));
            bytes += key.bytes().length + group.length;
            if (bytes >= SLICE_BYTES) {
                store();
            }
        }

        void store() {
            memory.runLocked(() -> {
                if (!job.held().load().equals(job.load()) || job.load().isScanned()) {
                    throw new Abandoned();
                }
                memory.write(() -> job.held().addLoaded(groups));
                if (Waits.hasPassed(nextProgress)) {
                    nextProgress = Waits.deadline(PROGRESS_PERIOD);
                    report(job.shape(), "loading,");
                }
            });
            archive.noteFetched(bytes);
            groups.clear();
            bytes = 0;
        }
    }
}
