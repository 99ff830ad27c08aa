package dev.readshape.plan.source;

import dev.readshape.plan.value.Row;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Something that happened to a watched table, which is given by its index among the stream's watches. */
public sealed interface Change {
    int table();

    /** An insert, an update or a delete. A generated column is NULL in both rows. */
    record Rows(int table, @Nullable Row before, @Nullable Row after) implements Change {}

    /**
     * An update or a delete whose old row is known only by its primary key, which includes the watch's key columns.
     *
     * @param lackedBefore the cells of {@code before} that were not sent, and so are NULL
     * @param lackedAfter the same for {@code after}: large values that the update left alone
     */
    record ByKey(
            int table,
            Row before,
            BitSet lackedBefore,
            @Nullable Row after,
            BitSet lackedAfter) implements Change {}

    /** Rows with these values in the watch's key columns may have come, changed or gone. */
    record Touched(int table, Row keys) implements Change {}

    /**
     * A row that has come, changed or gone, as it is at the end of the transaction.
     *
     * @param logged a key that it has had, and its {@link RowIdentity}; the other cells mean nothing
     * @param current null where no row has that identity
     */
    record Reread(int table, Row logged, @Nullable Row current) implements Change {}

    /** Any row may have changed, as after {@code TRUNCATE}. */
    record Unknown(int table) implements Change {}

    /** The transaction has changed the catalog, perhaps in a way that matters. Only some streams say so. */
    record Migration() implements Change {
        /** It has none. */
        @Override
        public int table() {
            return -1;
        }
    }
}
