package dev.readshape.engine.counter;

import dev.readshape.engine.Engine;
import dev.readshape.engine.Feature;

/** A model's counters. */
public final class Counters implements Feature {
    public static Counters open(Engine engine) {
        return new Counters();
    }
}
