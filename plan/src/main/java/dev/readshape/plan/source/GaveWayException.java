package dev.readshape.plan.source;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;

/** A read was ended because another session was waiting for its locks. A new one will wait for that session to finish. */
public final class GaveWayException extends ReadshapeException {
    public GaveWayException() {
        super(
                ErrorCode.SOURCE_UNAVAILABLE,
                "the query was cancelled, since it held up a migration in the source",
                "try again");
    }
}
