package dev.readshape.writes.append;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.readshape.model.Field;
import dev.readshape.model.Model;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.error.Suggestions;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.source.WriteDialect;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.CellWriter;
import dev.readshape.plan.value.ClientJson;
import dev.readshape.plan.value.ClientValues;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.value.ValueKind;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads a request's JSON as rows of one append. Whether a value suits its column is left to the database. */
final class RowParser {
    private static final int MOST_ROWS = 10_000;
    private static final JsonFactory JSON = JsonFactory.builder()
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .build();

    private final Model.Append append;
    private final List<String> names;
    private final List<Column> columns;

    RowParser(Model.Append append) {
        this.append = append;
        names = append.fields().stream().map(Field::name).toList();
        columns = append.fields().stream().map(Field.Stored::column).toList();
    }

    Model.Append append() {
        return append;
    }

    List<WriteDialect.Rows> parse(byte[] json) {
        try (JsonParser parser = ClientJson.parser(JSON, json)) {
            List<WriteDialect.Rows> rows = new ArrayList<>();
            if (parser.nextToken() == JsonToken.START_ARRAY) {
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    if (rows.size() == MOST_ROWS) {
                        throw new ReadshapeException(
                                ErrorCode.TOO_LARGE,
                                "one request may hold at most %d rows".formatted(MOST_ROWS),
                                "split it");
                    }
                    rows.add(row(parser, rows.size() + 1));
                }
            } else {
                rows.add(row(parser, 1));
            }
            if (parser.nextToken() != null) {
                throw invalid("the body holds more than one JSON value");
            }
            return rows.size() == 1 ? rows : Submission.merge(rows);
        } catch (IOException e) {
            throw invalid("the body is not valid JSON: "
                    + (e instanceof JsonProcessingException bad ? bad.getOriginalMessage() : e.getMessage()));
        }
    }

    private WriteDialect.Rows row(JsonParser parser, int number) throws IOException {
        if (parser.currentToken() != JsonToken.START_OBJECT) {
            throw invalid("row %d is not a JSON object".formatted(number));
        }
        @Nullable Value[] given = new Value[columns.size()];
        int count = 0;
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName(), count++) {
            int index = names.indexOf(name);
            if (index < 0) {
                throw new ReadshapeException(
                        ErrorCode.INVALID_ARGUMENT,
                        "row %d has the field %s, which %s does not take".formatted(number, name, append.name()),
                        Suggestions.hint(name, names));
            }
            if (given[index] != null) {
                throw invalid("row %d has the field %s twice".formatted(number, name));
            }
            parser.nextToken();
            try {
                given[index] = value(parser, columns.get(index).type());
            } catch (IllegalArgumentException e) {
                throw invalid("in row %d, the field %s %s".formatted(number, name, e.getMessage()));
            }
        }
        if (count == 0) {
            throw invalid("row %d has no fields".formatted(number));
        }
        if (count == given.length) {
            return new WriteDialect.Rows(append.table(), columns, List.of(Arrays.asList(given)));
        }
        return new WriteDialect.Rows(
                append.table(),
                IntStream.range(0, given.length)
                        .filter(i -> given[i] != null)
                        .mapToObj(columns::get)
                        .toList(),
                List.of(Arrays.stream(given).filter(Objects::nonNull).toList()));
    }

    private static Value value(JsonParser parser, ColumnType type) throws IOException {
        return switch (parser.currentToken()) {
            case VALUE_NULL -> Value.NULL;
            case VALUE_TRUE, VALUE_FALSE -> type.rules().truth(parser.getBooleanValue());
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> type.rules().fromJsonNumber(parser.getText());
            case VALUE_STRING -> type.rules().fromJsonString(type, requireWellFormed(parser.getText()));
            default -> structure(parser, type.kind());
        };
    }

    private static Value structure(JsonParser parser, ValueKind kind) throws IOException {
        if (kind != ValueKind.JSON && kind != ValueKind.ARRAY && kind != ValueKind.OPAQUE) {
            throw new IllegalArgumentException("must be a plain value, not an object or an array");
        }
        ByteArrayOutputStream json = new ByteArrayOutputStream();
        try (JsonGenerator copy = JSON.createGenerator(json)) {
            ClientJson.copyValue(parser, copy);
        }
        return verbatim(json.toByteArray());
    }

    /** JSON that reaches the database as it was written, so that no digit is lost. */
    private static Value verbatim(byte[] json) {
        Buffer cell = new Buffer();
        CellWriter.json(new Buffer().put(json), cell);
        return new Value(cell.toArray(), 0);
    }

    private static String requireWellFormed(String text) {
        if (ClientValues.hasHalfSurrogatePair(text)) {
            throw new IllegalArgumentException("holds half of a surrogate pair");
        }
        return text;
    }

    private ReadshapeException invalid(String message) {
        return new ReadshapeException(
                ErrorCode.INVALID_ARGUMENT,
                message,
                "send an object, or an array of them, with the fields " + String.join(", ", names));
    }
}
