package dev.readshape.search;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * What to search for. Making one checks the numbers.
 *
 * @param parameters filters, {@code select} and {@code order}, as a URL holds them
 * @param counted whether the answer must say how many hits there are without the offset and the limit
 * @param isVisible has the last word on each document that is about to be shown, which may have changed since it passed the filters
 */
public record SearchQuery(
        String text,
        Map<String, List<String>> parameters,
        int offset,
        int limit,
        boolean counted,
        Predicate<byte[]> isVisible) {
    public static final int USUAL_LIMIT = 10;

    private static final int DEEPEST = 10_000;

    public SearchQuery {
        if (offset < 0 || limit < 0 || (long) offset + limit > DEEPEST) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT,
                    "a search cannot have offset %d and limit %d".formatted(offset, limit),
                    "keep within the first %d hits; more words or a filter narrow them".formatted(DEEPEST));
        }
    }

    /** One for a reader who may see every document. */
    public SearchQuery(String text, Map<String, List<String>> parameters, int offset, int limit, boolean counted) {
        this(text, parameters, offset, limit, counted, document -> true);
    }

    /** One that asks for no total. */
    public SearchQuery(String text, Map<String, List<String>> parameters, int offset, int limit) {
        this(text, parameters, offset, limit, false);
    }
}
