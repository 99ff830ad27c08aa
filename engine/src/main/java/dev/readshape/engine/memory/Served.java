package dev.readshape.engine.memory;

import dev.readshape.engine.layout.Layout;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;

/** Looks at what readers are given, without counting as a read: eviction hears nothing of it, and no rendering is kept. */
public final class Served {
    private Served() {}

    /** Appends the key's kept rendering if a reader would get that, and else renders it. Needs the writers' lock. */
    public static Layout.Outcome write(HeldShape shape, Key key, Buffer out) {
        return MemoryReader.read(
                shape,
                out,
                (cursor, counted) -> shape.renderings.copy(shape, shape.renderings.hash(key), key, new Buffer(), out)
                        ? Layout.Outcome.FOUND
                        : shape.layout().write(cursor, shape.groups(), key, null, out));
    }
}
