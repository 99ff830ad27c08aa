package dev.readshape.model;

import static java.util.stream.Collectors.joining;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.error.Suggestions;
import dev.readshape.plan.sql.Statement;
import dev.readshape.plan.value.ArrayLiterals;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.CellJson;
import dev.readshape.plan.value.ClientValues;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Value;
import dev.readshape.sql.CompiledQuery;
import dev.readshape.sql.Strategy;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A query in SQL, bound to one state of the catalog.
 *
 * @param parameters in order of first appearance
 * @param one whether the answer is its first row, rather than an array
 */
public record NamedQuery(
        String name,
        Statement statement,
        List<Parameter> parameters,
        boolean one,
        boolean onDemand,
        @Nullable ReadAccess access,
        CompiledQuery compiled)
        implements BoundShape {
    /** {@code fallback} is its default; null where a call must give it. */
    public record Parameter(
            String name, ColumnType type, @Nullable Value fallback) {
        /** Throws an {@link ErrorCode#INVALID_ARGUMENT} that names the parameter. */
        public Value valueOf(Argument argument) {
            if (argument instanceof Argument.Null) {
                return Value.NULL;
            }
            String text = argument instanceof Argument.Array array && type.element() != null
                    ? ArrayLiterals.spell(array.elements().stream()
                            .<@Nullable String>map(element -> element instanceof Argument.Null ? null : text(element))
                            .toList())
                    : text(argument);
            try {
                return type.rules()
                        .argument(type, text, !(argument instanceof Argument.Spelled))
                        .orElseThrow(() -> refusal(text));
            } catch (ReadshapeException e) {
                throw e.code() == ErrorCode.TOO_LARGE
                        ? new ReadshapeException(
                                e.code(), "the parameter %s is too large: %s".formatted(name, e.getMessage()), e.hint())
                        : e;
            }
        }

        /** The error for text that is no value of its type. */
        public ReadshapeException refusal(String text) {
            return new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT,
                    "the parameter %s is of type %s, and cannot be %s"
                            .formatted(
                                    name,
                                    type.sql(),
                                    CellJson.quote(text.substring(0, Math.min(text.length(), MOST_ECHOED_CHARS)))),
                    type.element() != null
                            ? "write an array as {1,2}, or in JSON as [1,2]"
                            : type.kind().isTime()
                                    ? "write 2026-03-01 or 2026-03-01T10:00:00Z, with any + as %2B"
                                    : "give a value of that type");
        }

        private static String text(Argument argument) {
            return argument instanceof Argument.Quoted quoted ? quoted.text() : json(argument);
        }

        private static String json(Argument argument) {
            if (argument instanceof Argument.Array array) {
                return array.elements().stream().map(Parameter::json).collect(joining(",", "[", "]"));
            }
            if (argument instanceof Argument.Spelled spelled) {
                return spelled.text();
            }
            return argument instanceof Argument.Quoted quoted
                    ? CellJson.quote(ClientValues.wellFormed(quoted.text()))
                    : "null";
        }
    }

    private static final int MOST_ECHOED_CHARS = 100;

    @Override
    public @Nullable String reason() {
        return compiled.reason();
    }

    @Override
    public Strategy strategy() {
        return compiled.strategy();
    }

    /** The names of its columns. */
    public List<String> names() {
        return compiled.description().names();
    }

    public List<ColumnType> types() {
        return compiled.description().types();
    }

    /** The values of one call, as a key. Throws an {@link ErrorCode#INVALID_ARGUMENT} that names a missing, unknown or ill-typed parameter. */
    public Key call(Map<String, Argument> arguments) {
        for (String given : arguments.keySet()) {
            if (!statement.parameters().contains(given)) {
                throw new ReadshapeException(
                        ErrorCode.INVALID_ARGUMENT,
                        "%s has no parameter %s".formatted(name, given),
                        parameters.isEmpty()
                                ? "call it without parameters"
                                : Suggestions.hint(given, statement.parameters()));
            }
        }
        return call(index -> arguments.get(parameters.get(index).name()));
    }

    /** The same from arguments in the parameters' order. Those at the end may be left to their defaults. */
    public Key call(List<Argument> arguments) {
        if (arguments.size() > parameters.size()) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT,
                    "%s has %d parameter(s), not %d".formatted(name, parameters.size(), arguments.size()),
                    parameters.isEmpty()
                            ? "call it without parameters"
                            : "give a value for each of " + statement.parameters());
        }
        return call(index -> index < arguments.size() ? arguments.get(index) : null);
    }

    private Key call(IntFunction<@Nullable Argument> arguments) {
        Buffer key = new Buffer();
        for (int i = 0; i < parameters.size(); i++) {
            Parameter parameter = parameters.get(i);
            Argument argument = arguments.apply(i);
            Value value = argument == null ? parameter.fallback() : parameter.valueOf(argument);
            if (value == null) {
                throw new ReadshapeException(
                        ErrorCode.INVALID_ARGUMENT,
                        "the parameter %s is missing".formatted(parameter.name()),
                        "give it a value, or give it a default in the model");
            }
            value.writeTo(key);
        }
        return new Key(key.toArray());
    }
}
