package dev.readshape.planner.measure;

/** A pattern lacks what it takes to run it. The message says what to add. */
public final class CannotRunException extends RuntimeException {
    CannotRunException(String message) {
        super(message, null, false, false);
    }
}
