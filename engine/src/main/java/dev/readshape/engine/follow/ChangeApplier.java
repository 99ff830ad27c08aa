package dev.readshape.engine.follow;

import dev.readshape.engine.archive.Archive;
import dev.readshape.engine.memory.ChangeRouter;
import dev.readshape.engine.memory.Memory;
import dev.readshape.engine.memory.ViewChanges;
import dev.readshape.plan.source.Position;
import dev.readshape.plan.source.Transaction;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Takes transactions from the stream into the journal and into memory. */
public final class ChangeApplier {
    private final Memory memory;
    private final Archive archive;
    private final SnapshotReads snapshotReads;
    private final LongAdder changes = new LongAdder();
    private final LongAdder transactions = new LongAdder();

    public ChangeApplier(Memory memory, Archive archive, SnapshotReads snapshotReads) {
        this.memory = memory;
        this.archive = archive;
        this.snapshotReads = snapshotReads;
    }

    /** Whether it is a part of a transaction, other than the last. */
    static boolean isUnfinished(Transaction transaction) {
        return !transaction.whole() && transaction.end() == null;
    }

    /** How many changed rows have been applied. */
    public long changeCount() {
        return changes.sum();
    }

    public long transactionCount() {
        return transactions.sum();
    }

    /**
     * Comes before {@link #apply}. Returns whether the batch must wait until snapshots see it: the readers of adopted queries
     * also read from the source themselves, where they must not find an older state.
     */
    boolean announce(List<Transaction> batch) {
        batch.forEach(transaction -> snapshotReads.noteApplied(transaction.id()));
        return memory.hasAdopted();
    }

    /** Readers see all of the batch or none. A part of a transaction comes alone. Returns the last position in it. */
    @Nullable
    Position apply(List<Transaction> batch, ChangeRouter router) {
        Position last = null;
        for (Transaction transaction : batch) {
            router.add(transaction);
            changes.add(transaction.changes().size());
            last = transaction.end() == null ? last : transaction.end();
        }
        transactions.add(batch.size());
        Position end = last;
        boolean betweenParts = end != null && !batch.get(batch.size() - 1).whole();
        boolean continues = isUnfinished(batch.get(0));
        memory.runLocked(() -> {
            List<ViewChanges> routed = router.drain(memory.views());
            boolean isPart = continues || memory.isHiding();
            // The source still has these, so they may be served before the journal is synced.
            if (isPart) {
                archive.recordPart(routed, end, batch.get(0).weightBytes());
            } else {
                archive.record(routed, end);
            }
            if (!routed.isEmpty() || isPart || betweenParts != memory.isBetweenParts()) {
                memory.write(() -> {
                    if (continues) {
                        memory.hideChanges(
                                routed.stream().map(ViewChanges::held).toList());
                    }
                    routed.forEach(changed -> changed.held().apply(changed));
                    if (isPart && !continues) {
                        memory.publish();
                    }
                    memory.setBetweenParts(betweenParts);
                });
            }
        });
        return end;
    }
}
