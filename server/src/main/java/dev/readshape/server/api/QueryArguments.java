package dev.readshape.server.api;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.readshape.model.Argument;
import dev.readshape.model.NamedQuery;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.server.JsonBodies;
import dev.readshape.server.http.Request;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What a request gives for a query's parameters, by name. */
final class QueryArguments {
    private static final String BODY_HINT = "send an object of parameters, such as {\"viewer\": 7, \"ids\": [1, 2]}";

    private QueryArguments() {}

    static Map<String, Argument> inUrl(Request request, NamedQuery query) {
        Map<String, Argument> arguments = new HashMap<>();
        request.parameters().forEach((name, values) -> {
            if (!ReadOptions.NAMES.contains(name)
                    || query.statement().parameters().contains(name)) {
                values.forEach(value -> add(arguments, name, new Argument.Spelled(value)));
            }
        });
        return arguments;
    }

    /** An empty body gives none. */
    static Map<String, Argument> inBody(Request request) {
        for (String name : request.parameters().keySet()) {
            if (!ReadOptions.NAMES.contains(name)) {
                throw new ReadshapeException(
                        ErrorCode.INVALID_ARGUMENT,
                        "the URL of a POST cannot have the parameter " + name,
                        "give it in the body, or use GET");
            }
        }
        return request.body().length == 0
                ? Map.of()
                : JsonBodies.readBody(request.body(), BODY_HINT, QueryArguments::members);
    }

    private static Map<String, Argument> members(JsonParser parser) throws IOException {
        if (parser.currentToken() != JsonToken.START_OBJECT) {
            throw new ReadshapeException(ErrorCode.INVALID_ARGUMENT, "the body is not an object", BODY_HINT);
        }
        Map<String, Argument> arguments = new HashMap<>();
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            parser.nextToken();
            add(arguments, name, argument(parser));
        }
        return arguments;
    }

    /** A number keeps its digits, and an object is JSON text. */
    private static Argument argument(JsonParser parser) throws IOException {
        return switch (parser.currentToken()) {
            case VALUE_NULL -> Argument.NULL;
            case VALUE_STRING -> new Argument.Quoted(parser.getText());
            case START_ARRAY -> {
                List<Argument> elements = new ArrayList<>();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    elements.add(argument(parser));
                }
                yield new Argument.Array(elements);
            }
            case START_OBJECT -> new Argument.Spelled(JsonBodies.text(parser));
            default -> new Argument.Spelled(parser.getText());
        };
    }

    private static void add(Map<String, Argument> arguments, String name, Argument argument) {
        if (arguments.put(name, argument) != null) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT,
                    "the parameter %s is given more than once".formatted(name),
                    "give it once; write an array as {1,2}, or in JSON as [1,2]");
        }
    }
}
