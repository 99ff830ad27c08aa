package dev.readshape.engine.view;

import dev.readshape.engine.source.Dialect;
import dev.readshape.engine.source.Sql;
import dev.readshape.engine.value.Cells;
import dev.readshape.engine.value.Retention;
import dev.readshape.engine.value.Undecided;
import dev.readshape.engine.value.Value;
import dev.readshape.model.catalog.Column;
import java.util.List;
import java.util.function.Predicate;

/**
 * Keeps a list's groups to the rows that {@code keep} covers. The cutoff only moves forward, so a group always holds
 * every row that is covered now, and perhaps some that were a while ago.
 */
record Window(Column time, int cell, Retention retention) {
    /** The condition over the alias {@code t}. */
    Sql condition(Dialect dialect) {
        return dialect.notBefore("t." + time.sql(), time.type(), retention.cutoff())
                .orNull("t", time);
    }

    void apply(List<Delta> deltas, Subset subset) {
        Retention frozen = retention.frozen();
        Predicate<byte[]> expired = row -> !frozen.covers(new Value(row, Cells.skip(row, 0, cell)));
        subset.removeIf(expired);
        for (Delta delta : deltas) {
            byte[] removed = delta.removed() == null || expired.test(delta.removed()) ? null : delta.removed();
            byte[] added = delta.added() == null || expired.test(delta.added()) ? null : delta.added();
            if (delta.ifHeld() && removed == null && added != null) {
                throw new Undecided(); // The group cannot tell whether the old row passed the condition.
            }
            if (delta.isUnknown() || removed != null || added != null) {
                subset.apply(new Delta(delta.transactionId(), removed, added, delta.ifHeld()));
            }
        }
    }
}
