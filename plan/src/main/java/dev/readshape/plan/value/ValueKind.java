package dev.readshape.plan.value;

/** How much Readshape knows about a type's values. */
public enum ValueKind {
    BOOLEAN,
    SMALLINT,
    INTEGER,
    BIGINT,
    DECIMAL,
    FLOAT,
    TEXT,
    /** Text whose trailing spaces are shown but not compared. */
    PADDED_TEXT,
    ENUM,
    DATE,
    TIMESTAMP,
    TIMESTAMP_TZ,
    UUID,
    BYTES,
    JSON,
    ARRAY,
    /** Shown as the text that the database prints; only the database can compare it. */
    PRINTED,
    /** Only the database can even turn it into JSON. */
    OPAQUE,
    /** Any value, with text that looks like a number stored as one. */
    ANY_NUMERIC,
    /** Any value, with numbers stored as text. */
    ANY_TEXT,
    /** Any value, stored as given. */
    ANY;

    public boolean isInteger() {
        return this == SMALLINT || this == INTEGER || this == BIGINT;
    }

    /** Whether sums and products lose nothing. */
    public boolean isExactNumber() {
        return isInteger() || this == DECIMAL;
    }

    public boolean isTime() {
        return this == DATE || this == TIMESTAMP || this == TIMESTAMP_TZ;
    }

    /** Whether a value's JSON gives the value back. An array's lacks its bounds, and an {@code hstore}'s cannot be read. */
    public boolean survivesJson() {
        return this != ARRAY && this != OPAQUE;
    }

    /** Whether equality and order follow from the value alone, given a known collation. */
    public boolean isComparable() {
        return this != JSON && this != ARRAY && this != PRINTED && this != OPAQUE;
    }
}
