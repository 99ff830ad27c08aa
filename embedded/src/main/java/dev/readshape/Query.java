package dev.readshape;

import static java.util.stream.Collectors.joining;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.search.SearchQuery;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Filters, a projection and an order for a list or a search, with the meanings that they have in a URL. A row must pass
 * every filter. A value is only ever a value, whatever characters it holds. Each method returns a new query.
 */
public final class Query {
    private static final Query ALL = new Query(Map.of());
    private static final String LIMIT = "limit";
    private static final String OFFSET = "offset";

    private final Map<String, List<String>> parameters;

    private Query(Map<String, List<String>> parameters) {
        this.parameters = parameters;
    }

    /** Every row. */
    public static Query all() {
        return ALL;
    }

    public Query eq(String field, Object value) {
        return test(field, "eq." + quoted(value));
    }

    public Query neq(String field, Object value) {
        return test(field, "neq." + quoted(value));
    }

    public Query gt(String field, Object value) {
        return test(field, "gt." + quoted(value));
    }

    public Query gte(String field, Object value) {
        return test(field, "gte." + quoted(value));
    }

    public Query lt(String field, Object value) {
        return test(field, "lt." + quoted(value));
    }

    public Query lte(String field, Object value) {
        return test(field, "lte." + quoted(value));
    }

    public Query in(String field, Collection<?> values) {
        return test(field, values.stream().map(Query::quoted).collect(joining(",", "in.(", ")")));
    }

    /** In the pattern, {@code *} or {@code %} stands for any text and {@code _} for one character. */
    public Query like(String field, String pattern) {
        return test(field, "like." + quoted(pattern));
    }

    /** As {@link #like}, in either case. */
    public Query ilike(String field, String pattern) {
        return test(field, "ilike." + quoted(pattern));
    }

    public Query isNull(String field) {
        return test(field, "is.null");
    }

    /**
     * Any other filter, as a URL spells it: {@code filter("or", "(price.lt.10,price.is.null)")}. Here the text is
     * syntax, so keep a user's words out of it.
     */
    public Query filter(String name, String condition) {
        return with(
                name,
                Stream.concat(parameters.getOrDefault(name, List.of()).stream(), Stream.of(condition))
                        .toList());
    }

    /**
     * Fields and, for a list, aggregates, such as {@code "tariff", "n:count()"}. With an aggregate, the fields form the
     * groups.
     */
    public Query select(String... terms) {
        return with("select", List.of(terms));
    }

    /** Terms such as {@code "price.desc"} or {@code "name.asc.nullsfirst"}. */
    public Query order(String... terms) {
        return with("order", List.of(terms));
    }

    public Query limit(int rows) {
        return with(LIMIT, List.of(Integer.toString(count(LIMIT, rows))));
    }

    public Query offset(int rows) {
        return with(OFFSET, List.of(Integer.toString(count(OFFSET, rows))));
    }

    @Override
    public String toString() {
        return parameters.toString();
    }

    static int count(String name, int rows) {
        if (rows < 0) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT, "%s cannot be %d".formatted(name, rows), "give 0 or more");
        }
        return rows;
    }

    Map<String, List<String>> parameters() {
        return parameters;
    }

    SearchQuery forSearch(String words, boolean counted) {
        Map<String, List<String>> others = new LinkedHashMap<>(parameters);
        others.keySet().removeAll(Set.of(LIMIT, OFFSET));
        return new SearchQuery(words, others, number(OFFSET, 0), number(LIMIT, SearchQuery.USUAL_LIMIT), counted);
    }

    private int number(String name, int whenAbsent) {
        return parameters.containsKey(name)
                ? Integer.parseInt(parameters.get(name).get(0))
                : whenAbsent;
    }

    /** Inside {@code and}, a field can be called {@code order} or {@code limit} too. */
    private Query test(String field, String condition) {
        return filter("and", "(" + quoted(field) + "." + condition + ")");
    }

    private Query with(String name, List<String> values) {
        Map<String, List<String>> changed = new LinkedHashMap<>(parameters);
        changed.put(name, values);
        return new Query(changed);
    }

    private static String quoted(Object value) {
        return '"' + Spelling.of(value).replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
}
