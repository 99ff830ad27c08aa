package dev.readshape.model.spec;

import java.util.Locale;

/** The shapes that are made of tables' rows. */
public enum ShapeKind {
    /** One record by key. */
    DOCUMENT,
    /** A partition's rows, for filtering, grouping and sorting. */
    LIST,
    /** The rows of a {@code SELECT}. */
    QUERY;

    /** The word for it in messages and in JSON. */
    public String id() {
        return name().toLowerCase(Locale.ROOT);
    }
}
