package dev.readshape.server.api;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Buffer;
import dev.readshape.server.Access;
import dev.readshape.server.http.Exchange;
import dev.readshape.server.http.Headers;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Decides whether a request may be served, and whether a web page may read the answer. */
record Authorizer(Access access) {
    private static final String BEARER = "Bearer ";
    private static final Pattern LOOPBACK_HOST =
            Pattern.compile("(?i)(127(\\.\\d{1,3}){3}|[\\w.-]*\\.localhost\\.?|localhost\\.?|\\[::1])(:\\d+)?");
    private static final byte[] CHALLENGE = Exchange.headerLine("WWW-Authenticate", "Bearer");
    private static final byte[] VARY = Exchange.headerLine("Vary", "Origin");
    private static final byte[] EXPOSED = Exchange.headerLine(
            "Access-Control-Expose-Headers",
            "ETag, Content-Range, Retry-After, Readshape-Served-From, Readshape-Age-Millis");
    private static final byte[] PREFLIGHT = new Buffer()
            .put(Exchange.headerLine("Access-Control-Allow-Methods", "GET, POST"))
            .put(
                    Exchange.headerLine(
                            "Access-Control-Allow-Headers",
                            "Authorization, Cache-Control, Content-Type, Idempotency-Key, If-None-Match, Last-Event-ID, Prefer"))
            .put(Exchange.headerLine("Access-Control-Max-Age", "3600"))
            .toArray();

    /** Throws unless the request may be served. Returns false where it was a browser's preflight, now answered. */
    boolean admit(Exchange exchange) {
        Headers headers = exchange.request().headers();
        String origin = headers.get("Origin");
        boolean invited = origin != null && access.allowsOrigin(origin);
        if (access.allowsAnyOtherOrigin()) {
            exchange.putLasting(VARY);
        }
        if (origin != null && invited) {
            exchange.putLasting(Exchange.headerLine("Access-Control-Allow-Origin", origin));
            exchange.putLasting(EXPOSED);
            if (exchange.request().method().equals(HttpMethod.OPTIONS)) {
                exchange.headers().put(PREFLIGHT);
                exchange.respond(HttpResponseStatus.NO_CONTENT, new byte[0]);
                return false;
            }
        }
        if (access.needsToken()) {
            requireToken(exchange);
        } else {
            refuseOtherSites(headers, origin, invited);
        }
        return true;
    }

    private void requireToken(Exchange exchange) {
        String header = exchange.request().headers().get("Authorization", "");
        try {
            if (!header.regionMatches(true, 0, BEARER, 0, BEARER.length())) {
                throw new ReadshapeException(
                        ErrorCode.UNAUTHORIZED,
                        "this server needs a token",
                        "send `Authorization: Bearer` with the value of READSHAPE_TOKEN");
            }
            exchange.setTenant(
                    access.identify(header.substring(BEARER.length()).strip().getBytes(ISO_8859_1)));
        } catch (ReadshapeException e) {
            exchange.putLasting(CHALLENGE);
            throw e;
        }
    }

    /** A browser on this machine can be made to call loopback, by a page's script or under a rebound name. */
    private static void refuseOtherSites(Headers headers, @Nullable String origin, boolean invited) {
        String host = headers.get("Host", "localhost");
        if (!isLoopback(host)) {
            throw new ReadshapeException(
                    ErrorCode.FORBIDDEN,
                    "without a token, this server answers only requests that are for localhost",
                    "call it as 127.0.0.1, or set READSHAPE_TOKEN");
        }
        if (!invited && (origin == null ? isEmbeddedElsewhere(headers) : !isOwn(origin, host))) {
            throw new ReadshapeException(
                    ErrorCode.FORBIDDEN,
                    "without a token, this server answers no page from another origin",
                    "allow the origin with --cors, or call the server from your back end");
        }
    }

    /** A script or object tag sends no origin, and whether it loads tells the page that a key exists. */
    private static boolean isEmbeddedElsewhere(Headers headers) {
        return headers.get("Sec-Fetch-Site", "").endsWith("-site")
                && !headers.get("Sec-Fetch-Dest", "").equals("document");
    }

    private static boolean isOwn(String origin, String host) {
        return origin.equalsIgnoreCase("http://" + host) || origin.equalsIgnoreCase("https://" + host);
    }

    private static boolean isLoopback(String host) {
        return host.startsWith("127.0.0.1:")
                || host.startsWith("localhost:")
                || host.equals("localhost")
                || LOOPBACK_HOST.matcher(host).matches();
    }
}
