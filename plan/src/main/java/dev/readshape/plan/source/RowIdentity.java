package dev.readshape.plan.source;

import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Table;
import java.util.List;

/** The columns by which a stream finds a changed row again, and by which a view finds its own copy of that row. */
public final class RowIdentity {
    private RowIdentity() {}

    /** The primary key, where an index finds exactly one row by it, or else the row id. Empty where there is neither. */
    public static List<Column> of(Table table) {
        List<Column> key = table.primaryKey();
        if (key.stream().noneMatch(Column::nullable)
                && table.isUnique(key)
                && table.indexes().contains(key)) {
            return key;
        }
        return table.rowId() == null ? List.of() : List.of(table.rowId());
    }
}
