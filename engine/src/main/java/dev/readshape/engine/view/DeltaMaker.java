package dev.readshape.engine.view;

import static java.util.Objects.requireNonNull;

import dev.readshape.plan.Expr;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.source.Change;
import dev.readshape.plan.source.Watch;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.KeyForm;
import dev.readshape.plan.value.Row;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import java.util.BitSet;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Turns one table's changes into deltas for one of a view's feeds. It throws {@link Undecided} for a change that could concern any group. One thread at a time. */
public final class DeltaMaker {
    private enum Match {
        YES,
        NO,
        UNKNOWN
    }

    private final TableFeed feed;
    private final int[] keyCells;
    private final RowFormula[] computedKey;
    private final int[] readCells;
    private final boolean readsGenerated;
    private final boolean incremental;
    private final boolean trustsHeldRows;
    private final @Nullable RowFormula where;
    private final RowFormula[] deltaCells;
    private final @Nullable UpsertMaker upserts;
    private final @Nullable IdentityCells identityCells;
    private final Buffer scratch = new Buffer();

    public DeltaMaker(TableView view, TableFeed feed, Watch watch) {
        Expr condition = view.selection.where;
        boolean ownRows = feed.role() == TableFeed.Role.ROWS || feed.role() == TableFeed.Role.FAR_ROWS;
        this.feed = feed;
        keyCells = RowFormula.cells(feed.key(), watch);
        computedKey = feed.computedKey().stream()
                .map(part -> new RowFormula(part.equivalent(), RowFormula.cells(part.columns(), watch)))
                .toArray(RowFormula[]::new);
        readCells = RowFormula.cells(feed.watch().columns(), watch);
        readsGenerated = feed.reads().stream().anyMatch(Column::generated);
        incremental = ownRows && view.isIncremental();
        trustsHeldRows = view.identifiesRows() && !readsGenerated;
        where = ownRows && condition != null ? RowFormula.bind(condition, view.formula(condition), watch) : null;
        deltaCells = incremental
                ? view.deltaCells().stream()
                        .map(cell -> RowFormula.bind(cell, view.formula(cell), watch))
                        .toArray(RowFormula[]::new)
                : new RowFormula[0];
        upserts = view instanceof RowsView rows && rows.takesUpserts() ? new UpsertMaker(rows, watch) : null;
        identityCells = incremental ? view.replacedCells().orElse(null) : null;
    }

    /** The key that a row belongs to; null where a part of it is NULL, which joins nothing. */
    static @Nullable Key key(Row row, int[] cells, List<KeyForm> forms, Buffer scratch) {
        scratch.clear();
        for (int i = 0; i < cells.length; i++) {
            Value value = row.get(cells[i]);
            if (value.isNull()) {
                return null;
            }
            forms.get(i).write(value, scratch);
        }
        return new Key(scratch.toArray());
    }

    /** Gives the deltas of the groups that a change concerns. */
    public void make(Change change, long transactionId, BiConsumer<Key, Delta> deltas) {
        Undecided.unless(!(change instanceof Change.Unknown));
        if (change instanceof Change.Rows rows) {
            makeFromRows(rows, transactionId, deltas);
        } else if (change instanceof Change.ByKey byKey) {
            makeByKey(byKey, transactionId, deltas);
        } else if (change instanceof Change.Reread reread) {
            makeUpserts(reread, transactionId, deltas);
        } else if (change instanceof Change.Touched touched) {
            touch(touched.keys(), transactionId, deltas);
        }
    }

    /** Says only that the row's group has changed. */
    private void touch(@Nullable Row row, long transactionId, BiConsumer<Key, Delta> deltas) {
        Undecided.unless(feed.role() != TableFeed.Role.UNKEYED_BASE);
        Key key = key(row);
        if (key != null) {
            // A snapshot that has the new link may lack far changes that were sent by the old one.
            deltas.accept(key, Delta.unknown(feed.role() == TableFeed.Role.LINKS ? Delta.UNSEEN : transactionId));
        }
    }

    private void makeUpserts(Change.Reread change, long transactionId, BiConsumer<Key, Delta> deltas) {
        if (upserts == null) {
            touch(change.logged(), transactionId, deltas);
            return;
        }
        Delta removal = upserts.removal(change.logged(), transactionId);
        touch(change.logged(), transactionId, (key, unknown) -> deltas.accept(key, removal));
        Row row = change.current();
        if (row != null) {
            Delta upsert = upserts.upsert(row, transactionId);
            touch(row, transactionId, (key, unknown) -> deltas.accept(key, upsert));
        }
    }

    private void makeFromRows(Change.Rows change, long transactionId, BiConsumer<Key, Delta> deltas) {
        Row before = change.before();
        Row after = change.after();
        if (before != null && after != null && !readsGenerated && before.agrees(after, readCells)) {
            return;
        }
        Row left = match(before) == Match.NO ? null : before;
        Row entered = match(after) == Match.NO ? null : after;
        if (!incremental) {
            touch(left, transactionId, deltas);
            touch(entered, transactionId, deltas);
            return;
        }
        Key from = key(left);
        Key to = key(entered);
        if (from != null) {
            deltas.accept(from, delta(transactionId, left, from.equals(to) ? entered : null));
        }
        if (to != null && !to.equals(from)) {
            deltas.accept(to, delta(transactionId, null, entered));
        }
    }

    /** Without the old row, a view of rows can still replace it by its identity. Any other group is rebuilt. */
    private void makeByKey(Change.ByKey change, long transactionId, BiConsumer<Key, Delta> deltas) {
        Row before = change.before();
        Row after = change.after();
        if (!lacksAny(change.lackedBefore(), readCells)) {
            makeFromRows(new Change.Rows(change.table(), before, after), transactionId, deltas);
            return;
        }
        IdentityCells identity = identityCells;
        if (identity == null
                || identity.cells().anyMatch(cell -> lacksAny(change.lackedBefore(), deltaCells[cell].cells()))
                || lacksAny(change.lackedAfter(), readCells)
                || match(after) == Match.UNKNOWN) {
            touch(before, transactionId, deltas);
            touch(after, transactionId, deltas);
            return;
        }
        Row entered = match(after) == Match.YES ? after : null;
        Key from = key(before);
        Key to = key(entered);
        if (from != null) {
            deltas.accept(from, replacement(transactionId, identity, before, from.equals(to) ? entered : null));
        }
        if (to != null && !to.equals(from)) {
            deltas.accept(to, delta(transactionId, null, entered));
        }
    }

    private Delta replacement(long transactionId, IdentityCells identity, Row before, @Nullable Row added) {
        try {
            Key removed = identity.of(cell -> deltaCells[cell].evaluate(before));
            return new Delta(
                    transactionId, null, null, false, new Delta.Replacement(identity, removed, project(added)));
        } catch (Undecided e) {
            return Delta.unknown(transactionId);
        }
    }

    private static boolean lacksAny(BitSet lacked, int[] cells) {
        for (int cell : cells) {
            if (lacked.get(cell)) {
                return true;
            }
        }
        return false;
    }

    private @Nullable Key key(@Nullable Row row) {
        Key stored = row == null ? null : key(row, keyCells, feed.forms(), scratch);
        if (row == null || stored == null || computedKey.length == 0) {
            return stored;
        }
        for (int i = 0; i < computedKey.length; i++) {
            Value part = computedKey[i].evaluate(row);
            if (part.isNull()) {
                return null;
            }
            feed.forms().get(keyCells.length + i).write(part, scratch);
        }
        return new Key(scratch.toArray());
    }

    private Delta delta(long transactionId, @Nullable Row removed, @Nullable Row added) {
        boolean certain = match(removed) != Match.UNKNOWN && match(added) != Match.UNKNOWN;
        boolean ifHeld = !certain
                && trustsHeldRows
                && removed != null
                && (added == null || removed.agrees(added, requireNonNull(where).cells()));
        try {
            return certain || ifHeld
                    ? new Delta(transactionId, project(removed), project(added), ifHeld)
                    : Delta.unknown(transactionId);
        } catch (Undecided e) {
            return Delta.unknown(transactionId);
        }
    }

    private Match match(@Nullable Row row) {
        RowFormula condition = where;
        if (row == null || condition == null) {
            return row == null ? Match.NO : Match.YES;
        }
        try {
            return condition.accepts(row) ? Match.YES : Match.NO;
        } catch (Undecided e) {
            return Match.UNKNOWN;
        }
    }

    private byte @Nullable [] project(@Nullable Row row) {
        return row == null ? null : RowFormula.project(deltaCells, row, scratch);
    }
}
