package dev.readshape.model.spec;

import dev.readshape.model.yaml.Text;
import dev.readshape.plan.value.Aggregation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A field, as written. Each {@code fallback} is the field's {@code default}. */
public sealed interface FieldSpec {
    Text name();

    /** A column, perhaps under another name. */
    record Stored(Text name, Text column) implements FieldSpec {}

    /** An {@code sql} field. */
    record Computed(Text name, Text sql, @Nullable Text fallback) implements FieldSpec {}

    /**
     * A {@code one} or a {@code many}.
     *
     * @param limit {@link Integer#MAX_VALUE} where there is none
     * @param bare whether the only field is a {@code value}, shown without an object around it
     */
    record Nested(
            Text name,
            boolean many,
            RelationSpec relation,
            List<SortSpec> order,
            int limit,
            List<FieldSpec> fields,
            boolean bare,
            @Nullable Text fallback)
            implements FieldSpec {}

    /** An aggregate of a column, of an expression, or, for a plain count, of neither. */
    record Aggregate(
            Text name,
            Aggregation function,
            RelationSpec relation,
            @Nullable Text column,
            @Nullable Text of,
            @Nullable Text fallback)
            implements FieldSpec {}

    /** Which rows of another table belong to the enclosing one. */
    record RelationSpec(
            Text table,
            List<JoinSpec> join,
            @Nullable Text through,
            @Nullable Text where) {}

    /** One pair of a {@code join}. */
    record JoinSpec(Text theirs, Text ours) {}
}
