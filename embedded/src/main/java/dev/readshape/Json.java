package dev.readshape;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Turns JSON into the caller's types, and back. Bytes and strings are the JSON itself. */
final class Json {
    private final @Nullable ObjectMapper chosen;

    Json(@Nullable ObjectMapper chosen) {
        this.chosen = chosen;
    }

    <T> Function<byte[], T> reader(Class<T> type) {
        if (type == byte[].class) {
            return type::cast;
        }
        if (type == String.class) {
            return json -> type.cast(new String(json, UTF_8));
        }
        ObjectReader reader = mapper().readerFor(type);
        return json -> {
            try {
                return reader.readValue(json);
            } catch (IOException e) {
                throw misfit("the JSON does not fit " + type.getName(), e);
            }
        };
    }

    /** Reads an array of objects. */
    <T> List<T> rows(byte[] array, Function<byte[], T> reader) {
        return elements(array, reader).stream().flatMap(Optional::stream).toList();
    }

    /** Reads each element of an array, which is empty where it is {@code null}. */
    <T> List<Optional<T>> elements(byte[] array, Function<byte[], T> reader) {
        List<Optional<T>> elements = new ArrayList<>();
        try (JsonParser parser = mapper().createParser(array)) {
            parser.nextToken();
            for (JsonToken token = parser.nextToken(); token != JsonToken.END_ARRAY; token = parser.nextToken()) {
                int start = (int) parser.currentTokenLocation().getByteOffset();
                parser.skipChildren().finishToken();
                // The parser has already looked past the end of a number.
                int end = token.isNumeric()
                        ? start + parser.getTextLength()
                        : (int) parser.currentLocation().getByteOffset();
                elements.add(
                        token == JsonToken.VALUE_NULL
                                ? Optional.empty()
                                : Optional.of(reader.apply(Arrays.copyOfRange(array, start, end))));
            }
        } catch (IOException e) {
            throw misfit("the answer cannot be read", e);
        }
        return elements;
    }

    byte[] write(Object value) {
        if (value instanceof byte[] json) {
            return json;
        }
        try {
            return value instanceof String json ? json.getBytes(UTF_8) : mapper().writeValueAsBytes(value);
        } catch (IOException e) {
            throw misfit("the value cannot be written as JSON", e);
        }
    }

    private ObjectMapper mapper() {
        return chosen == null ? UsualMapper.INSTANCE : chosen;
    }

    private static ReadshapeException misfit(String what, IOException cause) {
        String reason =
                cause instanceof JsonProcessingException known ? known.getOriginalMessage() : cause.getMessage();
        return new ReadshapeException(
                ErrorCode.INVALID_ARGUMENT,
                what + ": " + reason,
                "give each component a field's name, and a type that holds all of its values",
                cause);
    }
}
