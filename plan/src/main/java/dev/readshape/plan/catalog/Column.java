package dev.readshape.plan.catalog;

import dev.readshape.plan.value.ColumnType;

/**
 * A column of a table.
 *
 * @param generated whether the database computes it from other columns
 */
public record Column(String name, ColumnType type, boolean nullable, boolean generated) {
    /** The name as SQL needs it. */
    public String sql() {
        return Names.quote(name);
    }

    @Override
    public String toString() {
        return name;
    }
}
