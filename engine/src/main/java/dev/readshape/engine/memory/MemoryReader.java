package dev.readshape.engine.memory;

import static java.util.Objects.requireNonNull;

import dev.readshape.engine.layout.Cursor;
import dev.readshape.engine.layout.Groups;
import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.view.View;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import java.util.List;
import java.util.concurrent.locks.StampedLock;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Renders from memory without a lock; see {@link Memory}. Each thread has one. */
public final class MemoryReader implements Groups {
    private static final ThreadLocal<MemoryReader> READERS = ThreadLocal.withInitial(MemoryReader::new);

    /** A write came between two of a read's groups. */
    private static final class Overtaken extends RuntimeException {
        Overtaken() {
            super(null, null, false, false);
        }
    }

    /** A read of any number of documents. It may be run twice, and must write only to its buffer. */
    @FunctionalInterface
    public interface Read {
        Layout.Outcome run(Cursor cursor, Groups groups);
    }

    private final Cursor cursor = new Cursor();
    private final Renderer renderer = new Renderer();
    private @Nullable HeldShape shape;
    private long stamp;

    private MemoryReader() {}

    /** Runs the read against the groups of one committed moment. */
    public static Layout.Outcome read(HeldShape shape, Buffer out, Read read) {
        return READERS.get().run(shape, out, read);
    }

    /** Appends a whole document. */
    public static Layout.Outcome readDocument(HeldShape shape, Key key, Buffer out) {
        MemoryReader reader = READERS.get();
        reader.renderer.prefetch(shape, List.of(key));
        return reader.document(shape, key, out);
    }

    /** Appends a page of one. */
    public static Layout.Outcome readPage(HeldShape shape, Key key, Layout.Page page, Buffer out) {
        MemoryReader reader = READERS.get();
        reader.renderer.prefetchGroups(shape, key);
        return reader.run(shape, out, (cursor, groups) -> shape.layout().write(cursor, groups, key, page, out));
    }

    /**
     * Reads documents one by one into the buffer, and tells the taker of each. It stops before the first that is not held,
     * or once the taker returns false. Returns how many were taken.
     */
    public static int readRun(HeldShape shape, List<Key> keys, Buffer json, Predicate<Layout.Outcome> taker) {
        MemoryReader reader = READERS.get();
        reader.renderer.prefetch(shape, keys);
        for (int taken = 0; taken < keys.size(); taken++) {
            Layout.Outcome outcome = reader.document(shape, keys.get(taken), json.clear());
            if (outcome == Layout.Outcome.NOT_HELD) {
                return taken;
            }
            if (!taker.test(outcome)) {
                return taken + 1;
            }
        }
        return keys.size();
    }

    /** Runs a read that is given a way to append these documents, all of one committed moment. */
    public static Layout.Outcome readDocuments(
            HeldShape shape, List<Key> keys, Buffer out, Function<Function<Key, Layout.Outcome>, Layout.Outcome> read) {
        MemoryReader reader = READERS.get();
        reader.renderer.prefetch(shape, keys);
        return reader.run(
                shape,
                out,
                (cursor, groups) -> read.apply(key -> reader.renderer.write(shape, cursor, groups, key, out)));
    }

    private Layout.Outcome document(HeldShape from, Key key, Buffer out) {
        return run(from, out, (cursor, groups) -> renderer.write(from, cursor, groups, key, out));
    }

    private Layout.Outcome run(HeldShape from, Buffer out, Read read) {
        if (!from.memory.isServing()) {
            return Layout.Outcome.NOT_HELD;
        }
        StampedLock version = from.memory.version;
        int start = out.length();
        shape = from;
        try {
            stamp = version.tryOptimisticRead();
            if (stamp != 0) {
                try {
                    Layout.Outcome outcome = read.run(cursor, this);
                    if (version.validate(stamp)) {
                        return outcome;
                    }
                } catch (RuntimeException e) {
                    if (version.validate(stamp)) {
                        throw e;
                    }
                }
                out.truncate(start);
            }
            stamp = version.readLock();
            try {
                return read.run(cursor, this);
            } finally {
                version.unlockRead(stamp);
            }
        } finally {
            shape = null;
        }
    }

    @Override
    public int copy(View view, Buffer buffer, int keyFrom) {
        HeldShape from = requireNonNull(shape);
        int group = from.copy(view, buffer, keyFrom, true);
        if (!from.memory.version.validate(stamp)) {
            throw new Overtaken();
        }
        return group;
    }
}
