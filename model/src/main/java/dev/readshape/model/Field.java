package dev.readshape.model;

import dev.readshape.model.yaml.Text;
import dev.readshape.plan.Plan;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Names;
import dev.readshape.plan.sql.Expression;
import dev.readshape.plan.value.Aggregation;
import dev.readshape.plan.value.ColumnType;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One named part of a document or of a list's row. */
public sealed interface Field {
    String name();

    /** The type of a plain-valued field; empty for an object or an array. */
    Optional<ColumnType> plainType();

    /** The columns of its own row that it reads. */
    default List<Column> ownColumns() {
        if (this instanceof Stored stored) {
            return List.of(stored.column());
        }
        if (this instanceof Computed computed) {
            return computed.expression().ownColumns();
        }
        return (this instanceof Nested nested ? nested.relation() : ((Aggregate) this).relation()).keyColumns();
    }

    /** The field's {@code default}. */
    default @Nullable Fallback fallback() {
        return null;
    }

    /** What a field shows in place of NULL: a number, a truth value or text. */
    record Fallback(Text value) {
        private static final Pattern BARE = Pattern.compile("-?\\d+(\\.\\d+)?([eE][+-]?\\d+)?|true|false");

        /** Whether it is a number or a truth value, rather than text. */
        public boolean isBare() {
            return !value.quoted() && BARE.matcher(value.value()).matches();
        }

        /** The literal that stands in for a NULL of the given type. */
        public String sql(ColumnType type) {
            return type.rules().stringType().isPresent() && isBare() ? value.value() : Names.literal(value.value());
        }
    }

    /** A column of the row. */
    record Stored(String name, Column column) implements Field {
        @Override
        public Optional<ColumnType> plainType() {
            return Optional.of(column.type());
        }
    }

    /** A value worked out from the row's columns and its earlier fields. */
    record Computed(
            String name, Expression expression, @Nullable Fallback fallback) implements Field {
        @Override
        public Optional<ColumnType> plainType() {
            return Optional.of(expression.type());
        }
    }

    /**
     * Related rows: an array of them, or the first alone.
     *
     * @param order complete with its tie-breakers, as far as the table has any
     * @param limit {@link #UNLIMITED} where there is none
     * @param bare whether each row is shown as its only field, without an object around it
     */
    record Nested(
            String name,
            boolean many,
            Relation relation,
            List<SortKey> order,
            int limit,
            List<Field> fields,
            boolean bare,
            @Nullable Fallback fallback)
            implements Field {
        public static final int UNLIMITED = Plan.UNLIMITED;

        @Override
        public Optional<ColumnType> plainType() {
            return bare && !many
                    ? fields.get(0).plainType().map(type -> type.rules().ofSubquery(type))
                    : Optional.empty();
        }
    }

    /**
     * A total over related rows.
     *
     * @param argument null for a count of rows
     */
    record Aggregate(
            String name,
            Aggregation function,
            Relation relation,
            @Nullable Expression argument,
            ColumnType type,
            @Nullable Fallback fallback)
            implements Field {
        @Override
        public Optional<ColumnType> plainType() {
            return Optional.of(type);
        }
    }
}
