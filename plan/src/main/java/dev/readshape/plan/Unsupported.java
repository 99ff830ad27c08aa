package dev.readshape.plan;

import dev.readshape.plan.value.Collation;
import dev.readshape.plan.value.ColumnType;

/** Names a construct that memory does not work out, so that its query goes down a strategy. It has no stack trace. */
public final class Unsupported extends RuntimeException {
    /** Takes words that fit after "it uses". */
    public Unsupported(String construct) {
        super(construct, null, false, false);
    }

    public static void unless(boolean supported, String construct) {
        if (!supported) {
            throw new Unsupported(construct);
        }
    }

    /** Words for a type that only the database can sort. */
    public static String unordered(ColumnType type) {
        return type.collation() == Collation.BINARY ? type.sql() : "text in a collation that only the database knows";
    }

    public String construct() {
        return String.valueOf(getMessage());
    }
}
