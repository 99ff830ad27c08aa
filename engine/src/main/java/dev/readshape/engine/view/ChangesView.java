package dev.readshape.engine.view;

import dev.readshape.plan.Expr;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Key;
import java.util.List;

/** Holds no rows. It only notes which keys' rows have changed in some columns, for the answers that depend on them. */
public final class ChangesView extends TableView {
    private final List<Column> columns;

    public ChangesView(Selection selection, List<Column> columns) {
        super(selection);
        this.columns = sorted(columns.stream(), Column::name);
    }

    @Override
    public String identity() {
        return "changes " + selection.identity() + columns;
    }

    @Override
    public String toString() {
        return "the changes to " + selection;
    }

    @Override
    public int width() {
        return 0;
    }

    @Override
    public byte[] apply(byte[] group, List<Delta> deltas) {
        return group;
    }

    @Override
    List<Expr> deltaCells() {
        return List.of();
    }

    @Override
    boolean isIncremental() {
        return false;
    }

    @Override
    List<Column> otherColumns() {
        return columns;
    }

    @Override
    List<ColumnType> cellTypes() {
        return List.of();
    }

    @Override
    Sql keyedQuery(List<Key> keys) {
        return selection.fromKeys(keys).within("SELECT k.n", " LIMIT 0");
    }

    @Override
    Sql rangeQuery(Sql range) {
        throw new IllegalStateException("it is never loaded");
    }
}
