package dev.readshape.examples.shipments;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.jr.ob.JSON;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Calls the service's Readshape over HTTP, from any thread. A server that is busy is asked again. */
public final class Client {
    private static final JSON MAPPER = JSON.std.with(JSON.Feature.USE_BIG_DECIMAL_FOR_FLOATS);
    private static final int TIMEOUT_MILLIS = 120_000;
    private static final int MOST_ATTEMPTS = 10;
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(1);

    private final URI server;
    private final @Nullable String token;

    /** The server is a URL such as {@code http://127.0.0.1:7470}. */
    public Client(URI server, @Nullable String token) {
        this.server = server;
        this.token = token;
    }

    String get(String path) throws IOException {
        return send(path, null);
    }

    <T> List<T> rows(Class<T> type, String path) throws IOException {
        return MAPPER.listOfFrom(type, get(path));
    }

    void post(String path, Object body) throws IOException {
        send(path, MAPPER.asBytes(body));
    }

    private String send(String path, byte @Nullable [] body) throws IOException {
        for (int attempt = 1; ; attempt++) {
            HttpURLConnection call = open(path, body);
            int status = call.getResponseCode();
            String answer;
            try (InputStream in = status < 400 ? call.getInputStream() : call.getErrorStream()) {
                answer = in == null ? "" : new String(in.readAllBytes(), UTF_8);
            }
            if (status < 300) {
                return answer;
            }
            if (status != HttpURLConnection.HTTP_UNAVAILABLE || attempt == MOST_ATTEMPTS) {
                throw new IOException("%s answered %d: %s".formatted(path, status, answer));
            }
            pause();
        }
    }

    private HttpURLConnection open(String path, byte @Nullable [] body) throws IOException {
        HttpURLConnection call =
                (HttpURLConnection) server.resolve(path).toURL().openConnection(Proxy.NO_PROXY);
        call.setConnectTimeout(TIMEOUT_MILLIS);
        call.setReadTimeout(TIMEOUT_MILLIS);
        call.setInstanceFollowRedirects(false);
        if (token != null && !token.isBlank()) {
            call.setRequestProperty("Authorization", "Bearer " + token.strip());
        }
        if (body != null) {
            call.setRequestProperty("Content-Type", "application/json");
            call.setDoOutput(true);
            try (OutputStream out = call.getOutputStream()) {
                out.write(body);
            }
        }
        return call;
    }

    private static void pause() throws InterruptedIOException {
        try {
            Thread.sleep(RETRY_PAUSE.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("stopped while the server was busy");
        }
    }
}
