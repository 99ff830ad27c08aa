package dev.readshape.server.api;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.server.TransactionIds;
import dev.readshape.server.http.Request;
import java.util.LinkedHashMap;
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

    private static final ReadOptions NONE = new ReadOptions(false, OptionalLong.empty());

    /** A name that the read takes for something of its own is no option. */
    static ReadOptions of(Request request, Predicate<String> isTaken) {
        Map<String, List<String>> given = request.parameters();
        if (!given.containsKey(FRESH) && !given.containsKey(AFTER)) {
            return NONE;
        }
        List<String> after = given.get(AFTER);
        return new ReadOptions(
                !isTaken.test(FRESH) && request.flag(FRESH),
                after == null || isTaken.test(AFTER) ? OptionalLong.empty() : OptionalLong.of(transactionId(after)));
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
        if (!request.parameters().containsKey(AFTER) || isFilter(request)) {
            return request.parameters();
        }
        Map<String, List<String>> others = new LinkedHashMap<>(request.parameters());
        others.remove(AFTER);
        return others;
    }

    private static boolean isFilter(Request request) {
        return request.parameter(AFTER).orElse("").contains(".");
    }

    private static long transactionId(List<String> given) {
        if (given.size() > 1) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT,
                    "the parameter after is given more than once",
                    "give the last write's id, or use fresh");
        }
        return TransactionIds.parse(given.get(0));
    }
}
