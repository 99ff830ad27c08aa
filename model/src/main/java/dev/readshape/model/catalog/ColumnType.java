package dev.readshape.model.catalog;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The type of a column or an expression. A domain is its base type.
 *
 * @param sql the name to cast to, without a length or precision
 * @param collationSql the {@code COLLATE} name; empty for the type's default
 * @param labels an enum's labels, in their sort order
 * @param element what an array holds
 */
public record ColumnType(
        String sql,
        ValueKind kind,
        Collation collation,
        String collationSql,
        List<String> labels,
        @Nullable ColumnType element,
        Trait trait) {
    /** What sets a type apart from others of its kind. */
    public enum Trait {
        NONE,
        /** It takes any value, but is meant for numbers. */
        MEANT_FOR_NUMBERS,
        /** Only the database can match it against a pattern, as where the capital of i is not I. */
        LOCAL_PATTERNS
    }

    public static ColumnType of(String sql, ValueKind kind) {
        return new ColumnType(sql, kind, Collation.BINARY, "", List.of(), null, Trait.NONE);
    }

    public ColumnType with(Trait other) {
        return new ColumnType(sql, kind, collation, collationSql, labels, element, other);
    }

    public ColumnType with(Collation other, String otherSql) {
        return new ColumnType(sql, kind, other, otherSql, labels, element, trait);
    }

    /** The {@code COLLATE} clause to put after a value, with its leading space; empty for the type's default. */
    public String collate() {
        return collationSql.isEmpty() ? "" : " COLLATE " + collationSql;
    }

    /** Whether two values can be found equal or unequal without asking the database. */
    public boolean hasPlainEquality() {
        return kind.isComparable() && collation != Collation.OPAQUE;
    }

    /** Whether two values can be put in order without asking the database. */
    public boolean hasPlainOrder() {
        return hasPlainEquality() && collation != Collation.LINGUISTIC;
    }
}
