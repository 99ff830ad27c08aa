package dev.readshape.server;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.jr.ob.JSON;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.ClientJson;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;

/** JSON for everything but documents: reports going out, and request bodies coming in. */
public final class JsonBodies {
    private static final JSON JSON_MAPPER =
            JSON.std.with(JSON.Feature.WRITE_NULL_PROPERTIES, JSON.Feature.WRITE_RECORD_FIELDS_IN_DECLARATION_ORDER);

    private static final int MOST_TOKENS = 200_000;
    private static final JsonFactory BODIES = JsonFactory.builder()
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .streamReadConstraints(
                    StreamReadConstraints.builder().maxTokenCount(MOST_TOKENS).build())
            .build();

    /** Reads one value, starting with the parser on its first token. */
    @FunctionalInterface
    public interface BodyReader<T> {
        T read(JsonParser parser) throws IOException;
    }

    private JsonBodies() {}

    /** Writes records, maps, lists and plain values. */
    public static String write(Object value) {
        try {
            return JSON_MAPPER.asString(value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Reads back what {@link #write} made of a record. */
    public static <T> T read(Class<T> type, String json) throws IOException {
        return JSON_MAPPER.beanFrom(type, json);
    }

    /** The server's own JSON as maps, lists and plain values, with every digit. */
    public static Object parse(String json) {
        try {
            return JSON_MAPPER.with(JSON.Feature.USE_BIG_DECIMAL_FOR_FLOATS).anyFrom(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The value that the parser stands on as JSON text, in which each number keeps its spelling. */
    public static String text(JsonParser parser) throws IOException {
        StringWriter text = new StringWriter();
        try (JsonGenerator copy = BODIES.createGenerator(text)) {
            ClientJson.copyValue(parser, copy);
        }
        return text.toString();
    }

    /** The hint says what the body should look like. */
    public static <T> T readBody(byte[] body, String hint, BodyReader<T> reader) {
        try (JsonParser parser = ClientJson.parser(BODIES, body)) {
            if (parser.nextToken() == null) {
                throw new ReadshapeException(ErrorCode.INVALID_ARGUMENT, "the request has no body", hint);
            }
            T value = reader.read(parser);
            if (parser.nextToken() != null) {
                throw new ReadshapeException(
                        ErrorCode.INVALID_ARGUMENT, "the body holds more than one JSON value", hint);
            }
            return value;
        } catch (StreamConstraintsException e) {
            throw new ReadshapeException(
                    ErrorCode.TOO_LARGE,
                    "the body has more than %d values, or a name or a number that is too long".formatted(MOST_TOKENS),
                    hint,
                    e);
        } catch (IOException e) {
            String reason = e instanceof JsonProcessingException bad ? bad.getOriginalMessage() : e.getMessage();
            throw new ReadshapeException(ErrorCode.INVALID_ARGUMENT, "the body is not valid JSON: " + reason, hint, e);
        }
    }
}
