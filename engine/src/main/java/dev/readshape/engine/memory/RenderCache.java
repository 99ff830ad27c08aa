package dev.readshape.engine.memory;

import dev.readshape.engine.store.PackedMap;
import dev.readshape.engine.store.PagePool;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.StampedLock;

/**
 * The JSON of one shape's most read documents, each beside the groups that it was made of. A rendering is used only
 * while none of those has changed, so it never affects an answer, and no writer has to find it.
 *
 * <pre>
 * | made at: long | number of groups: int | each group's slot in the {@link ChangeStamps}: int | JSON |
 * </pre>
 *
 * <p>Readers fill it, and never wait for each other: one that meets another's write renders the document instead.
 */
final class RenderCache {
    /** What can be rendered again is not worth more room. */
    static final int MOST_DOCUMENT_BYTES = 256 << 10;

    private static final int SLOTS_AT = Long.BYTES + Integer.BYTES;
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.nativeOrder());

    private final RenderCacheBudget budget;
    private final PackedMap records;
    private final StampedLock lock = new StampedLock();
    private volatile long bytes;
    private boolean closed;

    RenderCache(RenderCacheBudget budget, PagePool pages) {
        this.budget = budget;
        this.records = new PackedMap(pages);
    }

    /** Only to be touched, as by a {@link Prefetcher}. */
    PackedMap records() {
        return records;
    }

    long bytes() {
        return bytes;
    }

    int hash(Key key) {
        return records.hash(key);
    }

    /** Appends the key's document if it is kept and current. Call it within a {@link MemoryReader}'s read. */
    boolean copy(HeldShape shape, int hash, Key key, Buffer scratch, Buffer out) {
        int start = bytes == 0 ? PackedMap.ABSENT : find(hash, key, scratch);
        if (start == PackedMap.ABSENT) {
            return false;
        }
        ChangeStamps changes = shape.stamps();
        byte[] record = scratch.array();
        long madeAt = (long) LONGS.get(record, start);
        int json = start + SLOTS_AT + Integer.BYTES * (int) INTS.get(record, start + Long.BYTES);
        for (int at = start + SLOTS_AT; at < json; at += Integer.BYTES) {
            if (changes.changedSince((int) INTS.get(record, at), madeAt)) {
                return false;
            }
        }
        out.put(record, json, scratch.length());
        return true;
    }

    /** Starts a record in the draft. It must come before the read's first group, whose check then covers it too. */
    static void begin(Buffer draft, long now) {
        draft.clear().extend(SLOTS_AT);
        LONGS.set(draft.array(), 0, now);
    }

    static void addGroup(Buffer draft, int slot) {
        int at = draft.extend(Integer.BYTES);
        INTS.set(draft.array(), at, slot);
    }

    /** Ends the draft with the JSON that runs to the end of its buffer, and keeps it if nobody is in the way. */
    void keep(Key key, Buffer draft, Buffer json, int from) {

        INTS.set(draft.array(), Long.BYTES, (draft.length() - SLOTS_AT) / Integer.BYTES);
        byte[] record = draft.put(json.array(), from, json.length()).toArray();
        if (budget.tryToMake(record.length)) {
            change(lock.tryWriteLock(), () -> records.put(key, record));
        }
    }

    /** Drops the oldest. Unless it {@code waits}, it does nothing while a reader is adding one. */
    void drop(long leastBytes, boolean waits) {
        change(waits ? lock.writeLock() : lock.tryWriteLock(), () -> records.sweep(leastBytes, hash -> false));
    }

    List<Key> keys() {
        List<Key> keys = new ArrayList<>();
        change(lock.writeLock(), () -> records.scan(0, Integer.MAX_VALUE, (key, record) -> keys.add(key)));
        return keys;
    }

    void remove(Key key) {
        if (bytes > 0) {
            change(lock.writeLock(), () -> records.remove(key));
        }
    }

    void close() {
        change(lock.writeLock(), () -> {
            closed = true;
            records.close();
        });
    }

    private int find(int hash, Key key, Buffer scratch) {
        long version = lock.tryOptimisticRead();
        if (closed) {
            return PackedMap.ABSENT;
        }
        try {
            int start = records.copy(hash, scratch.clear().put(key.bytes()), 0, key.bytes().length);
            return lock.validate(version) ? start : PackedMap.ABSENT;
        } catch (RuntimeException e) {
            if (lock.validate(version)) {
                throw e;
            }
            return PackedMap.ABSENT;
        }
    }

    /** A stamp of zero says that the lock was not taken. */
    private void change(long lockStamp, Runnable change) {
        if (lockStamp == 0) {
            return;
        }
        try {
            if (!closed) {
                change.run();
            }
            long now = closed || records.size() == 0 ? 0 : records.bytes();
            budget.charge(now - bytes);
            bytes = now;
        } finally {
            lock.unlockWrite(lockStamp);
        }
    }
}
