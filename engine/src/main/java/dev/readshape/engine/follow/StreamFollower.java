package dev.readshape.engine.follow;

import dev.readshape.engine.memory.ChangeRouter;
import dev.readshape.plan.source.Change;
import dev.readshape.plan.source.ChangeStream;
import dev.readshape.plan.source.Position;
import dev.readshape.plan.source.Snapshot;
import dev.readshape.plan.source.Transaction;
import dev.readshape.plan.source.Watch;
import dev.readshape.plan.work.Patience;
import dev.readshape.plan.work.Waits;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongFunction;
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

    private static final int REMEMBERED_IDS = 1 << 14;
    private static final Change MIGRATION = new Change.Migration();

    private static final Duration FIRST_VISIBILITY_PAUSE = Duration.ofNanos(50_000);
    private static final Duration LONGEST_VISIBILITY_PAUSE = Duration.ofMillis(20);

    /** A transaction, with the router for the tables and columns that it was cut down to. */
    private record Routed(Transaction transaction, ChangeRouter router) {}

    private final ChangeStream stream;
    private final ChangeApplier applier;
    private final Runnable onFailure;
    private final LongFunction<CompletableFuture<Boolean>> inspection;
    private final Deque<Routed> queue = new ArrayDeque<>();
    private final Thread applying = new Thread(() -> guarded(this::applyAll), "readshape-apply");
    private final Thread reading = new Thread(() -> guarded(this::readAll), "readshape-stream");
    /** The latest transactions that have been applied whole, by their ids' low bits. */
    private final long[] appliedIds = new long[REMEMBERED_IDS];

    /** That of the transactions now being read. */
    private ChangeRouter readRouter;

    /** That of the last batch taken. */
    private ChangeRouter batchRouter;

    private int queuedBytes;
    private boolean inParts;
    /** How many transactions have been queued, and how many of those applied. */
    private long queued;

    private long applied;
    /** An offset that is reached once so many have been applied. */
    private long nextOffset = Long.MIN_VALUE;

    private long appliedAtNextOffset;
    private long reachedOffset = Long.MIN_VALUE;
    /** The latest snapshot of which all is known to have been applied. */
    private @Nullable Snapshot covered;

    private volatile boolean ended;
    private volatile @Nullable Throwable failure;

    /** The inspection completes once the catalog has been acted on as a transaction left it. */
    StreamFollower(
            ChangeStream stream,
            ChangeRouter router,
            ChangeApplier applier,
            LongFunction<CompletableFuture<Boolean>> inspection,
            Runnable onFailure) {
        this.inspection = inspection;
        this.stream = stream;
        readRouter = router;
        batchRouter = router;
        this.applier = applier;
        this.onFailure = onFailure;
    }

    void start() {
        Arrays.fill(appliedIds, -1);
        stream.onProgress(this::noteProgress);
        for (Thread thread : List.of(applying, reading)) {
            thread.setDaemon(true);
            thread.start();
        }
    }

    ChangeStream stream() {
        return stream;
    }

    /** Moves on to other views without a new stream, and returns whether it can. Until that takes effect, each batch resets the new ones. */
    boolean reroute(ChangeRouter next, List<Watch> watches) {
        return stream.watch(watches, () -> readRouter = next);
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
        return await(() -> hasApplied(id), deadline);
    }

    /** The same for every transaction that a snapshot sees. It cannot tell of one that changed nothing watched, until the log has been read past it. */
    synchronized boolean awaitSnapshot(Snapshot snapshot, long deadline) {
        boolean isCovered = await(
                () -> reachedOffset >= snapshot.offset()
                        || (covered != null && snapshot.addsOnly(covered, this::hasApplied)),
                deadline);
        if (isCovered) {
            noteCovered(snapshot);
        }
        return isCovered;
    }

    synchronized void noteCovered(Snapshot snapshot) {
        covered = covered == null || snapshot.offset() >= covered.offset() ? snapshot : covered;
    }

    /** False for one that is no longer among the latest. */
    synchronized boolean hasApplied(long id) {
        return appliedIds[slot(id)] == id;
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

    private synchronized void noteProgress(long offset) {
        nextOffset = offset;
        appliedAtNextOffset = queued;
        reach(null, List.of());
    }

    private synchronized void reach(@Nullable Position end, List<Transaction> batch) {
        applied += batch.size();
        reachedOffset = Math.max(reachedOffset, end == null ? Long.MIN_VALUE : end.offset());
        reachedOffset = Math.max(reachedOffset, applied < appliedAtNextOffset ? Long.MIN_VALUE : nextOffset);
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
            queued++;
            synchronized (queue) {
                while (queuedBytes > MOST_QUEUED_BYTES && !ended) {
                    Waits.block(queue::wait);
                }
                queue.add(new Routed(transaction, readRouter));
                queuedBytes += weight(transaction);
                queue.notifyAll();
            }
        }
    }

    private void applyAll() {
        for (List<Transaction> batch = takeBatch(); !ended; batch = takeBatch()) {
            if (awaitInspections(batch) && (!applier.announce(batch) || awaitVisible(batch))) {
                reach(applier.apply(batch, batchRouter), batch);
            }
        }
    }

    /** Returns false if the stream ends first. */
    private boolean awaitVisible(List<Transaction> batch) {
        for (long pause = FIRST_VISIBILITY_PAUSE.toNanos();
                !ended;
                pause = Math.min(2 * pause, LONGEST_VISIBILITY_PAUSE.toNanos())) {
            Snapshot present = stream.presentSnapshot(Patience.FULL).orElseThrow();
            if (batch.stream().allMatch(transaction -> present.sees(transaction.id()))) {
                return true;
            }
            LockSupport.parkNanos(pause);
        }
        return false;
    }

    /** Until then, memory stays as it was before the migration. Returns false if the stream is to be replaced. */
    private boolean awaitInspections(List<Transaction> batch) {
        List<CompletableFuture<Boolean>> inspections = new ArrayList<>();
        for (Transaction transaction : batch) {
            if (transaction.changes().contains(MIGRATION)) {
                inspections.add(inspection.apply(transaction.id()));
            }
        }
        for (CompletableFuture<Boolean> inspected : inspections) {
            var unused = inspected.whenComplete((done, failure) -> reach(null, List.of()));
            while (!await(inspected::isDone, Waits.deadline(STOP_WAIT))) {
                if (ended) {
                    return false;
                }
            }
            Waits.result(inspected);
        }
        return inspections.isEmpty() || !ended;
    }

    private List<Transaction> takeBatch() {
        List<Transaction> batch = new ArrayList<>();
        synchronized (queue) {
            while (queue.isEmpty() && !ended) {
                Waits.block(queue::wait);
            }
            for (int before = queuedBytes; !queue.isEmpty() && before - queuedBytes < BATCH_BYTES; ) {
                Transaction next = queue.element().transaction();
                boolean isPart = inParts || ChangeApplier.isUnfinished(next);
                if (!batch.isEmpty() && (isPart || !queue.element().router().equals(batchRouter))) {
                    break;
                }
                batch.add(next);
                batchRouter = queue.remove().router();
                queuedBytes -= weight(next);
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
