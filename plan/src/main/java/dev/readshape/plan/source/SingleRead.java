package dev.readshape.plan.source;

import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Row;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One query that is run read-only and in one round trip, for a reader who waits.
 *
 * @param mostRows the rest are not worked out; 0 for no limit
 * @param earlier is first given a snapshot that sees no more than the query does, and says whether to go on; null to take none
 * @param rows takes each row, which is valid for good
 */
public record SingleRead(
        Sql sql,
        List<ColumnType> columns,
        int mostRows,
        @Nullable Predicate<Snapshot> earlier,
        Consumer<Row> rows) {}
