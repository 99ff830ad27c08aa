package dev.readshape.engine.source;

import dev.readshape.engine.value.Value;
import java.util.List;
import java.util.stream.Stream;

/** A statement or a piece of one, with a value for each {@code ?}. */
public record Sql(String text, List<Value> parameters) {
    public static Sql of(String text, Value... parameters) {
        return new Sql(text, List.of(parameters));
    }

    /** This piece with text on either side. */
    public Sql within(String before, String after) {
        return new Sql(before + text + after, parameters);
    }

    /** The conjunction of two conditions. */
    public Sql and(Sql other) {
        return new Sql(
                text + " AND " + other.text,
                Stream.concat(parameters.stream(), other.parameters.stream()).toList());
    }
}
