package dev.readshape.sql;

/**
 * What a {@linkplain MaskedSql placeholder} stands for.
 *
 * @param value a name as the catalog spells it, a string's content, a type or a keyword in lower case, and so on
 * @param sql as it was written
 */
record Atom(Kind kind, String value, String sql) {
    enum Kind {
        NAME,
        NUMBER,
        STRING,
        /** Its value is the parameter's index. */
        PARAMETER,
        /** A literal that only the database reads, such as a blob. */
        OTHER_LITERAL,
        TYPE,
        /** It stands between two operands, each joined to it by {@code ||}. */
        OPERATOR,
        /** A plus or a minus before an operand, to which it is joined by {@code ||}. */
        SIGN,
        /** An operator that ranks as {@code LIKE} does. It stands after one, and is joined to the pattern by {@code ||}. */
        MATCHER,
        /** A word between a function's arguments, as in {@code extract(year FROM t)}. It stands as one more argument. */
        SEPARATOR
    }

    boolean is(Kind other) {
        return kind == other;
    }
}
