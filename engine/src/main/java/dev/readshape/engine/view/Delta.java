package dev.readshape.engine.view;

import dev.readshape.plan.source.Snapshot;
import dev.readshape.plan.value.Key;
import org.jspecify.annotations.Nullable;

/**
 * One row's effect on one group, in the view's own cells. With neither row, the effect is unknown.
 *
 * @param ifHeld the rows count only if the removed one passed the view's {@code where}, which is not known; the group
 *     tells, by holding it or not
 * @param replacement null unless the effect is unknown only for want of the old row
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Delta(
        long transactionId,
        byte @Nullable [] removed,
        byte @Nullable [] added,
        boolean ifHeld,
        @Nullable Replacement replacement) {
    /**
     * Takes out the row that has some values in some cells, if the group has one, and puts in {@code added}.
     *
     * @param cells the view's {@link TableView#replacedCells}
     */
    public record Replacement(IdentityCells cells, Key identity, byte @Nullable [] added) {}

    public Delta(long transactionId, byte @Nullable [] removed, byte @Nullable [] added, boolean ifHeld) {
        this(transactionId, removed, added, ifHeld, null);
    }

    /** The id for an effect that no snapshot can be trusted to include. */
    public static final long UNSEEN = -1;

    public static Delta unknown(long transactionId) {
        return new Delta(transactionId, null, null, false);
    }

    public boolean isUnknown() {
        return removed == null && added == null;
    }

    public boolean isSeenBy(Snapshot snapshot) {
        return transactionId != UNSEEN && snapshot.sees(transactionId);
    }
}
