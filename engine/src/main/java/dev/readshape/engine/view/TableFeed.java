package dev.readshape.engine.view;

import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Watch;
import dev.readshape.plan.value.KeyForm;
import java.util.List;

/**
 * One way in which a table's changes reach a view.
 *
 * @param key the columns that say which group a row belongs to
 * @param reads every other column whose change matters
 */
public record TableFeed(Role role, Table table, List<Column> key, List<KeyForm> forms, List<Column> reads) {
    /** What the table is to the view. */
    public enum Role {
        /** Its rows are the view's. */
        ROWS,
        /** Its rows are the view's, but their key leads to groups only by way of {@link TableView#links()}. */
        FAR_ROWS,
        /** Its rows decide which far rows belong to a group. */
        LINKS,
        /** Its rows' key is only the {@linkplain View#guardCells guard} of the groups. */
        GUARD
    }

    public Watch watch() {
        return Watch.of(table, key, reads);
    }
}
