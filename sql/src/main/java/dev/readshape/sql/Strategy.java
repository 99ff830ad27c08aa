package dev.readshape.sql;

import java.util.Locale;

/** How a query is answered, from the best way to the least. */
public enum Strategy {
    /** Worked out in memory from shared views. */
    MAINTAINED,
    /** The source's own answer, kept until a change can concern it. */
    CACHED,
    /** Sent to the source each time. */
    PASSED;

    /** The word for it in messages and in JSON. */
    public String id() {
        return name().toLowerCase(Locale.ROOT);
    }
}
