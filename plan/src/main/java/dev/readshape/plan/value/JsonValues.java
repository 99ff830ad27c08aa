package dev.readshape.plan.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Takes apart and puts together the JSON in which arrays and objects are held. */
public final class JsonValues {
    /** For documents, whose size is limited already. A column may hold a longer number, or nest deeper, than Jackson allows. */
    public static final JsonFactory UNLIMITED = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNumberLength(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .maxNestingDepth(Integer.MAX_VALUE)
                    .build())
            .build();

    private static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .build();

    /** A member of an object, or with an empty name, an element of an array. A string's value is its text. */
    public record Member(String name, Value value) {}

    private JsonValues() {}

    public static Value array(List<Value> elements) {
        Buffer json = new Buffer().put('[');
        for (Value element : elements) {
            element.writeJson(json.length() > 1 ? json.put(',') : json);
        }
        return finish(json.put(']'));
    }

    public static Value object(Collection<Member> members) {
        Buffer json = new Buffer().put('{');
        for (Member member : members) {
            Value.of(member.name()).writeJson(json.length() > 1 ? json.put(',') : json);
            member.value().writeJson(json.put(':'));
        }
        return finish(json.put('}'));
    }

    /** The elements of one array, and then those of another. */
    public static Value concatenate(Value first, Value second) {
        byte[] head = first.asBytes();
        byte[] tail = second.asBytes();
        if (head.length == 2 || tail.length == 2) {
            return head.length == 2 ? second : first;
        }
        return finish(new Buffer().put(head, 0, head.length - 1).put(',').put(tail, 1, tail.length));
    }

    /** Any value as JSON. */
    public static Value of(Value value) {
        Buffer json = new Buffer();
        value.writeJson(json);
        return finish(json);
    }

    /** The elements of an array of one dimension, as values of their type. */
    public static List<Value> elements(Value array, ColumnType type) {
        byte[] json = array.asBytes();
        if (type.kind().isInteger() && json.length > 2 && json[1] != '[') {
            return integers(json);
        }
        return members(json).stream()
                .map(Member::value)
                .map(value -> {
                    Undecided.unless(!value.plain().startsWith("[") || value.isText());
                    return value.isNull() ? value : type.parse(value.plain()).orElseThrow(Undecided::new);
                })
                .toList();
    }

    /** What an object or an array holds: text, NULL, or the JSON of anything else. A scalar holds nothing. */
    public static List<Member> members(byte[] json) {
        List<Member> members = new ArrayList<>();
        String text = new String(json, UTF_8);
        try (JsonParser parser = FACTORY.createParser(text)) {
            JsonToken first = parser.nextToken();
            Undecided.unless(first != null);
            for (JsonToken token = first.isStructStart() ? parser.nextValue() : JsonToken.END_ARRAY;
                    !token.isStructEnd();
                    token = parser.nextValue()) {
                String name = first == JsonToken.START_OBJECT ? parser.currentName() : "";
                members.add(new Member(name, value(parser, token, text)));
            }
            Undecided.unless(parser.nextToken() == null);
        } catch (IOException e) {
            throw new Undecided();
        }
        return members;
    }

    /** One field of a document, as {@link #members} gives it; NULL where there is none. It parses no further than that. */
    public static Value field(byte[] document, String name) {
        String text = new String(document, UTF_8);
        try (JsonParser parser = UNLIMITED.createParser(text)) {
            parser.nextToken();
            for (String field = parser.nextFieldName(); field != null; field = parser.nextFieldName()) {
                JsonToken token = parser.nextToken();
                if (field.equals(name)) {
                    return value(parser, token, text);
                }
                parser.skipChildren();
            }
            return Value.NULL;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Value value(JsonParser parser, JsonToken token, String json) throws IOException {
        if (token == JsonToken.VALUE_STRING || token == JsonToken.VALUE_NULL) {
            return token == JsonToken.VALUE_NULL ? Value.NULL : Value.of(parser.getText());
        }
        if (token.isScalarValue()) {
            return Value.ofJson(new Buffer().put(parser.getText()));
        }
        int start = (int) parser.currentTokenLocation().getCharOffset();
        int end = (int) parser.skipChildren().currentTokenLocation().getCharOffset() + 1;
        return Value.ofJson(new Buffer().put(json.substring(start, end)));
    }

    /** Lists of ids and the paths of a recursion are taken apart for each row, so they do without a parser. */
    private static List<Value> integers(byte[] json) {
        List<Value> values = new ArrayList<>();
        Buffer cell = new Buffer();
        for (int from = 1, to = 1; to < json.length; to++) {
            if (json[to] == ',' || json[to] == ']') {
                if (json[from] == 'n') {
                    values.add(Value.NULL);
                } else {
                    Literals.write(ValueKind.BIGINT, json, from, to, cell.clear());
                    values.add(new Value(cell.toArray(), 0));
                }
                from = to + 1;
            }
        }
        return values;
    }

    /** The cell of some JSON. Throws {@link Undecided} where no read could take it. */
    public static Value finish(Buffer json) {
        Undecided.unless(json.length() <= Cells.MOST_BYTES);
        return Value.ofJson(json);
    }
}
