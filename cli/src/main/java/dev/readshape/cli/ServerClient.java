package dev.readshape.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.server.Json;
import dev.readshape.server.http.Exchange;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.util.Optional;

/** Calls a running server. */
record ServerClient(HttpOption http) {
    private static final int CONNECT_TIMEOUT_MILLIS = 5000;

    <T> T call(String method, String path, Class<T> answer) {
        try {
            HttpURLConnection connection = (HttpURLConnection)
                    URI.create("http://" + http.address() + path).toURL().openConnection(Proxy.NO_PROXY);
            connection.setRequestMethod(method);
            connection.setConnectTimeout(CONNECT_TIMEOUT_MILLIS);
            Optional.ofNullable(http.token())
                    .ifPresent(token -> connection.setRequestProperty("Authorization", "Bearer " + token.strip()));
            boolean succeeded = connection.getResponseCode() == HttpURLConnection.HTTP_OK;
            try (InputStream in = succeeded ? connection.getInputStream() : connection.getErrorStream()) {
                String body = in == null ? "" : new String(in.readAllBytes(), UTF_8);
                if (succeeded) {
                    return Json.read(answer, body);
                }
                Exchange.Failure failure = Json.read(Exchange.Failure.class, body);
                throw new ReadshapeException(ErrorCode.SOURCE_UNAVAILABLE, failure.message(), failure.hint());
            }
        } catch (IOException e) {
            throw new ReadshapeException(
                    ErrorCode.SOURCE_UNAVAILABLE,
                    "no Readshape server answers at %s: %s".formatted(http.address(), e.getMessage()),
                    "start one with `readshape serve`, or give its address with --http",
                    e);
        }
    }
}
