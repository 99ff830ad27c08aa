package dev.readshape.writes.append;

import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Source;
import dev.readshape.plan.work.Waits;
import java.time.Duration;
import java.util.List;

/** Follows a table's unique keys, which a migration can change without making any insert fail. One thread. */
final class UniqueKeys {
    /** Reading the catalog costs far more than a write, and retries come in bursts. */
    private static final Duration MOST_AGE = Duration.ofSeconds(1);

    private final Source source;
    private String tableSql = "";
    private List<List<String>> keys = List.of();
    private long expiryNanos;

    UniqueKeys(Source source) {
        this.source = source;
    }

    /** The names of each key's columns. It may block. */
    List<List<String>> of(Table table) {
        if (!table.sql().equals(tableSql) || Waits.hasPassed(expiryNanos)) {
            Table present = source.catalog().tables().stream()
                    .filter(each -> each.name().equals(table.name()))
                    .findFirst()
                    .orElse(table);
            keys = present.uniqueKeys().stream()
                    .map(key -> key.stream().map(Column::name).toList())
                    .toList();
            tableSql = table.sql();
            expiryNanos = Waits.deadline(MOST_AGE);
        }
        return keys;
    }
}
