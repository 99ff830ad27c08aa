package dev.readshape.plan.value;

import java.util.Locale;

/** The aggregate functions. */
public enum Aggregation {
    COUNT,
    SUM,
    MIN,
    MAX,
    AVG;

    /** The name in a model, which is also the name in SQL. */
    public String id() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Whether the result depends on the order of the terms, which are then taken from the least to the greatest. */
    public boolean isOrdered(ColumnType argument) {
        return (this == SUM || this == AVG) && argument.rules().holds(argument, ValueKind.FLOAT);
    }

    /** Whether a minimum or a maximum takes a value, given how that compares with the best so far. */
    public boolean prefers(int sign) {
        return this == MIN ? sign < 0 : sign > 0;
    }

    /** The call in SQL. */
    public String sql(String argument, ColumnType type) {
        return id() + "(" + argument + (isOrdered(type) ? " ORDER BY " + argument : "") + ")";
    }
}
