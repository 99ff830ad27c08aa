package dev.readshape.engine.follow;

import dev.readshape.engine.layout.ViewSet;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Dialect;
import dev.readshape.plan.source.SingleRead;
import dev.readshape.plan.source.Snapshot;
import dev.readshape.plan.source.SnapshotRead;
import dev.readshape.plan.source.Source;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Row;
import dev.readshape.plan.work.Patience;
import dev.readshape.plan.work.Waits;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Opens snapshots that see every transaction applied so far. A commit can be in the stream before any snapshot shows
 * it, as while it waits for a synchronous standby, and an answer from such a snapshot would go back in time.
 */
public final class SnapshotReads {
    private static final Duration PATIENCE = Duration.ofSeconds(10);
    private static final long LONGEST_PAUSE_MILLIS = 100;

    /** The list at one moment, and how many ids had entered it by then. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Unseen(long[] ids, long end) {}

    private final Source source;
    private final CommitFence commitFence;
    private final LongAdder opened = new LongAdder();
    /** The applied transactions that no snapshot is yet known to see. */
    private long[] unseen = new long[64];

    private int unseenCount;
    /** How many ids have left the front of the list. */
    private long forgotten;

    /** Whether the stream has delivered again what an earlier run applied, which no snapshot may see yet either. */
    private volatile boolean primed;

    public SnapshotReads(Source source, CommitFence commitFence) {
        this.source = source;
        this.commitFence = commitFence;
    }

    public Dialect dialect() {
        return source.dialect();
    }

    /** How many have been opened to read rows. */
    public long count() {
        return opened.sum();
    }

    public SnapshotRead open(ViewSet shape) {
        return open(shape.tables());
    }

    public SnapshotRead open(Collection<Table> tables) {
        prime();
        opened.increment();
        return onceVisible(() -> tryOpen(tables));
    }

    /**
     * Gives a query's rows as {@link Source#readOnce} does, and returns true once memory could not give older ones. After false,
     * those that it has given mean nothing. With full patience, it has then given none.
     */
    public boolean readOnce(Sql sql, List<ColumnType> columns, int mostRows, Patience patience, Consumer<Row> rows) {
        if (patience == Patience.BRIEF && !primed) {
            return false;
        }
        prime();
        Unseen applied = unseen();
        Snapshot snapshot = source.readOnce(
                        new SingleRead(
                                sql,
                                columns,
                                mostRows,
                                applied.ids().length == 0 ? null : earlier -> isSeen(applied, earlier),
                                rows),
                        patience)
                .orElse(null);
        if (snapshot == null) {
            return false;
        }
        opened.increment();
        if (patience == Patience.BRIEF) {
            return commitFence.awaitBriefly(snapshot);
        }
        commitFence.await(snapshot);
        return true;
    }

    /** Waits until snapshots see a transaction that the stream has delivered. */
    void awaitVisible(long transactionId) {
        onceVisible(() -> {
            try (SnapshotRead read = source.read(List.of())) {
                return Optional.of(read.snapshot()).filter(snapshot -> snapshot.sees(transactionId));
            }
        });
    }

    /** Whether every transaction applied before this call is visible. */
    boolean areAllSeen() {
        synchronized (this) {
            if (unseenCount == 0) {
                return true;
            }
        }
        Optional<SnapshotRead> snapshot = tryOpen(List.of());
        snapshot.ifPresent(SnapshotRead::close);
        return snapshot.isPresent();
    }

    /** Call before the transaction's changes can be read. */
    synchronized void noteApplied(long transactionId) {
        if (unseenCount == unseen.length) {
            unseen = Arrays.copyOf(unseen, unseenCount * 2);
        }
        unseen[unseenCount++] = transactionId;
    }

    /** For when the source's history is no longer the one that was applied. */
    synchronized void forgetAll() {
        forgetUpTo(forgotten + unseenCount);
    }

    private void prime() {
        if (!primed) {
            Waits.result(commitFence.pass());
            primed = true;
        }
    }

    private Optional<SnapshotRead> tryOpen(Collection<Table> tables) {
        Unseen applied = unseen();
        SnapshotRead snapshot = source.read(tables);
        if (!isSeen(applied, snapshot.snapshot())) {
            snapshot.close();
            return Optional.empty();
        }
        return Optional.of(snapshot);
    }

    private synchronized Unseen unseen() {
        return new Unseen(Arrays.copyOf(unseen, unseenCount), forgotten + unseenCount);
    }

    /** Those that are seen once are seen from then on. */
    private boolean isSeen(Unseen applied, Snapshot snapshot) {
        boolean seesAll = Arrays.stream(applied.ids()).allMatch(snapshot::sees);
        if (seesAll) {
            forgetUpTo(applied.end());
        }
        return seesAll;
    }

    /** Tries until there is a result, which takes a commit's becoming visible. */
    private static <T> T onceVisible(Supplier<Optional<T>> attempt) {
        long deadline = Waits.deadline(PATIENCE);
        for (long pause = 1; !Waits.hasPassed(deadline); pause = Math.min(pause * 2, LONGEST_PAUSE_MILLIS)) {
            Optional<T> result = attempt.get();
            if (result.isPresent()) {
                return result.get();
            }
            Waits.sleep(Duration.ofMillis(pause));
        }
        throw new ReadshapeException(
                ErrorCode.SOURCE_UNAVAILABLE,
                "a transaction has committed in the source, but queries do not see it yet",
                "check the source's synchronous standbys");
    }

    private synchronized void forgetUpTo(long end) {
        int count = (int) Math.max(0, end - forgotten);
        unseenCount -= count;
        forgotten += count;
        System.arraycopy(unseen, count, unseen, 0, unseenCount);
    }
}
