package dev.readshape.engine.held;

import static java.util.Objects.requireNonNull;

import dev.readshape.engine.layout.Cursor;
import dev.readshape.engine.layout.Groups;
import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.value.Buffer;
import dev.readshape.engine.value.Key;
import dev.readshape.engine.view.View;
import java.util.List;
import java.util.concurrent.locks.StampedLock;
import org.jspecify.annotations.Nullable;

/** Renders from memory without a lock; see {@link Memory}. Each thread has one. */
public final class Reader implements Groups {
    private static final ThreadLocal<Reader> READERS = ThreadLocal.withInitial(Reader::new);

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
    private final Prefetcher prefetcher = new Prefetcher();
    private @Nullable HeldShape shape;
    private long stamp;

    private Reader() {}

    /** Runs the read against the groups of one committed moment. */
    public static Layout.Outcome read(HeldShape shape, Buffer out, Read read) {
        return shape.memory.isCaughtUp() ? READERS.get().run(shape, out, read) : Layout.Outcome.NOT_HELD;
    }

    /** Makes reading these documents quicker, if that follows at once. */
    public static void prefetch(HeldShape shape, List<Key> keys) {
        Prefetcher prefetcher = READERS.get().prefetcher;
        for (int i = 0; i < keys.size(); i++) {
            for (HeldView view : shape.viewsByRootKey) {
                prefetcher.add(view, keys.get(i));
            }
        }
        prefetcher.run();
    }

    private Layout.Outcome run(HeldShape from, Buffer out, Read read) {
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
