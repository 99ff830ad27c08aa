package dev.readshape.model;

import dev.readshape.model.catalog.Column;
import dev.readshape.model.catalog.Table;
import dev.readshape.model.spec.ShapeKind;
import dev.readshape.model.sql.Expression;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A document or a list, bound to real tables.
 *
 * @param key a document's unique key, or a list's partition, which may be empty
 * @param order a list's order, over its plain-valued fields and its table's columns
 * @param search the paths of the fields that search covers
 */
public record Shape(
        ShapeKind kind,
        String name,
        Table table,
        List<Column> key,
        @Nullable Expression where,
        List<ListOrder> order,
        @Nullable Keep keep,
        boolean onDemand,
        List<Field> fields,
        List<List<String>> search) {

    /** Rows stay in memory until this long after the time in the column. */
    public record Keep(Duration window, Column column) {}

    /** One term of a list's order. The field need not be one that the list shows. */
    public record ListOrder(Field field, boolean descending, boolean nullsFirst) {}
}
