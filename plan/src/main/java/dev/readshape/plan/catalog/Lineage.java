package dev.readshape.plan.catalog;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the rows of a relation come from, where its own changes are in no stream.
 *
 * @param bases none where its changes cannot be followed at all
 * @param unfollowed why they cannot, in words that fit after "it uses"; null where they can
 * @param definition text that changes with whatever its rows depend on beyond the bases
 */
public record Lineage(List<Base> bases, @Nullable String unfollowed, String definition) {
    /**
     * One use of a table.
     *
     * @param key the columns that tell which key of the relation a row can concern; null where it can concern any
     */
    public record Base(Table table, @Nullable List<Column> key, List<Column> reads) {}

    /** A base whose changes can concern any key. */
    public Optional<Base> unkeyed() {
        return bases.stream().filter(base -> base.key() == null).findFirst();
    }
}
