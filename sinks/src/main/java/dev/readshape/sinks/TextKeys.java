package dev.readshape.sinks;

import dev.readshape.engine.DocumentShape;
import dev.readshape.engine.KeyNames;
import dev.readshape.plan.value.Key;
import java.util.Optional;

/** Keys as {@link KeyNames} spells them, less the shape's name. */
public final class TextKeys {
    private TextKeys() {}

    public static String spell(Key key) {
        return KeyNames.of("", key).substring(1);
    }

    /** Empty where no document of the shape could have this key. */
    public static Optional<Key> parse(DocumentShape documents, String text) {
        return KeyNames.parts(":" + text, documents.shape().key().size()).flatMap(documents::key);
    }
}
