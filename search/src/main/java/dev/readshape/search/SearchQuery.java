package dev.readshape.search;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import java.util.List;
import java.util.Map;

/**
 * What to search for. Making one checks the numbers.
 *
 * @param filters PostgREST's filters on the documents' plain-valued fields, as a URL's parameters hold them
 */
public record SearchQuery(String text, Map<String, List<String>> filters, int offset, int limit) {
    public static final int USUAL_LIMIT = 10;

    private static final int DEEPEST = 10_000;

    public SearchQuery {
        if (offset < 0 || limit < 0 || (long) offset + limit > DEEPEST) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT,
                    "a search cannot have offset %d and limit %d".formatted(offset, limit),
                    "keep within the best %d hits; more words or a filter narrow them".formatted(DEEPEST));
        }
    }
}
