package dev.readshape.server.api;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.server.Access;
import dev.readshape.server.http.Exchange;
import dev.readshape.server.http.Request;
import io.netty.handler.codec.http.HttpHeaderNames;
import java.util.regex.Pattern;

/** Lets a request in, or throws. */
record Gate(Access access) {
    private static final String BEARER = "Bearer ";
    private static final Pattern LOOPBACK_HOST =
            Pattern.compile("(?i)(127(\\.\\d{1,3}){3}|([\\w-]+\\.)*localhost\\.?|\\[::1])(:\\d+)?");
    private static final byte[] CHALLENGE = Exchange.headerLine("WWW-Authenticate", "Bearer");

    void admit(Exchange exchange) {
        if (access.needsToken()) {
            requireToken(exchange);
        } else {
            refuseOtherSites(exchange.request());
        }
    }

    private void requireToken(Exchange exchange) {
        String header = exchange.request().headers().get(HttpHeaderNames.AUTHORIZATION, "");
        boolean bearer = header.regionMatches(true, 0, BEARER, 0, BEARER.length());
        if (!bearer || !access.accepts(header.substring(BEARER.length()).strip().getBytes(ISO_8859_1))) {
            exchange.putLasting(CHALLENGE);
            throw new ReadshapeException(
                    ErrorCode.UNAUTHORIZED,
                    bearer ? "the token is wrong" : "this server needs a token",
                    "send `Authorization: Bearer` with the value of READSHAPE_TOKEN");
        }
    }

    /** A browser on this machine can be made to call loopback, by a page's script or under a rebound name. */
    private static void refuseOtherSites(Request request) {
        String host = request.headers().get(HttpHeaderNames.HOST, "localhost");
        String origin = request.headers().get(HttpHeaderNames.ORIGIN);
        if (!isLoopback(host) || (origin != null && !origin.equalsIgnoreCase("http://" + host))) {
            throw new ReadshapeException(
                    ErrorCode.FORBIDDEN,
                    "without a token, this server answers only requests that are for localhost and come from no other site",
                    "call it as 127.0.0.1, or set READSHAPE_TOKEN");
        }
    }

    private static boolean isLoopback(String host) {
        return host.startsWith("127.0.0.1:")
                || host.startsWith("localhost:")
                || host.equals("localhost")
                || LOOPBACK_HOST.matcher(host).matches();
    }
}
