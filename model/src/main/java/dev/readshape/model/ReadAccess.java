package dev.readshape.model;

import dev.readshape.plan.value.ColumnType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the holder of a signed token may read of a shape: that in which each match holds. */
public record ReadAccess(List<Match> matches) {
    /**
     * A column or a parameter that must equal a claim.
     *
     * @param place its position in the key, the partition or the parameters; negative where only the row tells its value
     * @param field the field of a document that shows it, if any does
     */
    public record Match(
            String name,
            ColumnType type,
            String claim,
            int place,
            @Nullable String field) {}
}
