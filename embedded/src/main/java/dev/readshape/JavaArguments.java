package dev.readshape;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.model.Argument;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns Java values into a query's arguments. */
final class JavaArguments {
    private JavaArguments() {}

    /** Java passes a lone null, or a lone array such as a {@code String[]}, in place of the varargs. It is one value. */
    static List<Argument> inOrder(@Nullable Object @Nullable [] values, Json json) {
        return values == null || values.getClass() != Object[].class
                ? List.of(of(values, json))
                : each(Arrays.stream(values), json);
    }

    static Argument of(@Nullable Object value, Json json) {
        if (value == null) {
            return Argument.NULL;
        }
        if (value instanceof Number || value instanceof Boolean) {
            return new Argument.Spelled(Spelling.of(value));
        }
        if (value instanceof Collection<?> elements) {
            return new Argument.Array(each(elements.stream(), json));
        }
        if (value.getClass().isArray() && !(value instanceof byte[])) {
            return new Argument.Array(
                    each(IntStream.range(0, Array.getLength(value)).mapToObj(i -> Array.get(value, i)), json));
        }
        if (value instanceof Map || value instanceof Record) {
            return new Argument.Spelled(new String(json.write(value), UTF_8));
        }
        return new Argument.Quoted(Spelling.of(value));
    }

    private static List<Argument> each(Stream<?> values, Json json) {
        return values.map(value -> of(value, json)).toList();
    }
}
