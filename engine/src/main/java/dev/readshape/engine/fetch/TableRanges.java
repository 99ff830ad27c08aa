package dev.readshape.engine.fetch;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.layout.ViewSet;
import dev.readshape.engine.view.TableView;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Dialect;
import dev.readshape.plan.source.SnapshotRead;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.sql.Expression;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Value;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a view's table into ranges of an indexed column, so that each can be read in a short transaction of its own.
 * Without such a column, the table is one range.
 */
public final class TableRanges {
    private static final int ROWS = 50_000;
    private static final Sql ALWAYS = Sql.of("1 = 1");

    private final TableView view;
    private final Dialect dialect;
    private final @Nullable Column column;
    private final Sql rows;
    private final Sql rowsByColumn;

    /** Where a condition on a time picks the rows, the ranges are of that time if it has an index. */
    private TableRanges(TableView view, @Nullable Column time, Sql timely, boolean withNulls) {
        Table table = view.scannedTable();
        boolean byTime = time != null && time.type().kind().isTime() && table.isIndexed(time);
        this.view = view;
        dialect = view.dialect();
        column = byTime
                ? time
                : view.scannedKey().stream()
                        .filter(table::isIndexed)
                        .findFirst()
                        .orElse(null);
        rows = time != null && withNulls ? timely.orNull("t", time) : timely;
        rowsByColumn = byTime ? timely : ALWAYS;
    }

    /** Covers the whole table. */
    public static TableRanges all(TableView view) {
        return new TableRanges(view, null, ALWAYS, true);
    }

    /** Covers what a load of the view should read. A list's root leaves out expired rows by itself. */
    public static TableRanges kept(ViewSet shape, TableView view) {
        return shape instanceof Layout layout
                        && layout.retention() != null
                        && view.equals(layout.root())
                        && !layout.isList()
                ? new TableRanges(
                        view,
                        timeOf(layout),
                        notBefore(layout, layout.retention().cutoff()),
                        true)
                : all(view);
    }

    /** Covers the documents that {@code keep} let go of between two cutoffs. */
    public static TableRanges expired(Layout layout, Instant from, Instant to) {
        return new TableRanges(
                layout.root(),
                timeOf(layout),
                notBefore(layout, from).and(notBefore(layout, to).within("NOT (", ")")),
                false);
    }

    /** Names the column, since an end means nothing for another one. */
    public String columnName() {
        return column == null ? "" : column.name();
    }

    /** Reads the groups after one end, up to the next. NULL stands for the table's start, and for its end. */
    public void readGroups(SnapshotRead snapshot, Value after, Value end, BiConsumer<Key, byte[]> groups) {
        view.scan(snapshot, range(after, end), groups);
    }

    /** The keys of the rows in the same range that meet a condition. No other value is read, so none can fail it. */
    public Set<Key> readKeys(SnapshotRead snapshot, Value after, Value end, @Nullable Expression where) {
        List<String> key = view.scannedKeySql();
        List<ColumnType> types = view.scannedKeyTypes();
        String selected = IntStream.range(0, key.size())
                .mapToObj(i -> dialect.selectable(key.get(i), types.get(i)) + ", ")
                .collect(joining());
        String conditions = key.stream()
                .map(part -> " AND " + part + " IS NOT NULL")
                .collect(joining("", "", where == null ? "" : " AND " + dialect.escape(where.sql("t", ""))));
        Set<Key> keys = new LinkedHashSet<>();
        snapshot.query(
                range(after, end)
                        .within(
                                "SELECT %s1 FROM %s t WHERE "
                                        .formatted(selected, view.scannedTable().sql()),
                                conditions),
                types,
                row -> keys.add(view.keyOf(row)));
        return keys;
    }

    /** The end of the range that follows another's end. */
    public Value findEnd(SnapshotRead snapshot, Value after) {
        Column by = column;
        if (by == null) {
            return Value.NULL;
        }
        String name = "t." + by.sql();
        Sql from = after.isNull() ? Sql.of(name + " IS NOT NULL") : compare(by, ">", after);
        List<Value> end = new ArrayList<>();
        snapshot.query(
                from.and(rowsByColumn)
                        .within(
                                "SELECT %s AS boundary FROM %s t WHERE "
                                        .formatted(
                                                dialect.selectable(name, by.type()),
                                                view.scannedTable().sql()),
                                " ORDER BY %s LIMIT 1 OFFSET %s".formatted(name, ROWS)),
                List.of(by.type()),
                row -> end.add(row.get(0)));
        return end.isEmpty() ? Value.NULL : end.get(0);
    }

    private Sql range(Value after, Value end) {
        Sql range = column == null || after.isNull() ? rows : rows.and(compare(column, ">", after));
        if (column == null || end.isNull()) {
            return range;
        }
        Sql upTo = compare(column, "<=", end);
        return range.and(after.isNull() && !view.scannedKey().contains(column) ? upTo.orNull("t", column) : upTo);
    }

    private Sql compare(Column by, String operator, Value value) {
        return Sql.of("t.%s %s %s".formatted(by.sql(), operator, dialect.parameter(by.type())), value);
    }

    private static Column timeOf(Layout layout) {
        return requireNonNull(layout.root().window()).time();
    }

    private static Sql notBefore(Layout layout, Instant cutoff) {
        return requireNonNull(layout.root().window())
                .notBefore(cutoff, layout.root().dialect());
    }
}
