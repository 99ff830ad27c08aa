package dev.readshape.model.error;

/** One thing wrong with a model, and how to put it right. */
public record Problem(Location at, String message, String hint) {
    @Override
    public String toString() {
        return "%s: %s\n  %s".formatted(at, message, hint);
    }
}
