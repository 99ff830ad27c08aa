package dev.readshape.sinks.mongodb;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import dev.readshape.model.Field;
import dev.readshape.model.Shape;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.ValueKind;
import dev.readshape.sinks.delivery.Sink;
import java.io.IOException;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.bson.BSONException;
import org.bson.BsonBinaryWriter;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonValueCodec;
import org.bson.codecs.EncoderContext;
import org.bson.io.BasicOutputBuffer;
import org.bson.types.Decimal128;

/** Turns a shape's JSON into BSON in one pass, with the types of its fields deciding what numbers and times become. */
final class BsonEncoder {
    private static final int MOST_LEVELS = 100;
    private static final JsonFactory JSON = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNumberLength(Integer.MAX_VALUE)
                    .maxNestingDepth(MOST_LEVELS)
                    .build())
            .build();
    private static final BsonValueCodec IDS = new BsonValueCodec();
    private static final int MOST_BYTES = 16 << 20;
    private static final int DATE_LENGTH = "2000-01-01".length();

    /** The type of a value, or of each element of an array. */
    private record Type(ValueKind kind, Map<String, Type> members) {
        static final Type UNKNOWN = new Type(ValueKind.JSON, Map.of());

        static Type of(List<Field> fields) {
            return new Type(ValueKind.JSON, fields.stream().collect(Collectors.toMap(Field::name, Type::of)));
        }

        static Type of(Field field) {
            if (field instanceof Field.Nested nested) {
                return nested.bare() ? of(nested.fields().get(0)) : of(nested.fields());
            }
            ColumnType type = field.plainType().orElseThrow();
            return new Type(requireNonNullElse(type.element(), type).kind(), Map.of());
        }
    }

    private final Type root;

    BsonEncoder(Shape shape) {
        root = Type.of(shape.fields());
        if (root.members().containsKey(MongoSink.ID)) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_MODEL,
                    "MongoDB needs the name _id for the key",
                    "rename the field _id of " + shape.name());
        }
    }

    /** Throws {@link Sink.RejectedException} where BSON cannot hold the document. */
    RawBsonDocument encode(BsonValue id, byte[] json) {
        BasicOutputBuffer bytes = new BasicOutputBuffer(json.length + 128);
        try (JsonParser in = JSON.createParser(json);
                BsonBinaryWriter out = new BsonBinaryWriter(bytes)) {
            in.nextToken();
            out.writeStartDocument();
            out.writeName(MongoSink.ID);
            IDS.encode(out, id, EncoderContext.builder().build());
            members(in, root, out);
        } catch (IOException | BSONException e) {
            throw new Sink.RejectedException(e.getMessage());
        }
        if (bytes.size() > MOST_BYTES) {
            throw new Sink.RejectedException("it is larger than MongoDB's 16 MiB");
        }
        return new RawBsonDocument(bytes.getInternalBuffer(), 0, bytes.size());
    }

    private static void members(JsonParser in, Type type, BsonBinaryWriter out) throws IOException {
        for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
            out.writeName(name);
            in.nextToken();
            value(in, type.members().getOrDefault(name, Type.UNKNOWN), out);
        }
        out.writeEndDocument();
    }

    private static void value(JsonParser in, Type type, BsonBinaryWriter out) throws IOException {
        switch (in.currentToken()) {
            case START_OBJECT -> {
                out.writeStartDocument();
                members(in, type, out);
            }
            case START_ARRAY -> {
                out.writeStartArray();
                while (in.nextToken() != JsonToken.END_ARRAY) {
                    value(in, type, out);
                }
                out.writeEndArray();
            }
            case VALUE_STRING -> text(in.getText(), type.kind(), out);
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> number(in, type.kind(), out);
            case VALUE_TRUE, VALUE_FALSE -> out.writeBoolean(in.getBooleanValue());
            default -> out.writeNull();
        }
    }

    private static void number(JsonParser in, ValueKind kind, BsonBinaryWriter out) throws IOException {
        boolean whole = in.currentToken() == JsonToken.VALUE_NUMBER_INT;
        if (kind == ValueKind.FLOAT
                || (!whole && Set.of(ValueKind.ANY, ValueKind.ANY_NUMERIC).contains(kind))) {
            out.writeDouble(in.getDoubleValue());
        } else if (kind == ValueKind.SMALLINT || kind == ValueKind.INTEGER) {
            out.writeInt32(in.getIntValue());
        } else if (kind != ValueKind.DECIMAL && whole && in.getNumberType() != JsonParser.NumberType.BIG_INTEGER) {
            out.writeInt64(in.getLongValue());
        } else {
            try {
                out.writeDecimal128(new Decimal128(in.getDecimalValue()));
            } catch (NumberFormatException tooManyDigits) {
                out.writeString(in.getText());
            }
        }
    }

    /** JSON spells times as text, and numbers that are not finite too. */
    private static void text(String text, ValueKind kind, BsonBinaryWriter out) {
        boolean special = text.equals("NaN") || text.equals("Infinity") || text.equals("-Infinity");
        if (special && kind == ValueKind.FLOAT) {
            out.writeDouble(Double.parseDouble(text));
        } else if (special && kind == ValueKind.DECIMAL) {
            out.writeDecimal128(Decimal128.parse(text));
        } else if (kind.isTime() && text.length() >= DATE_LENGTH && text.charAt(4) == '-' && !text.endsWith("BC")) {
            out.writeDateTime(millis(text));
        } else {
            out.writeString(text);
        }
    }

    /** Reads {@code 2000-01-31}, or that and {@code T12:00:00.123456+00:00} with its last two parts optional. */
    private static long millis(String time) {
        long millis = TimeUnit.DAYS.toMillis(LocalDate.of(digits(time, 0, 4), digits(time, 5, 7), digits(time, 8, 10))
                .toEpochDay());
        if (time.length() > DATE_LENGTH) {
            millis += 1000L * ((digits(time, 11, 13) * 60 + digits(time, 14, 16)) * 60 + digits(time, 17, 19));
        }
        if (time.startsWith(".", 19)) {
            for (int at = 20, worth = 100;
                    at < time.length() && Character.isDigit(time.charAt(at));
                    at++, worth /= 10) {
                millis += (long) worth * digits(time, at, at + 1);
            }
        }
        return millis;
    }

    private static int digits(String text, int from, int to) {
        return Integer.parseInt(text, from, to, 10);
    }
}
