package dev.readshape.engine.append;

import dev.readshape.engine.Engine;
import dev.readshape.engine.Feature;

/** A model's appends. */
public final class Appends implements Feature {
    public static Appends open(Engine engine) {
        return new Appends();
    }
}
