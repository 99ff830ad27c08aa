package dev.readshape.model.spec;

/** The shapes that are made of a table's rows. */
public enum ShapeKind {
    /** One record by key. */
    DOCUMENT,
    /** A partition's rows, for filtering, grouping and sorting. */
    LIST
}
