package dev.readshape.server.api;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.server.TransactionIds;
import dev.readshape.server.http.Request;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;

/** The options of a read that say which commits it must see. */
record ReadOptions(boolean fresh, OptionalLong after) {
    static final String FRESH = "fresh";
    static final String AFTER = "after";
    static final Set<String> NAMES = Set.of(FRESH, AFTER);

    /** A name that the read takes for something of its own is no option. */
    static ReadOptions of(Request request, Predicate<String> isTaken) {
        Predicate<String> isGiven = name -> request.parameter(name).isPresent() && !isTaken.test(name);
        return new ReadOptions(
                isGiven.test(FRESH) && request.flag(FRESH),
                isGiven.test(AFTER) ? OptionalLong.of(transactionId(request)) : OptionalLong.empty());
    }

    /** For a read that takes neither name for itself. */
    static ReadOptions of(Request request) {
        return of(request, name -> false);
    }

    /** For a read with filters. A field may be called {@code after}, and its filter starts with an operator. */
    static ReadOptions besideFilters(Request request) {
        return of(request, name -> name.equals(AFTER) && isFilter(request));
    }

    /** The parameters of such a read, without a transaction's id. */
    static Map<String, List<String>> filters(Request request) {
        Map<String, List<String>> filters = request.parameters();
        if (!isFilter(request)) {
            filters.remove(AFTER);
        }
        return filters;
    }

    private static boolean isFilter(Request request) {
        return request.parameter(AFTER).orElse("").contains(".");
    }

    private static long transactionId(Request request) {
        List<String> given = request.parameters().getOrDefault(AFTER, List.of());
        if (given.size() > 1) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT,
                    "the parameter after is given more than once",
                    "give the last write's id, or use fresh");
        }
        return TransactionIds.parse(given.get(0));
    }
}
