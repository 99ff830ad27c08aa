package dev.readshape.engine.view;

import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.source.Dialect;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.value.Cells;
import dev.readshape.plan.value.Retention;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;

/** The rows that {@code keep} covers. The cutoff only moves forward, so a view may hold some that it covered a while ago. */
public record KeepWindow(Column time, Retention retention) {
    /** The condition, over the alias {@code t}, that a row's time is not before an instant. */
    public Sql notBefore(Instant instant, Dialect dialect) {
        return dialect.notBefore("t." + time.sql(), time.type(), instant);
    }

    @Override
    public String toString() {
        return retention.window() + " after " + time;
    }

    /** Keeps a partition to the rows that are covered. */
    void apply(List<Delta> deltas, Subset subset, int cell) {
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
