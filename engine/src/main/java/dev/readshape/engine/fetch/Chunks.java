package dev.readshape.engine.fetch;

import dev.readshape.engine.source.Dialect;
import dev.readshape.engine.source.Reading;
import dev.readshape.engine.source.Sql;
import dev.readshape.engine.value.Key;
import dev.readshape.engine.value.Value;
import dev.readshape.engine.view.TableView;
import dev.readshape.model.catalog.Column;
import dev.readshape.model.catalog.Table;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a view's table into ranges of an indexed column, so that each can be read in a short transaction of its own.
 * Without such a column, the table is one range.
 */
public final class Chunks {
    private static final int ROWS = 50_000;

    private final TableView view;
    private final Dialect dialect;
    private final @Nullable Column column;
    private final Sql window;
    private final Sql windowOnColumn;

    /** Covers the whole table. */
    public Chunks(TableView view, Dialect dialect) {
        this(view, dialect, null, Instant.EPOCH);
    }

    /** Covers the rows whose time is NULL, or not before the cutoff. */
    public Chunks(TableView view, Dialect dialect, @Nullable Column time, Instant cutoff) {
        Table table = view.scannedTable();
        Sql always = Sql.of("1 = 1");
        Sql recent = time == null ? always : dialect.notBefore("t." + time.sql(), time.type(), cutoff);
        boolean byTime = time != null && time.type().kind().isTime() && table.isIndexed(time);
        this.view = view;
        this.dialect = dialect;
        column = byTime
                ? time
                : view.scannedKey().stream()
                        .filter(table::isIndexed)
                        .findFirst()
                        .orElse(null);
        window = time == null ? always : orNull(recent, time);
        windowOnColumn = byTime ? recent : always;
    }

    /** Names the column, since an end means nothing for another one. */
    public String columnName() {
        return column == null ? "" : column.name();
    }

    /**
     * Reads the groups of the range that follows an end, or of the first range where that is NULL.
     *
     * @return the range's own end; NULL where it was the last
     */
    public Value read(Reading reading, Value after, BiConsumer<Key, byte[]> groups) {
        if (column == null) {
            view.scan(reading, window, groups);
            return Value.NULL;
        }
        Value end = findEnd(reading, column, after);
        Sql range = after.isNull() ? window : window.and(compare(column, ">", after));
        if (!end.isNull()) {
            Sql upTo = compare(column, "<=", end);
            range = range.and(after.isNull() && !view.scannedKey().contains(column) ? orNull(upTo, column) : upTo);
        }
        view.scan(reading, range, groups);
        return end;
    }

    private Value findEnd(Reading reading, Column by, Value after) {
        String name = "t." + by.sql();
        Sql from = after.isNull() ? Sql.of(name + " IS NOT NULL") : compare(by, ">", after);
        List<Value> end = new ArrayList<>();
        reading.query(
                from.and(windowOnColumn)
                        .within(
                                "SELECT %s AS boundary FROM %s t WHERE "
                                        .formatted(
                                                dialect.selectable(name, by.type()),
                                                view.scannedTable().sql()),
                                " ORDER BY %s LIMIT 1 OFFSET %d".formatted(name, ROWS)),
                List.of(by.type()),
                row -> end.add(row.get(0)));
        return end.isEmpty() ? Value.NULL : end.get(0);
    }

    private Sql compare(Column by, String operator, Value value) {
        return Sql.of("t.%s %s %s".formatted(by.sql(), operator, dialect.parameter(by.type())), value);
    }

    private static Sql orNull(Sql condition, Column nullable) {
        return nullable.nullable() ? condition.within("(", " OR t." + nullable.sql() + " IS NULL)") : condition;
    }
}
