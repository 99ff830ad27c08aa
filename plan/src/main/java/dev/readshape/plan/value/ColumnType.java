package dev.readshape.plan.value;

import java.util.List;
import java.util.Optional;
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
        TypeRules rules) {
    public static final ColumnType BOOLEAN = of("boolean", ValueKind.BOOLEAN);
    public static final ColumnType INTEGER = of("integer", ValueKind.INTEGER);
    public static final ColumnType BIGINT = of("bigint", ValueKind.BIGINT);
    public static final ColumnType NUMERIC = of("numeric", ValueKind.DECIMAL);
    public static final ColumnType TEXT = of("text", ValueKind.TEXT);

    /** An object or an array that a read builds. */
    public static final ColumnType NESTED = of("json", ValueKind.JSON);

    public static ColumnType of(String sql, ValueKind kind) {
        return new ColumnType(sql, kind, Collation.BINARY, "", List.of(), null, TypeRules.STANDARD);
    }

    public ColumnType with(TypeRules other) {
        return new ColumnType(sql, kind, collation, collationSql, labels, element, other);
    }

    public ColumnType with(Collation other, String otherSql) {
        return new ColumnType(sql, kind, other, otherSql, labels, element, rules);
    }

    /** The value that a user means by this text, or empty where the type has none. */
    public Optional<Value> parse(String text) {
        return rules.parse(this, text);
    }

    /** Whether a value of a like type is also one of this, which a large number is not for a small integer type. */
    public boolean canHold(Value value) {
        return !kind.isInteger() || Literals.fits(value, kind);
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
