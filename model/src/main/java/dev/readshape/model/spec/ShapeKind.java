package dev.readshape.model.spec;

import java.util.Locale;

/** The shapes that are made of a table's rows. */
public enum ShapeKind {
    /** One record by key. */
    DOCUMENT,
    /** A partition's rows, for filtering, grouping and sorting. */
    LIST;

    /** The word for it in messages and in JSON. */
    public String id() {
        return name().toLowerCase(Locale.ROOT);
    }
}
