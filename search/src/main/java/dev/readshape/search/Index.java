package dev.readshape.search;

import static java.util.Objects.requireNonNull;

import dev.readshape.engine.feed.Mirror;
import dev.readshape.model.Shape;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.work.Waits;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.lucene.index.BinaryDocValues;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.store.AlreadyClosedException;
import org.apache.lucene.util.Bits;
import org.jspecify.annotations.Nullable;

/**
 * One shape's index. One thread writes it, and any may search it. After a failure of its files it trusts none of them:
 * it asks for everything to be copied again, into new ones.
 */
final class Index implements Mirror, AutoCloseable {
    /** Opening a reader costs far more than a search, so steady writes are shown this often. */
    private static final Duration REFRESH_PERIOD = Duration.ofMillis(100);

    private static final int LISTED_KEYS = 1000;

    @FunctionalInterface
    interface Access<S, T> {
        T apply(S subject) throws IOException;
    }

    private final Path folder;
    private final String recipe;
    private final Supplier<Shape> shape;
    private final Runnable copyAgain;
    private final Entries entries = new Entries();
    private final AtomicLong writes = new AtomicLong();
    private final AtomicLong writesDue = new AtomicLong();
    private final AtomicLong writesShown = new AtomicLong();
    private final AtomicReference<@Nullable IndexFiles> files = new AtomicReference<>();
    private final String firstId;
    private volatile long nextRefresh = System.nanoTime();
    private volatile Set<Key> unwritten = Set.of();
    private boolean closed;

    Index(Path folder, String recipe, Supplier<Shape> shape, Runnable copyAgain) {
        this.folder = folder;
        this.recipe = recipe;
        this.shape = shape;
        this.copyAgain = copyAgain;
        try {
            IndexFiles opened = IndexFiles.open(folder, recipe);
            files.set(opened);
            firstId = opened.id();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** Names the files as they were found, or made, at the start. */
    String firstId() {
        return firstId;
    }

    @Override
    public void write(List<Update> updates) {
        use(writable(), open -> {
            noteWritten(updates);
            entries.write(open.writer(), updates, shape.get());
            return writes.incrementAndGet();
        });
    }

    @Override
    public void flush() {
        IndexFiles current = writable();
        use(current, open -> open.writer().commit());
        // The reader in use would keep merged files on the disk until the next search.
        refresh(current);
    }

    @Override
    public void listKeys(Consumer<List<Key>> batches) {
        IndexFiles current = writable();
        refresh(current);
        read(current, searcher -> {
            for (LeafReaderContext segment : searcher.getLeafContexts()) {
                listKeys(segment, batches);
            }
            return true;
        });
    }

    /** As {@link Entries#fingerprints}, with all that has been written. */
    Map<Key, Long> fingerprints(List<Key> keys) {
        showWrites();
        return search(true, searcher -> Entries.fingerprints(searcher, keys));
    }

    /** Returns a set of these keys, from which each is taken when it is written. It ends the watch before it. */
    Set<Key> watch(Set<Key> keys) {
        Set<Key> watched = ConcurrentHashMap.newKeySet();
        watched.addAll(keys);
        unwritten = watched;
        return watched;
    }

    /** Searches that start after this see all that has been written. */
    void showWrites() {
        writesDue.accumulateAndGet(writes.get(), Math::max);
    }

    /** Whether a search can go ahead without opening a new reader first. */
    boolean isShown() {
        long shown = writesShown.get();
        return shown >= writesDue.get() && (shown >= writes.get() || !Waits.hasPassed(nextRefresh));
    }

    /** Runs a search. Unless it may block, it gets the reader that is open now. */
    <T> T search(boolean mayBlock, Access<Searcher, T> search) {
        IndexFiles current = files.get();
        if (current == null) {
            throw new ReadshapeException(
                    ErrorCode.STORAGE_FAILED, "the search index is being built again", "try again shortly");
        }
        if (mayBlock && !isShown()) {
            refresh(current);
        }
        return read(current, search);
    }

    /** How many documents the latest reader holds. */
    long size() {
        IndexFiles current = files.get();
        return current == null
                ? 0
                : read(current, searcher -> searcher.getIndexReader().numDocs());
    }

    @Override
    public synchronized void close() {
        closed = true;
        Optional.ofNullable(files.getAndSet(null)).ifPresent(IndexFiles::close);
    }

    private void noteWritten(List<Update> updates) {
        Set<Key> watched = unwritten;
        if (!watched.isEmpty()) {
            updates.forEach(update -> watched.remove(update.key()));
        }
    }

    private static void listKeys(LeafReaderContext segment, Consumer<List<Key>> batches) throws IOException {
        BinaryDocValues keys = Entries.keys(segment.reader());
        Bits live = segment.reader().getLiveDocs();
        int end = segment.reader().maxDoc();
        for (int from = 0; from < end; from += LISTED_KEYS) {
            List<Key> batch = new ArrayList<>();
            for (int entry = from; entry < Math.min(end, from + LISTED_KEYS); entry++) {
                if (live == null || live.get(entry)) {
                    batch.add(Entries.key(keys, entry));
                }
            }
            batches.accept(batch);
        }
    }

    private synchronized IndexFiles writable() {
        if (closed) {
            throw new ReadshapeException(ErrorCode.STORAGE_FAILED, "the search index is closed", "start it again");
        }
        try {
            if (files.get() == null) {
                files.set(IndexFiles.create(folder, recipe));
            }
            return requireNonNull(files.get());
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private void refresh(IndexFiles current) {
        long written = writes.get();
        nextRefresh = Waits.deadline(REFRESH_PERIOD);
        use(current, open -> {
            open.searchers().maybeRefreshBlocking();
            return writesShown.accumulateAndGet(written, Math::max);
        });
    }

    private <T> T read(IndexFiles current, Access<Searcher, T> reader) {
        return use(current, open -> {
            Searcher searcher = (Searcher) open.searchers().acquire();
            try {
                return reader.apply(searcher);
            } finally {
                open.searchers().release(searcher);
            }
        });
    }

    private <T> T use(IndexFiles current, Access<IndexFiles, T> access) {
        try {
            return access.apply(current);
        } catch (IOException | AlreadyClosedException e) {
            throw discard(current, e);
        } catch (IllegalStateException e) {
            throw current.writer().getTragicException() == null ? e : discard(current, e);
        }
    }

    private synchronized ReadshapeException discard(IndexFiles failed, Exception cause) {
        if (files.compareAndSet(failed, null)) {
            copyAgain.run();
            failed.close();
        }
        return failure(cause);
    }

    private ReadshapeException failure(Exception cause) {
        return new ReadshapeException(
                ErrorCode.STORAGE_FAILED,
                "the search index cannot be kept: " + cause,
                "check that the data folder is writable and has room",
                cause);
    }
}
