package dev.readshape.engine.search;

import dev.readshape.engine.Engine;
import dev.readshape.engine.Feature;

/** The search indexes of a model's documents. */
public final class Searches implements Feature {
    public static Searches open(Engine engine) {
        return new Searches();
    }
}
