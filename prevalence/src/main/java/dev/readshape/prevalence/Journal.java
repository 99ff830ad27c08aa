package dev.readshape.prevalence;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Group commit. Callers add to the open batch while the sync thread commits the one before it, so a slower disk
 * just makes batches larger. A batch that fails stays queued and is written again from memory.
 */
final class Journal implements Closeable {
    private final Disk disk;
    private final LedgerOptions options;
    private final Thread syncThread = new Thread(this::syncUntilClosed, "readshape-journal");
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition work = lock.newCondition();
    private final Condition room = lock.newCondition();

    /** The sync thread's alone, until it ends. */
    private SegmentWriter segment;

    // Changed only under the lock.
    private final Deque<Batch> sealed = new ArrayDeque<>();
    private final CommitDelay commitDelay;
    private Batch open;
    private @Nullable Output spareBuffer;
    private long openSegment;
    private long syncedSegment;
    private volatile long appendedBytes;
    private final AtomicLong syncedBytes = new AtomicLong();
    private volatile long appendedSequence;
    private volatile long syncedSequence;
    private volatile @Nullable IOException failure;
    private volatile boolean closed;

    /** A boundary between segments. {@code segment} is the one after it. */
    record Cut(long segment, long sequence, long appendedBytes, CompletableFuture<?> synced) {}

    Journal(Disk disk, LedgerOptions options, SegmentWriter segment) {
        this.disk = disk;
        this.options = options;
        this.segment = segment;
        this.commitDelay = new CommitDelay(options.syncDelay());
        openSegment = segment.number();
        syncedSegment = segment.number();
        appendedSequence = segment.sequence();
        syncedSequence = segment.sequence();
        open = new Batch(segment.sequence(), new Output());
        syncThread.setDaemon(true);
        syncThread.start();
    }

    long appendedBytes() {
        return appendedBytes;
    }

    long appendedSequence() {
        return appendedSequence;
    }

    long syncedSequence() {
        return syncedSequence;
    }

    Optional<JournalFailedException> failure() {
        IOException cause = failure;
        return cause == null ? Optional.empty() : Optional.of(refused(cause));
    }

    /** Waits for room in the buffer, and throws if the journal is failing. */
    void admit() {
        // The sync thread, appending from a callback, would wait for itself.
        if (isFull() && !onSyncThread()) {
            lock.lock();
            try {
                while (isFull() && failure == null && !closed) {
                    room.awaitUninterruptibly();
                }
            } finally {
                lock.unlock();
            }
        }
        IOException cause = failure;
        if (cause != null) {
            throw refused(cause);
        }
    }

    /** Never waits and never fails for the disk's sake; {@link #admit} comes first. */
    long add(byte[] record, int offset, int length) {
        lock.lock();
        try {
            requireOpen();
            open.add(record, offset, length);
            appendedBytes = appendedBytes + Integer.BYTES + length;
            appendedSequence = open.lastSequence();
            if (open.records == 1 || isHalfFull()) {
                work.signal();
            }
            return open.lastSequence();
        } finally {
            lock.unlock();
        }
    }

    <T extends @Nullable Object> CompletableFuture<T> whenSynced(long sequence, T result) {
        if (sequence <= syncedSequence) {
            return CompletableFuture.completedFuture(result);
        }
        lock.lock();
        try {
            if (sequence > appendedSequence) {
                throw new IllegalArgumentException("Record " + sequence + " has not been appended");
            }
            if (sequence <= syncedSequence) {
                return CompletableFuture.completedFuture(result);
            }
            for (Batch batch : sealed) {
                if (sequence <= batch.lastSequence()) {
                    return await(batch, result);
                }
            }
            return await(open, result);
        } finally {
            lock.unlock();
        }
    }

    /** Waits for one of this journal's futures. */
    @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on it.
    <T extends @Nullable Object> T join(CompletableFuture<T> future) {
        if (!future.isDone()) {
            requireMayBlock();
        }
        for (int turns = commitDelay.turnsBeforeSleep(); turns > 0 && !future.isDone(); turns--) {
            Thread.yield();
        }
        try {
            return future.join();
        } catch (CompletionException e) {
            throw Threads.unwrap(e);
        }
    }

    void requireMayBlock() {
        if (onSyncThread()) {
            throw new IllegalStateException("A callback on the journal's thread cannot wait for the journal");
        }
    }

    Cut cut() {
        lock.lock();
        try {
            requireOpen();
            open.endsSegment = true;
            CompletableFuture<?> synced = await(open, true);
            seal();
            work.signal();
            return new Cut(++openSegment, appendedSequence, appendedBytes, synced);
        } finally {
            lock.unlock();
        }
    }

    /** Replays all from the start of a segment on, synced or not, without waiting for the sync thread. */
    void replay(long firstSegment, Ledger.Replay replay) throws IOException {
        record Unsynced(long sequence, int records, Input body) {}
        List<Unsynced> unsynced = new ArrayList<>();
        long lastSegment;
        long lastSynced;
        lock.lock();
        try {
            lastSegment = syncedSegment;
            lastSynced = syncedSequence;
            for (Batch batch : unsyncedBatches()) {
                byte[] body = Arrays.copyOfRange(batch.bytes.buffer, Frame.BYTES, batch.bytes.position);
                unsynced.add(new Unsynced(batch.sequence, batch.records, new Input(body)));
            }
        } finally {
            lock.unlock();
        }
        History.replaySynced(disk, firstSegment, lastSegment, lastSynced, replay);
        for (Unsynced batch : unsynced) {
            Batch.replay(batch.sequence, batch.records, batch.body, replay);
        }
    }

    /** Makes one last attempt to sync what is left. */
    @Override
    public void close() throws IOException {
        lock.lock();
        try {
            closed = true;
            work.signal();
            room.signalAll();
        } finally {
            lock.unlock();
        }
        Threads.join(syncThread);
        try (SegmentWriter last = segment) {
            IOException cause = failure;
            if (cause != null) {
                throw new IOException(inDoubt(cause).getMessage(), cause);
            }
            last.finish(Frame.END_MARK);
        }
    }

    private void syncUntilClosed() {
        for (Batch batch = nextBatch(); batch != null; batch = nextBatch()) {
            boolean lastChance = closed;
            long startNanos = System.nanoTime();
            try {
                write(batch);
            } catch (IOException | RuntimeException | OutOfMemoryError e) {
                fail(e instanceof IOException io ? io : new IOException(e));
                if (lastChance) {
                    return;
                }
                continue;
            }
            acknowledge(batch, startNanos).forEach(Batch.Waiter::succeed);
        }
    }

    private void write(Batch batch) throws IOException {
        if (segment.sequence() < batch.lastSequence()) {
            segment.commit(batch);
        }
        if (batch.endsSegment && segment.number() == syncedSegment) {
            SegmentWriter full = segment;
            segment = full.roll();
            full.close();
        }
    }

    /** Waits until a batch should be written; returns null once closed with nothing left. */
    private @Nullable Batch nextBatch() {
        lock.lock();
        try {
            if (failure != null && !closed) {
                Threads.await(work, options.retryDelay().toNanos());
            }
            while (sealed.isEmpty() && (open.records > 0 || !closed)) {
                long remainingNanos = remainingNanos();
                if (remainingNanos > 0) {
                    Threads.await(work, remainingNanos);
                } else {
                    seal();
                }
            }
            return sealed.peek();
        } finally {
            lock.unlock();
        }
    }

    /** How much longer the open batch may gather records. */
    private long remainingNanos() {
        if (open.records == 0) {
            return Long.MAX_VALUE;
        }
        return closed || isHalfFull() ? 0 : commitDelay.remainingNanos(open);
    }

    private void seal() {
        Batch next = new Batch(open.lastSequence(), spareBuffer == null ? new Output() : spareBuffer);
        spareBuffer = null;
        sealed.add(open);
        open = next;
    }

    private List<Batch.Waiter<?>> acknowledge(Batch batch, long startNanos) {
        lock.lock();
        try {
            sealed.remove();
            commitDelay.committed(startNanos, batch.waiting() + open.waiting());
            failure = null;
            syncedSequence = batch.lastSequence();
            syncedSegment = segment.number();
            syncedBytes.addAndGet(batch.bodyBytes());
            if (batch.bytes.buffer.length <= 2L * options.bufferBytes()) {
                spareBuffer = batch.bytes;
            }
            room.signalAll();
            return batch.takeWaiters();
        } finally {
            lock.unlock();
        }
    }

    private void fail(IOException cause) {
        List<Batch.Waiter<?>> waiters = new ArrayList<>();
        lock.lock();
        try {
            failure = cause;
            unsyncedBatches().forEach(batch -> waiters.addAll(batch.takeWaiters()));
            room.signalAll();
        } finally {
            lock.unlock();
        }
        JournalFailedException failed = inDoubt(cause);
        waiters.forEach(waiter -> waiter.future().completeExceptionally(failed));
    }

    private <T extends @Nullable Object> CompletableFuture<T> await(Batch batch, T result) {
        IOException cause = failure;
        if (cause != null) {
            return CompletableFuture.failedFuture(inDoubt(cause));
        }
        if (commitDelay.changesWith(batch.waiting() + 1)) {
            work.signal();
        }
        return batch.await(result);
    }

    private List<Batch> unsyncedBatches() {
        return Stream.concat(sealed.stream(), Stream.of(open)).toList();
    }

    private boolean isFull() {
        return appendedBytes - syncedBytes.get() >= options.bufferBytes();
    }

    private boolean isHalfFull() {
        return open.bodyBytes() >= options.bufferBytes() / 2;
    }

    private boolean onSyncThread() {
        return Thread.currentThread().equals(syncThread);
    }

    void requireOpen() {
        if (closed) {
            throw new IllegalStateException(disk.path("") + " is closed");
        }
    }

    private JournalFailedException refused(IOException cause) {
        return new JournalFailedException(disk.path(""), cause, false);
    }

    private JournalFailedException inDoubt(IOException cause) {
        return new JournalFailedException(disk.path(""), cause, true);
    }
}
