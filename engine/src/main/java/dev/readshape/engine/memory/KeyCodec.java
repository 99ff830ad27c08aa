package dev.readshape.engine.memory;

import dev.readshape.plan.value.Key;
import dev.readshape.prevalence.Input;
import dev.readshape.prevalence.Output;
import java.io.IOException;
import java.util.Collection;

/** Sets of keys in the journal and in checkpoints. */
final class KeyCodec {
    private KeyCodec() {}

    static void writeAll(Collection<Key> keys, Output out) {
        out.writeInt(keys.size());
        keys.forEach(key -> out.writeBytes(key.bytes()));
    }

    static void readAll(Input in, Collection<Key> into) throws IOException {
        for (int count = in.readInt(); count > 0; count--) {
            into.add(new Key(in.readBytes()));
        }
    }
}
