package dev.readshape.sqlite;

import dev.readshape.plan.TextFunctions;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.value.ValueKind;

/** Which values SQLite converts as it stores them in a column, or compares them with one. */
enum Affinity {
    /** That of most expressions. It converts nothing, and gives way to any other. */
    NONE,
    /** It converts nothing, and keeps a text column from doing so. */
    BLOB,
    TEXT,
    /** Integer affinity differs from it only in a cast. */
    NUMERIC,
    REAL;

    /** The affinity of a declared type. */
    static Affinity of(String declaration) {
        String name = TextFunctions.withCase(declaration, true);
        if (name.contains("INT")) {
            return NUMERIC;
        }
        if (name.contains("CHAR") || name.contains("CLOB") || name.contains("TEXT")) {
            return TEXT;
        }
        if (name.contains("BLOB") || name.isEmpty()) {
            return BLOB;
        }
        return name.contains("REAL") || name.contains("FLOA") || name.contains("DOUB") ? REAL : NUMERIC;
    }

    /** What is applied to both sides of a comparison: {@link #NUMERIC}, {@link #TEXT} or {@link #NONE}. */
    Affinity against(Affinity other) {
        if (isNumeric() || other.isNumeric()) {
            return NUMERIC;
        }
        return (this == TEXT && other == NONE) || (this == NONE && other == TEXT) ? TEXT : NONE;
    }

    /** The value as a column would store it. */
    Value apply(Value value) {
        return switch (this) {
            case NONE, BLOB -> value;
            case TEXT -> SqliteValues.isNumber(value) ? Value.of(SqliteValues.text(value)) : value;
            case NUMERIC -> value.isInteger() ? value : SqliteValues.whole(SqliteValues.spelled(value));
            case REAL -> {
                Value number = SqliteValues.spelled(value);
                yield number.isInteger() ? Value.of(number.asDouble()) : number;
            }
        };
    }

    /** The kind of a type whose values have been through it. */
    ValueKind kind() {
        return isNumeric() ? ValueKind.ANY_NUMERIC : this == TEXT ? ValueKind.ANY_TEXT : ValueKind.ANY;
    }

    private boolean isNumeric() {
        return this == NUMERIC || this == REAL;
    }
}
