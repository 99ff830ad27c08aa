package dev.readshape.model;

import dev.readshape.sql.Strategy;
import org.jspecify.annotations.Nullable;

/** A document, a list or a query, bound to one state of the catalog. */
public sealed interface BoundShape permits Shape, NamedQuery {
    String name();

    /** Null where no holder of a signed token may read it. */
    @Nullable
    ReadAccess access();

    Strategy strategy();

    /** The construct that rules out a better strategy, in words that fit after "it uses"; null for the best. */
    @Nullable
    String reason();
}
