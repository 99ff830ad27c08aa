package dev.readshape.server.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.error.Suggestions;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** A whole request. Its accessors throw a {@link ReadshapeException} where it is malformed. */
public final class Request {
    private final HttpRequest head;
    private final byte[] body;
    private final int queryStart;

    Request(HttpRequest head, byte[] body) {
        this.head = head;
        this.body = body;
        this.queryStart = head.uri().indexOf('?');
    }

    /** {@code HEAD} counts as {@code GET}. */
    public HttpMethod method() {
        return head.method().equals(HttpMethod.HEAD) ? HttpMethod.GET : head.method();
    }

    public HttpHeaders headers() {
        return head.headers();
    }

    public byte[] body() {
        return body;
    }

    /** The path's segments, each decoded on its own so that it can hold a slash. */
    public List<String> path() {
        String uri = head.uri();
        int end = queryStart < 0 ? uri.length() : queryStart;
        List<String> segments = new ArrayList<>(4);
        for (int from = 1; from <= end; ) {
            int slash = uri.indexOf('/', from);
            int to = slash < 0 || slash > end ? end : slash;
            segments.add(decode(uri.substring(from, to)));
            from = to + 1;
        }
        return segments;
    }

    /** The query's values by name, in the order given. */
    public Map<String, List<String>> parameters() {
        if (queryStart < 0) {
            return Map.of();
        }
        try {
            return QueryStringDecoder.builder()
                    .semicolonIsNormalChar(true)
                    .build(utf8(head.uri()))
                    .parameters();
        } catch (IllegalArgumentException e) {
            throw badEncoding();
        }
    }

    public Optional<String> parameter(String name) {
        return Optional.ofNullable(parameters().get(name)).map(values -> values.get(values.size() - 1));
    }

    /** Refuses any other parameter, since a misspelt one would be silently ignored. */
    public void allowParameters(String... known) {
        for (String name : parameters().keySet()) {
            if (!List.of(known).contains(name)) {
                throw new ReadshapeException(
                        ErrorCode.INVALID_ARGUMENT,
                        "unknown parameter " + name,
                        Suggestions.hint(name, List.of(known)));
            }
        }
    }

    public boolean flag(String name) {
        return switch (parameter(name).orElse("false").toLowerCase(Locale.ROOT)) {
            case "true", "1", "" -> true;
            case "false", "0" -> false;
            default -> throw badParameter(name, "write true or false");
        };
    }

    /** A whole number that is not negative. */
    public int count(String name, int whenAbsent) {
        return parameter(name)
                .map(text -> {
                    if (!text.matches("\\d{1,18}")) {
                        throw badParameter(name, "write a whole number, 0 or more");
                    }
                    return (int) Math.min(Integer.MAX_VALUE, Long.parseLong(text));
                })
                .orElse(whenAbsent);
    }

    HttpRequest head() {
        return head;
    }

    private ReadshapeException badParameter(String name, String hint) {
        return new ReadshapeException(
                ErrorCode.INVALID_ARGUMENT,
                "%s cannot be %s".formatted(name, parameter(name).orElse("")),
                hint);
    }

    private static String decode(String segment) {
        for (int i = 0; i < segment.length(); i++) {
            if (segment.charAt(i) == '%' || segment.charAt(i) > '~') {
                try {
                    return URLDecoder.decode(utf8(segment).replace("+", "%2B"), UTF_8);
                } catch (IllegalArgumentException e) {
                    throw badEncoding();
                }
            }
        }
        return segment;
    }

    /** Netty gives a byte for each character, and some clients send UTF-8 unescaped. */
    private static String utf8(String raw) {
        return new String(raw.getBytes(ISO_8859_1), UTF_8);
    }

    private static ReadshapeException badEncoding() {
        return new ReadshapeException(
                ErrorCode.INVALID_ARGUMENT, "the URL has a % that starts no escape", "write a percent sign as %25");
    }
}
