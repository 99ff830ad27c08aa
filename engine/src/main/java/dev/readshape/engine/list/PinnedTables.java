package dev.readshape.engine.list;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import java.util.HashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The versions of tables that unfinished answers keep from being collected. Readers of one version share it, but slow
 * readers of a list that keeps changing would each hold a copy.
 */
final class PinnedTables {
    private final long mostBytes;
    private final Map<ListTable, Integer> readers = new HashMap<>();

    PinnedTables(long mostBytes) {
        this.mostBytes = mostBytes;
    }

    /** The largest does not count, so that no one table shuts out the others. */
    synchronized void add(ListTable table) {
        if (!readers.containsKey(table)) {
            LongSummaryStatistics bytes = Stream.concat(readers.keySet().stream(), Stream.of(table))
                    .mapToLong(ListTable::bytes)
                    .summaryStatistics();
            if (bytes.getSum() - bytes.getMax() > mostBytes) {
                throw new ReadshapeException(
                        ErrorCode.OVERLOADED, "too many large answers are waiting to be read", "try again shortly");
            }
        }
        readers.merge(table, 1, Integer::sum);
    }

    synchronized void remove(ListTable table) {
        readers.computeIfPresent(table, (same, count) -> count == 1 ? null : count - 1);
    }
}
