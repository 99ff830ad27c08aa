package dev.readshape.model.spec;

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
}
