package dev.readshape.engine.view;

import dev.readshape.plan.source.Snapshot;
import org.jspecify.annotations.Nullable;

/**
 * One row's effect on one group, in the view's own cells. With neither row, the effect is unknown.
 *
 * @param ifHeld the rows count only if the removed one passed the view's {@code where}, which is not known; the group
 *     tells, by holding it or not
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Delta(long transactionId, byte @Nullable [] removed, byte @Nullable [] added, boolean ifHeld) {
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
