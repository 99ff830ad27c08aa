package dev.readshape.plan.source;

/** The source cannot supply the changes that follow a position, so nothing derived from it can be kept. */
public final class GapException extends RuntimeException {
    public GapException(String reason) {
        super(reason);
    }
}
