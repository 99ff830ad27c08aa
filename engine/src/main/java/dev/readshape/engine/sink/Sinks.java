package dev.readshape.engine.sink;

import dev.readshape.engine.Engine;
import dev.readshape.engine.Feature;

/** A model's sinks. */
public final class Sinks implements Feature {
    public static Sinks open(Engine engine) {
        return new Sinks();
    }
}
