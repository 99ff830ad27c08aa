package dev.readshape.sinks.delivery;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.readshape.model.Field;
import dev.readshape.model.Shape;
import dev.readshape.plan.value.JsonValues;
import java.io.IOException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The names of a document's own fields. All documents of a shape have the same, which tells them from other data. */
public record FieldNames(List<String> sorted) {
    /** Of whatever is not a JSON object. */
    public static final FieldNames NONE = new FieldNames(List.of());

    public static FieldNames of(Shape shape) {
        return of(shape.fields().stream().map(Field::name).toList());
    }

    public static FieldNames of(String json) {
        Set<String> names = new HashSet<>();
        try (JsonParser parser = JsonValues.UNLIMITED.createParser(json)) {
            if (parser.nextToken() == JsonToken.START_OBJECT) {
                for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                    names.add(name);
                    parser.nextToken();
                    parser.skipChildren();
                }
            }
            return of(names);
        } catch (IOException e) {
            return NONE;
        }
    }

    /** MongoDB adds {@code _id}, so it counts only where it is the one field. */
    public static FieldNames of(Collection<String> names) {
        return new FieldNames(names.stream()
                .filter(name -> names.size() == 1 || !name.equals("_id"))
                .sorted()
                .toList());
    }
}
