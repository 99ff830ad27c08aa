package dev.readshape.server.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.error.Suggestions;
import dev.readshape.plan.value.PercentEncoding;
import io.netty.handler.codec.http.HttpMethod;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A whole request. Its accessors throw a {@link ReadshapeException} where it is malformed. */
public final class Request {
    /** The most that a URL takes once it has become parameters, and those a query. */
    private static final int PARSED_BYTES_PER_CHAR = 16;

    private static final int MOST_PARAMETERS = 500;
    private static final int MOST_DIGITS = 18;

    private static final Parameter[] NO_QUERY = {};

    private record Parameter(String name, String value) {}

    private final HttpMethod method;
    private final String target;
    private final boolean http10;
    private final Headers headers;
    private final byte[] body;
    private final int headBytes;
    private final int queryStart;
    private Parameter @Nullable [] query;

    Request(HttpMethod method, String target, boolean http10, Headers headers, byte[] body, int headBytes) {
        this.method = method;
        this.target = target;
        this.http10 = http10;
        this.headers = headers;
        this.body = body;
        this.headBytes = headBytes;
        this.queryStart = target.indexOf('?');
    }

    /** {@code HEAD} counts as {@code GET}. */
    public HttpMethod method() {
        return isHead() ? HttpMethod.GET : method;
    }

    public Headers headers() {
        return headers;
    }

    public byte[] body() {
        return body;
    }

    /** The path's segments, each decoded on its own so that it can hold a slash. */
    public List<String> path() {
        int end = queryStart < 0 ? target.length() : queryStart;
        List<String> segments = new ArrayList<>(4);
        for (int from = 1; from <= end; ) {
            int to = find('/', from, end);
            segments.add(decode(target.substring(from, to)));
            from = to + 1;
        }
        return segments;
    }

    /** The query's values by name, in the order given, in a map of the caller's own. */
    public Map<String, List<String>> parameters() {
        Map<String, List<String>> values = new LinkedHashMap<>();
        for (Parameter parameter : query()) {
            values.computeIfAbsent(parameter.name(), name -> new ArrayList<>(1)).add(parameter.value());
        }
        return values;
    }

    /** The last of its values. */
    public Optional<String> parameter(String name) {
        Parameter[] given = query();
        for (int i = given.length - 1; i >= 0; i--) {
            if (given[i].name().equals(name)) {
                return Optional.of(given[i].value());
            }
        }
        return Optional.empty();
    }

    /** Refuses any other parameter, since a misspelt one would be silently ignored. */
    public void allowParameters(String... known) {
        for (Parameter parameter : query()) {
            if (!Arrays.asList(known).contains(parameter.name())) {
                throw new ReadshapeException(
                        ErrorCode.INVALID_ARGUMENT,
                        "unknown parameter " + parameter.name(),
                        Suggestions.hint(parameter.name(), List.of(known)));
            }
        }
    }

    public boolean flag(String name) {
        return queryStart >= 0
                && switch (parameter(name).orElse("false").toLowerCase(Locale.ROOT)) {
                    case "true", "1", "" -> true;
                    case "false", "0" -> false;
                    default -> throw badParameter(name, "write true or false");
                };
    }

    /** A whole number that is not negative. */
    public int count(String name, int whenAbsent) {
        String text = parameter(name).orElse(null);
        if (text == null) {
            return whenAbsent;
        }
        if (!isWholeNumber(text)) {
            throw badParameter(name, "write a whole number, 0 or more");
        }
        return (int) Math.min(Integer.MAX_VALUE, Long.parseLong(text));
    }

    /** Whether the text is digits alone, and few enough for a {@code long}. */
    static boolean isWholeNumber(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) < '0' || text.charAt(i) > '9') {
                return false;
            }
        }
        return !text.isEmpty() && text.length() <= MOST_DIGITS;
    }

    Request withBody(byte[] whole) {
        return new Request(method, target, http10, headers, whole, headBytes);
    }

    boolean isHead() {
        return method.equals(HttpMethod.HEAD);
    }

    boolean isHttp10() {
        return http10;
    }

    boolean keepsAlive() {
        return http10 ? headers.lists("Connection", "keep-alive") : !headers.lists("Connection", "close");
    }

    /** About how much memory it takes. */
    long bytes() {
        return (long) headBytes + (long) target.length() * PARSED_BYTES_PER_CHAR + body.length;
    }

    private Parameter[] query() {
        if (query == null) {
            query = queryStart < 0 ? NO_QUERY : parseQuery();
        }
        return query;
    }

    private Parameter[] parseQuery() {
        List<Parameter> parsed = new ArrayList<>(2);
        int fragment = target.indexOf('#', queryStart);
        int end = fragment < 0 ? target.length() : fragment;
        for (int from = queryStart + 1, count = 1; from < end; count++) {
            if (count > MOST_PARAMETERS) {
                throw new ReadshapeException(
                        ErrorCode.TOO_LARGE,
                        "the URL has more than %d parameters".formatted(MOST_PARAMETERS),
                        "use in.(...) for many values");
            }
            int to = find('&', from, end);
            int equals = find('=', from, to);
            if (from < to) {
                parsed.add(new Parameter(
                        decodeForm(target.substring(from, equals)),
                        decodeForm(target.substring(Math.min(equals + 1, to), to))));
            }
            from = to + 1;
        }
        return parsed.toArray(NO_QUERY);
    }

    /** Where the target next has a character, or else the end of the range. */
    private int find(char sought, int from, int to) {
        int at = from;
        while (at < to && target.charAt(at) != sought) {
            at++;
        }
        return at;
    }

    private ReadshapeException badParameter(String name, String hint) {
        return new ReadshapeException(
                ErrorCode.INVALID_ARGUMENT,
                "%s cannot be %s".formatted(name, parameter(name).orElse("")),
                hint);
    }

    private static String decodeForm(String text) {
        return decode(text.replace('+', ' '));
    }

    private static String decode(String segment) {
        for (int i = 0; i < segment.length(); i++) {
            if (segment.charAt(i) == '%' || segment.charAt(i) > '~') {
                try {
                    return PercentEncoding.decode(utf8(segment));
                } catch (IllegalArgumentException e) {
                    throw badEncoding();
                }
            }
        }
        return segment;
    }

    /** The target has a character for each byte, and some clients send UTF-8 unescaped. */
    private static String utf8(String raw) {
        return new String(raw.getBytes(ISO_8859_1), UTF_8);
    }

    private static ReadshapeException badEncoding() {
        return new ReadshapeException(
                ErrorCode.INVALID_ARGUMENT, "the URL has a % that starts no escape", "write a percent sign as %25");
    }
}
