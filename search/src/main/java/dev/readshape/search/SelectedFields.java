package dev.readshape.search;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.Expr;
import dev.readshape.plan.Plan;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.JsonEncoder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Cuts what {@code select} names out of a document. Values are copied byte for byte, so no number is rounded. */
final class SelectedFields {
    private record Span(int from, int to) {}

    private final List<String> fields;
    private final JsonEncoder encoder;

    SelectedFields(List<Plan.Output> outputs, Function<Expr.Input, String> nameOf) {
        fields = outputs.stream()
                .map(output -> nameOf.apply((Expr.Input) output.value()))
                .toList();
        encoder = new JsonEncoder(outputs.stream().map(Plan.Output::name).toList(), false, false);
    }

    byte[] of(byte[] document) {
        Map<String, Span> spans = spans(document);
        Buffer out = new Buffer();
        for (int output = 0; output < fields.size(); output++) {
            Span span = spans.get(fields.get(output));
            if (span == null) {
                throw new ReadshapeException(
                        ErrorCode.OVERLOADED, "the shape's fields changed during the search", "try again shortly");
            }
            encoder.beginJson(output, out);
            out.put(document, span.from(), span.to());
        }
        encoder.endRow(out);
        return out.toArray();
    }

    private static Map<String, Span> spans(byte[] document) {
        Map<String, Span> spans = new HashMap<>();
        try (JsonParser parser = SearchedText.JSON.createParser(document)) {
            parser.nextToken();
            for (JsonToken next = parser.nextToken(); next == JsonToken.FIELD_NAME; ) {
                String field = parser.currentName();
                parser.nextToken();
                int from = tokenStart(parser);
                parser.skipChildren();
                next = parser.nextToken();
                // The engine writes nothing between two fields but a comma.
                spans.put(
                        field,
                        new Span(from, next == JsonToken.FIELD_NAME ? tokenStart(parser) - 1 : document.length - 1));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return spans;
    }

    private static int tokenStart(JsonParser parser) {
        return (int) parser.currentTokenLocation().getByteOffset();
    }
}
