package dev.readshape.model;

import dev.readshape.model.spec.ShapeKind;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Lineage;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.sql.Expression;
import dev.readshape.sql.Strategy;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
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
        List<List<String>> search,
        @Nullable ReadAccess access)
        implements BoundShape {

    @Override
    public Strategy strategy() {
        Lineage lineage = table.lineage();
        return lineage == null || reason() == null
                ? Strategy.MAINTAINED
                : lineage.unfollowed() == null ? Strategy.CACHED : Strategy.PASSED;
    }

    @Override
    public @Nullable String reason() {
        Lineage lineage = table.lineage();
        return lineage == null
                ? null
                : lineage.unkeyed()
                        .map(base -> "the view %s, which does not find its rows of %s by the key"
                                .formatted(table, base.table()))
                        .orElse(lineage.unfollowed());
    }

    /** What settles the order of a list's rows that tie: the table's key, or without one, the columns shown. */
    public List<Field> tieBreakers() {
        List<Column> columns = table.identity().isEmpty()
                ? fields.stream()
                        .flatMap(field -> field.ownColumns().stream())
                        .filter(column -> column.type().kind().isComparable())
                        .distinct()
                        .toList()
                : table.identity();
        return columns.stream()
                .map(column -> fields.stream()
                        .filter(field -> field instanceof Field.Stored stored
                                && stored.column().equals(column))
                        .findFirst()
                        .orElse(new Field.Stored(column.name(), column)))
                .toList();
    }

    /** Its fields, and after them any hidden ones that a list is ordered by. */
    public List<Field> columns() {
        Set<Field> columns = new LinkedHashSet<>(fields);
        if (kind == ShapeKind.LIST) {
            order.forEach(term -> columns.add(term.field()));
            columns.addAll(tieBreakers());
        }
        return List.copyOf(columns);
    }

    /** Rows stay in memory until this long after the time in the column. */
    public record Keep(Duration window, Column column) {}

    /** One term of a list's order. The field need not be one that the list shows. */
    public record ListOrder(Field field, boolean descending, boolean nullsFirst) {}
}
