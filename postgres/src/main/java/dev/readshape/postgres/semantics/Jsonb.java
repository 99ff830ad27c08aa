package dev.readshape.postgres.semantics;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.readshape.plan.value.Decimals;
import dev.readshape.plan.value.JsonValues;
import dev.readshape.plan.value.JsonValues.Member;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Values of {@code jsonb} in the form that cells hold: without spaces, and with each object's keys in the type's order. */
final class Jsonb {
    /** Shorter keys come first, and then their bytes decide. */
    static final Comparator<String> KEY_ORDER = Comparator.comparing(
            key -> key.getBytes(UTF_8),
            Comparator.<byte[]>comparingInt(key -> key.length).thenComparing(Arrays::compareUnsigned));

    private static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .build();
    private static final int MOST_DEPTH = 100;

    private Jsonb() {}

    static Value parse(String text) {
        try (JsonParser parser = FACTORY.createParser(text)) {
            Value value = JsonValues.of(read(parser, parser.nextToken(), 0));
            Undecided.unless(parser.nextToken() == null);
            return value;
        } catch (IOException | NumberFormatException e) {
            throw new Undecided();
        }
    }

    /** Of two members with one key, the later stays. */
    static Value object(List<Member> members) {
        Map<String, Member> sorted = new TreeMap<>(KEY_ORDER);
        members.forEach(member -> sorted.put(member.name(), member));
        return JsonValues.object(sorted.values());
    }

    /** The text that the database prints, with a space after each comma and colon. */
    static String print(Value json) {
        String compact = json.asText();
        StringBuilder text = new StringBuilder();
        boolean inString = false;
        for (int at = 0; at < compact.length(); at++) {
            char character = compact.charAt(at);
            text.append(character);
            if (character == '\\') {
                text.append(compact.charAt(++at));
            } else if (character == '"') {
                inString = !inString;
            } else if (!inString && (character == ',' || character == ':')) {
                text.append(' ');
            }
        }
        return text.toString();
    }

    /** What {@code ->>} makes of a member's value. */
    static Value asText(Value member) {
        return member.isNull() || member.isText() ? member : Value.of(print(member));
    }

    /** A whole value in the form that a {@link Member} has. */
    static Value asMember(Value json) {
        return elements(JsonValues.array(List.of(json))).get(0);
    }

    static List<Member> members(Value json) {
        return JsonValues.members(json.asBytes());
    }

    static List<Value> elements(Value json) {
        return members(json).stream().map(Member::value).toList();
    }

    /** Takes a whole value or a member's. */
    static String typeOf(Value json) {
        return json.isNull()
                ? "null"
                : json.isText()
                        ? "string"
                        : switch (json.asText().charAt(0)) {
                            case '{' -> "object";
                            case '[' -> "array";
                            case '"' -> "string";
                            case 't', 'f' -> "boolean";
                            case 'n' -> "null";
                            default -> "number";
                        };
    }

    static boolean isObject(Value json) {
        return typeOf(json).equals("object");
    }

    static boolean isArray(Value json) {
        return typeOf(json).equals("array");
    }

    static Value number(Value json) {
        Undecided.unless(typeOf(json).equals("number"));
        return Value.of(new BigDecimal(json.asText()));
    }

    static Value truth(Value json) {
        Undecided.unless(typeOf(json).equals("boolean"));
        return Call.truth(json.asText().equals("true"));
    }

    static Optional<Value> member(Value json, String key) {
        return isObject(json)
                ? members(json).stream()
                        .filter(member -> member.name().equals(key))
                        .map(Member::value)
                        .findFirst()
                : Optional.empty();
    }

    /** A negative index counts from the end. */
    static Optional<Value> element(Value json, int index) {
        List<Value> elements = isArray(json) ? elements(json) : List.of();
        int place = index < 0 ? elements.size() + index : index;
        return place >= 0 && place < elements.size() ? Optional.of(elements.get(place)) : Optional.empty();
    }

    /** {@code @>}. Only at the top may an array contain a bare scalar. */
    static boolean contains(Value json, Value part) {
        boolean wraps = isArray(json) && !isArray(part) && !isObject(part);
        return containsAlike(asMember(json), wraps ? JsonValues.array(List.of(part)) : asMember(part), 0);
    }

    private static boolean containsAlike(Value json, Value part, int depth) {
        Undecided.unless(depth < MOST_DEPTH);
        String type = typeOf(json);
        if (!type.equals(typeOf(part))) {
            return false;
        }
        if (type.equals("object") || type.equals("array")) {
            List<Member> held = members(json);
            return members(part).stream()
                    .allMatch(wanted -> held.stream()
                            .anyMatch(member -> member.name().equals(wanted.name())
                                    && containsAlike(member.value(), wanted.value(), depth + 1)));
        }
        return type.equals("number")
                ? number(json).asDecimal().compareTo(number(part).asDecimal()) == 0
                : json.equals(part);
    }

    private static Value read(JsonParser parser, @Nullable JsonToken token, int depth) throws IOException {
        if (token == null || depth > MOST_DEPTH) {
            throw new Undecided();
        }
        if (token.isStructStart()) {
            List<Member> members = new ArrayList<>();
            for (JsonToken next = parser.nextValue(); !next.isStructEnd(); next = parser.nextValue()) {
                members.add(new Member(
                        token == JsonToken.START_OBJECT ? storable(parser.currentName()) : "",
                        read(parser, next, depth + 1)));
            }
            return token == JsonToken.START_OBJECT
                    ? object(members)
                    : JsonValues.array(members.stream().map(Member::value).toList());
        }
        if (token.isNumeric()) {
            BigDecimal number = new BigDecimal(parser.getText());
            Undecided.unless(Math.abs((long) number.scale()) <= Decimals.MOST_SCALE);
            return Value.of(number);
        }
        return token.isBoolean()
                ? Call.truth(parser.getBooleanValue())
                : token == JsonToken.VALUE_NULL ? Value.NULL : Value.of(storable(parser.getText()));
    }

    /** An escape can spell a NUL or half a character, which the type refuses. */
    private static String storable(String text) {
        Undecided.unless(text.codePoints()
                .noneMatch(character -> character == 0 || Character.getType(character) == Character.SURROGATE));
        return text;
    }
}
