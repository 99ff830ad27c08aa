package dev.readshape.model.yaml;

import dev.readshape.model.error.Location;
import dev.readshape.model.error.ModelException;
import dev.readshape.model.error.Problems;
import java.util.List;

/** A node of a model file. The accessors throw {@link ModelException} where it has another form. */
public sealed interface Yaml permits Text, Mapping, Yaml.Sequence {
    Location at();

    /** A YAML list. */
    record Sequence(List<Yaml> values, Location at) implements Yaml {}

    default Text text(String what) {
        if (this instanceof Text text && (text.quoted() || !text.value().isEmpty())) {
            return text;
        }
        throw new ModelException(at(), what + " needs a single value", "write it as `" + what + ": value`");
    }

    default Mapping mapping(String what) {
        if (this instanceof Mapping mapping) {
            return mapping;
        }
        if (this instanceof Text text && text.value().isEmpty()) {
            return new Mapping(List.of(), at());
        }
        throw new ModelException(
                at(), what + " needs `name: value` pairs", "check the indentation, and the space after each colon");
    }

    /** The items of a list. Anything else counts as a list of one. */
    default List<Yaml> items() {
        return this instanceof Sequence sequence ? sequence.values() : List.of(this);
    }

    /** One value or a list of them, never none. */
    default List<Text> texts(String what) {
        if (items().isEmpty()) {
            throw new ModelException(at(), what + " is empty", "name at least one, or leave `" + what + "` out");
        }
        return Problems.mapAll(items(), item -> item.text(what));
    }
}
