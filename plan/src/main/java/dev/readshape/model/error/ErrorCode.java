package dev.readshape.model.error;

import java.util.Locale;

/** The stable names of failures. Clients may switch on them. */
public enum ErrorCode {
    INVALID_MODEL,
    INVALID_ARGUMENT,
    UNAUTHORIZED,
    FORBIDDEN,
    NOT_FOUND,
    METHOD_NOT_ALLOWED,
    CONFLICT,
    TOO_LARGE,
    /** The database refused to compute an answer, as on a division by zero. */
    QUERY_FAILED,
    /** The shape no longer fits the database's schema. */
    SHAPE_BROKEN,
    /** The database lacks a setting, a right, or what {@code setup} adds. */
    SOURCE_NOT_READY,
    SOURCE_UNAVAILABLE,
    OVERLOADED,
    STORAGE_FAILED,
    INTERNAL;

    /** The name as it appears in JSON. */
    public String id() {
        return name().toLowerCase(Locale.ROOT);
    }
}
