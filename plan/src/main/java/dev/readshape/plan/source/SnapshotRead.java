package dev.readshape.plan.source;

import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Row;
import java.util.List;
import java.util.function.Consumer;

/** A read-only transaction. One thread at a time. */
public interface SnapshotRead extends AutoCloseable {
    Snapshot snapshot();

    /** Streams the rows of a query whose columns are {@linkplain Dialect#selectable selectable} as these types. */
    default void query(Sql sql, List<ColumnType> columns, Consumer<Row> rows) {
        scan(sql, columns, CurrentRow.whole(columns.size(), rows));
    }

    /** As {@link #query}, but a value is decoded only if it is asked for. */
    void scan(Sql sql, List<ColumnType> columns, Consumer<CurrentRow> rows);

    /** Makes the query that is running fail, if the database has yet to send its first rows. Any thread. */
    default void cancel() {}

    @Override
    void close();
}
