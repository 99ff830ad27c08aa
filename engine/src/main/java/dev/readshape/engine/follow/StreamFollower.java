package dev.readshape.engine.follow;

import dev.readshape.engine.memory.ChangeRouter;
import dev.readshape.plan.source.ChangeStream;
import dev.readshape.plan.source.Position;
import dev.readshape.plan.source.Transaction;
import dev.readshape.plan.work.Waits;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Applies one stream until it fails or is closed. One thread reads and decodes, and another applies whatever has
 * arrived meanwhile as one batch, so batches grow with the load and a lone commit waits for nothing.
 */
final class StreamFollower implements AutoCloseable {
    private static final int MOST_QUEUED_BYTES = 2 * Transaction.MOST_WEIGHT_BYTES;
    /** Bounds how long a batch of small transactions keeps readers waiting. */
    private static final int BATCH_BYTES = 256 << 10;

    private static final Duration STOP_WAIT = Duration.ofSeconds(30);

    private static final int REMEMBERED_IDS = 1024;

    private final ChangeStream stream;
    private final ChangeRouter router;
    private final ChangeApplier applier;
    private final Runnable onFailure;
    private final Deque<Transaction> queue = new ArrayDeque<>();
    private final Thread applying = new Thread(() -> guarded(this::applyAll), "readshape-apply");
    private final Thread reading = new Thread(() -> guarded(this::readAll), "readshape-stream");
    /** The latest transactions that have been applied whole, by their ids' low bits. */
    private final long[] appliedIds = new long[REMEMBERED_IDS];

    private int queuedBytes;
    private boolean inParts;
    private long reachedOffset = Long.MIN_VALUE;
    private volatile boolean ended;
    private volatile @Nullable Throwable failure;

    StreamFollower(ChangeStream stream, ChangeRouter router, ChangeApplier applier, Runnable onFailure) {
        this.stream = stream;
        this.router = router;
        this.applier = applier;
        this.onFailure = onFailure;
    }

    void start() {
        for (Thread thread : List.of(applying, reading)) {
            thread.setDaemon(true);
            thread.start();
        }
    }

    ChangeStream stream() {
        return stream;
    }

    /** What ended it, if anything has. */
    @Nullable
    Throwable failure() {
        return failure;
    }

    boolean hasEnded() {
        return ended;
    }

    /** Returns whether the offset has been applied: false if the stream ends or the deadline passes first. */
    boolean awaitOffset(long offset, long deadline) {
        return await(() -> reachedOffset >= offset, deadline);
    }

    /** The same for a transaction that has only just committed. */
    boolean awaitTransaction(long id, long deadline) {
        return await(() -> appliedIds[slot(id)] == id, deadline);
    }

    /** Returns once nothing more will be applied. */
    @Override
    public void close() {
        end();
        stream.close();
        Waits.join(applying, STOP_WAIT);
    }

    private synchronized boolean await(BooleanSupplier applied, long deadline) {
        while (!applied.getAsBoolean() && !ended && !Waits.hasPassed(deadline)) {
            Waits.on(this, deadline);
        }
        return applied.getAsBoolean();
    }

    private synchronized void reach(Position end, List<Transaction> batch) {
        reachedOffset = end.offset();
        for (Transaction transaction : batch) {
            if (transaction.end() != null) {
                appliedIds[slot(transaction.id())] = transaction.id();
            }
        }
        notifyAll();
    }

    private static int slot(long transactionId) {
        return (int) transactionId & (REMEMBERED_IDS - 1);
    }

    private void readAll() {
        while (!ended) {
            Transaction transaction = stream.next();
            synchronized (queue) {
                while (queuedBytes > MOST_QUEUED_BYTES && !ended) {
                    Waits.block(queue::wait);
                }
                queue.add(transaction);
                queuedBytes += weight(transaction);
                queue.notifyAll();
            }
        }
    }

    private void applyAll() {
        for (List<Transaction> batch = takeBatch(); !ended; batch = takeBatch()) {
            Position end = applier.apply(batch, router);
            if (end != null) {
                reach(end, batch);
            }
        }
    }

    private List<Transaction> takeBatch() {
        List<Transaction> batch = new ArrayList<>();
        synchronized (queue) {
            while (queue.isEmpty() && !ended) {
                Waits.block(queue::wait);
            }
            for (int before = queuedBytes; !queue.isEmpty() && before - queuedBytes < BATCH_BYTES; ) {
                Transaction next = queue.element();
                boolean isPart = inParts || ChangeApplier.isUnfinished(next);
                if (isPart && !batch.isEmpty()) {
                    break;
                }
                batch.add(next);
                queuedBytes -= weight(queue.remove());
                inParts = ChangeApplier.isUnfinished(next);
                if (isPart) {
                    break;
                }
            }
            queue.notifyAll();
        }
        return batch;
    }

    private static int weight(Transaction transaction) {
        return transaction.weightBytes() + Transaction.CHANGE_OVERHEAD_BYTES;
    }

    private void guarded(Runnable loop) {
        try {
            loop.run();
        } catch (RuntimeException | Error e) {
            if (!ended) {
                failure = e;
                end();
                onFailure.run();
            }
        }
    }

    private void end() {
        ended = true;
        synchronized (queue) {
            queue.notifyAll();
        }
        synchronized (this) {
            notifyAll();
        }
    }
}
