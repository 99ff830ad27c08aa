package dev.readshape.plan.source;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;

/** A query's value was passed over for its size. Unlike after other failures, the {@link SnapshotRead} may go on. */
public final class OversizedValueException extends ReadshapeException {
    public static final String HINT = "leave the column out, or show a part of it with an expression";

    public OversizedValueException() {
        super(ErrorCode.TOO_LARGE, "the answer's values are larger than 16 MiB", HINT);
    }
}
