package dev.readshape.search;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.readshape.plan.value.JsonValues;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Picks the searched fields out of a document. A path passes through arrays, and covers all that lies below it. */
final class SearchedText {
    /** Only a parser that keeps a table of names reads bytes directly, which is faster and gives their offsets. */
    static final JsonFactory JSON = JsonFactory.builder()
            .streamReadConstraints(JsonValues.UNLIMITED.streamReadConstraints())
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
            .build();

    private final Map<String, SearchedText> below = new HashMap<>();

    private boolean whole;

    static SearchedText of(List<List<String>> paths) {
        SearchedText root = new SearchedText();
        for (List<String> path : paths) {
            SearchedText node = root;
            for (String name : path) {
                node = node.below.computeIfAbsent(name, absent -> new SearchedText());
            }
            node.whole = true;
        }
        return root;
    }

    List<String> terms(byte[] document) {
        List<String> terms = new ArrayList<>();
        try (JsonParser parser = JSON.createParser(document)) {
            parser.nextToken();
            collect(parser, terms);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return terms;
    }

    private void collect(JsonParser parser, List<String> terms) throws IOException {
        if (whole) {
            collectAll(parser, terms);
        } else if (parser.currentToken() == JsonToken.START_ARRAY) {
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                collect(parser, terms);
            }
        } else if (parser.currentToken() == JsonToken.START_OBJECT) {
            while (parser.nextToken() != JsonToken.END_OBJECT) {
                SearchedText field = below.get(parser.currentName());
                parser.nextToken();
                if (field == null) {
                    parser.skipChildren();
                } else {
                    field.collect(parser, terms);
                }
            }
        }
    }

    /** It does not recurse, since a JSON column can nest to any depth. */
    private static void collectAll(JsonParser parser, List<String> terms) throws IOException {
        int depth = 0;
        do {
            JsonToken token = parser.currentToken();
            if (token.isStructStart()) {
                depth++;
            } else if (token.isStructEnd()) {
                depth--;
            } else if (token.isScalarValue() && token != JsonToken.VALUE_NULL) {
                Words.addTo(terms, parser.getText());
            }
        } while (depth > 0 && parser.nextToken() != null);
    }
}
