package dev.readshape.search;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.readshape.model.Field;
import dev.readshape.model.Shape;
import dev.readshape.model.query.Columns;
import dev.readshape.plan.Expr;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.KeyForm;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.TermInSetQuery;
import org.apache.lucene.util.BytesRef;

/**
 * Terms for the values of a document's plain fields, so that {@code seller=eq.7} looks at one seller's matches alone.
 * They only narrow the candidates: two values may share a label, and the filter itself has the last word.
 */
final class Labels {
    private static final int LONGEST_CHARS = 128;

    private final Set<String> fields;

    Labels(Shape shape) {
        fields = shape.fields().stream()
                .filter(field ->
                        field.plainType().filter(Labels::isEqualBySpelling).isPresent())
                .map(Field::name)
                .collect(Collectors.toSet());
    }

    /** Queries that every document which passes the filter matches. */
    static Stream<Query> implied(Expr filter, Columns columns) {
        if (filter instanceof Expr.Junction junction && junction.all()) {
            return junction.children().stream().flatMap(part -> implied(part, columns));
        }
        if (!(filter instanceof Expr.In in)
                || !isEqualBySpelling(in.operand().type())
                || in.values().stream().anyMatch(value -> value.isReal() || value.isNonFinite())) {
            return Stream.empty();
        }
        String field = columns.nameOf((Expr.Input) in.operand());
        return Stream.of(new TermInSetQuery(
                Entries.LABELS,
                in.values().stream()
                        .map(value -> new BytesRef(label(field, value.plain())))
                        .toList()));
    }

    List<String> of(byte[] document) throws IOException {
        List<String> labels = new ArrayList<>();
        try (JsonParser parser = SearchedText.JSON.createParser(document)) {
            parser.nextToken();
            for (String field = parser.nextFieldName(); field != null; field = parser.nextFieldName()) {
                JsonToken token = parser.nextToken();
                if (token.isStructStart()) {
                    parser.skipChildren();
                } else if (token != JsonToken.VALUE_NULL && fields.contains(field)) {
                    labels.add(label(field, spelling(parser)));
                }
            }
        }
        return labels;
    }

    /** SQLite finds 5.0 equal to 5. A real with a fraction equals no operand that has a label. */
    private static String spelling(JsonParser parser) throws IOException {
        return parser.currentToken() == JsonToken.VALUE_NUMBER_FLOAT
                ? Long.toString((long) parser.getDoubleValue())
                : parser.getText();
    }

    private static String label(String field, String value) {
        String label = field + "=" + value;
        return label.substring(0, Math.min(label.length(), LONGEST_CHARS));
    }

    private static boolean isEqualBySpelling(ColumnType type) {
        return KeyForm.of(type) == KeyForm.EXACT
                && switch (type.kind()) {
                    case BOOLEAN, SMALLINT, INTEGER, BIGINT, TEXT, ENUM, UUID, ANY_NUMERIC, ANY_TEXT, ANY -> true;
                    default -> false;
                };
    }
}
