package dev.readshape.model.error;

/** A line of a model file, counted from 1. */
public record Location(String file, int line) {
    @Override
    public String toString() {
        return file + ":" + line;
    }
}
