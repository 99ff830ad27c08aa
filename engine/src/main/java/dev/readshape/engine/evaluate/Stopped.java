package dev.readshape.engine.evaluate;

/** Ends an evaluation that cannot give an answer as it is being run. It is control flow, so it has no stack trace. */
final class Stopped extends RuntimeException {
    enum Reason {
        TOO_MANY_ROWS,
        /** A row past the head of an ordered group could be among the first. */
        HEAD_TOO_SHORT
    }

    final Reason reason;

    Stopped(Reason reason) {
        super(null, null, false, false);
        this.reason = reason;
    }
}
