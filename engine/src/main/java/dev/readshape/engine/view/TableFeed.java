package dev.readshape.engine.view;

import dev.readshape.plan.Expr;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Watch;
import dev.readshape.plan.value.KeyForm;
import java.util.List;
import java.util.stream.Stream;

/**
 * One way in which a table's changes reach a view.
 *
 * @param key the columns that say which group a row belongs to
 * @param computedKey the parts of a group's key that follow those columns
 * @param reads every other column whose change matters
 */
public record TableFeed(
        Role role,
        Table table,
        List<Column> key,
        List<Expr.Fragment> computedKey,
        List<KeyForm> forms,
        List<Column> reads) {
    TableFeed(Role role, Table table, List<Column> key, List<KeyForm> forms, List<Column> reads) {
        this(role, table, key, List.of(), forms, reads);
    }

    /** What the table is to the view. */
    public enum Role {
        /** Its rows are the view's. */
        ROWS,
        /** Its rows are the view's, but their key leads to groups only by way of {@link TableView#links()}. */
        FAR_ROWS,
        /** Its rows decide which far rows belong to a group. */
        LINKS,
        /** Its rows' key is only the {@linkplain View#guardCells guard} of the groups. */
        GUARD,
        /** The view's rows are made of its rows, in the source. Their key says which group has changed. */
        BASE,
        /** The same, but any group may have changed. */
        UNKEYED_BASE
    }

    public Watch watch() {
        return Watch.of(
                        table,
                        Stream.concat(key.stream(), computedKey.stream().flatMap(part -> part.columns().stream()))
                                .toList(),
                        reads)
                .feedingKeyless(key.isEmpty() && computedKey.isEmpty());
    }
}
