package dev.readshape.engine.counter;

import dev.readshape.engine.source.Dialect;
import dev.readshape.model.Field;
import dev.readshape.model.Model;
import dev.readshape.model.Shape;
import dev.readshape.model.spec.ShapeKind;
import java.util.List;

/** The document shape through which a counter follows its table. */
public final class CounterShape {
    private CounterShape() {}

    public static Shape of(Model.Counter counter, String instance, Dialect dialect) {
        List<Field> fields = List.of(new Field.Stored("value", counter.column()));
        return new Shape(
                ShapeKind.DOCUMENT,
                counter.name(),
                counter.table(),
                counter.key(),
                null,
                List.of(),
                null,
                false,
                fields,
                List.of());
    }
}
