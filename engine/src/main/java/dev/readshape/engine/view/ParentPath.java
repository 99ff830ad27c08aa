package dev.readshape.engine.view;

import dev.readshape.plan.Plan;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.source.SnapshotRead;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.KeyForm;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The way from a view's keys up to the keys of the groups whose rows show them. */
public final class ParentPath {
    private final TableView parent;
    /** The parent's rows by the values that join them to the child. Null where those are the parent's key. */
    private final @Nullable RowsView reverse;

    private ParentPath(TableView parent, @Nullable RowsView reverse) {
        this.parent = parent;
        this.reverse = reverse;
    }

    /** The columns are the parent's that the child is looked up by. Empty where a change to the child could show in any of the parent's groups. */
    public static Optional<ParentPath> of(TableView child, TableView parent, List<Column> joined) {
        if (joined.isEmpty() || child.guardCells() == 0 || parent.guardCells() == 0) {
            return Optional.empty();
        }
        Selection above = parent.selection;
        if (above.ownsItsRows() && joined.equals(above.matchedColumns()) && child.selection.forms.equals(above.forms)) {
            return Optional.of(new ParentPath(parent, null));
        }
        RowsView reverse = RowsView.reverse(
                Plan.Lookup.joining(above.table(), joined, child.scannedKey()), above.matchedColumns(), child.dialect);
        return reverse.selection.forms.equals(child.selection.forms)
                ? Optional.of(new ParentPath(parent, reverse))
                : Optional.empty();
    }

    /** Whether a group has the same key as the one above it. */
    public boolean keepsKey() {
        return reverse == null;
    }

    /** Adds the keys above these, which for a parent with links are those of its far rows. Returns false where they are too many to list. */
    public boolean climb(Supplier<SnapshotRead> snapshot, List<Key> keys, int mostRows, Set<Key> above) {
        if (reverse == null) {
            above.addAll(keys);
            return true;
        }
        List<KeyForm> forms = parent.needsLinks() ? parent.selection.farForms : parent.selection.forms;
        return reverse.collectKeys(snapshot.get(), keys, parent.selection.matchedColumns(), forms, mostRows, above);
    }
}
