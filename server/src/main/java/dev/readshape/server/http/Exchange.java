package dev.readshape.server.http;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.engine.Engine;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.spec.ShapeKind;
import dev.readshape.plan.value.Buffer;
import dev.readshape.server.Connection;
import dev.readshape.server.JsonBodies;
import dev.readshape.server.Traffic;
import dev.readshape.server.tenant.Grant;
import dev.readshape.server.tenant.Grants;
import dev.readshape.server.tenant.Tenant;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.lang.System.Logger.Level;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** One request and its response. It belongs to the connection's event loop, and must be answered exactly once. */
public final class Exchange {
    public static final byte[] JSON = headerLine("Content-Type", "application/json");

    private static final System.Logger LOG = System.getLogger(Exchange.class.getName());
    private static final byte[] OK_LINE = statusLine(HttpResponseStatus.OK);
    private static final byte[] CONTENT_LENGTH = "Content-Length: ".getBytes(US_ASCII);
    private static final byte[] CHUNKED = headerLine("Transfer-Encoding", "chunked");
    private static final byte[] CLOSE = headerLine("Connection", "close");
    private static final byte[] KEEP_ALIVE = headerLine("Connection", "keep-alive");

    /** The body of every error. */
    public record Failure(String code, String message, String hint) {
        public static Failure of(ReadshapeException failure) {
            return new Failure(failure.code().id(), failure.getMessage(), failure.hint());
        }
    }

    private final HttpConnection connection;
    private final Request request;
    private final Buffer headers;
    private int lastingHeaderBytes;
    private boolean answered;
    private @Nullable Tenant tenant;
    private Grant grant = Grant.ALL;

    Exchange(HttpConnection connection, Request request, Buffer headers) {
        this.connection = connection;
        this.request = request;
        this.headers = headers;
    }

    /** A header, rendered beforehand. Neither part may hold a user's text. */
    public static byte[] headerLine(String name, String value) {
        return (name + ": " + value + "\r\n").getBytes(US_ASCII);
    }

    public Request request() {
        return request;
    }

    /** Null for a client that may use everything. */
    public @Nullable Tenant tenant() {
        return tenant;
    }

    public void setTenant(@Nullable Tenant tenant) {
        this.tenant = tenant;
    }

    /** What the client may read of the shape that it asks for. The response is sent only if that still holds. */
    public Grant grant(Grants grants, ShapeKind kind, String name) {
        grant = grants.of(tenant, kind, name);
        return grant;
    }

    /** A failure as this client may see it. */
    public Failure describe(ReadshapeException failure) {
        return Failure.of(tenant == null ? failure : Tenant.redacted(failure));
    }

    public Traffic traffic() {
        return connection.traffic();
    }

    /** The connection's event loop. To answer from there, use {@link #after}. */
    public Executor executor() {
        return connection.executor();
    }

    /** The response's header lines so far, to add to. */
    public Buffer headers() {
        return headers;
    }

    /** Adds a header that stays if the request fails. A failure drops those that come after it. */
    public void putLasting(byte[] headerLine) {
        lastingHeaderBytes = headers.put(headerLine).length();
    }

    public void respondJson(HttpResponseStatus status, Object value) {
        byte[] json = JsonBodies.write(value).getBytes(UTF_8);
        respondJson(status, json, json.length);
    }

    /** For JSON that is already written. */
    public void respondJson(HttpResponseStatus status, byte[] json, int length) {
        headers.put(JSON);
        respond(status, json, length);
    }

    public void respond(HttpResponseStatus status, byte[] body) {
        respond(status, body, body.length);
    }

    /** The body is copied, so its array can be reused at once. */
    public void respond(HttpResponseStatus status, byte[] body, int length) {
        grant.confirm();
        boolean hasBody =
                !status.equals(HttpResponseStatus.NOT_MODIFIED) && !status.equals(HttpResponseStatus.NO_CONTENT);
        int sent = hasBody && !request.isHead() ? length : 0;
        connection.requireRoomFor(sent);
        if (hasBody) {
            headers.put(CONTENT_LENGTH).putDecimal(length).put('\r').put('\n');
        }
        boolean keepAlive = writeHead(status, true);
        connection.output().put(body, 0, sent);
        connection.finish(keepAlive);
    }

    /** Sends the status and the headers now, and the body as fast as it is produced and the client reads it. */
    public void stream(HttpResponseStatus status, BodyChunks body) {
        try {
            grant.confirm();
        } catch (ReadshapeException e) {
            body.close();
            throw e;
        }
        connection.makeRoomFor(request, body);
        boolean framed = !request.isHttp10();
        if (framed) {
            headers.put(CHUNKED);
        }
        boolean keepAlive = writeHead(status, framed);
        connection.begin(new StreamedBody(connection, body, framed, keepAlive));
        if (request.isHead()) {
            connection.finish(keepAlive);
        }
    }

    public void fail(Throwable cause) {
        ReadshapeException failure = ReadshapeException.of(cause);
        HttpResponseStatus status = statusOf(failure.code());
        if (failure.code() == ErrorCode.INTERNAL) {
            LOG.log(Level.ERROR, "a request failed", cause);
        }
        if (answered) {
            connection.finish(false);
            return;
        }
        grant = Grant.ALL; // A failure shows nothing of the shape.
        headers.truncate(lastingHeaderBytes);
        if (status.equals(HttpResponseStatus.SERVICE_UNAVAILABLE)) {
            headers.put(headerLine("Retry-After", "1"));
        }
        respondJson(status, describe(failure));
    }

    /** Carries on, back on the event loop, once the future is done. Any failure becomes the response. */
    public <T> void after(CompletableFuture<T> future, Consumer<T> next) {
        if (future.isDone()) {
            carryOn(future, next);
        } else {
            connection.after(future, (result, failure) -> carryOn(future, next));
        }
    }

    /** See {@link Connection#fetch}. */
    public <T> CompletableFuture<T> fetch(Supplier<Optional<T>> briefly, Supplier<CompletableFuture<T>> patiently) {
        return connection.fetch(briefly, patiently);
    }

    /** See {@link Connection#syncShapes}. */
    public CompletableFuture<Boolean> syncShapes(Engine engine) {
        return connection.syncShapes(engine);
    }

    /** See {@link Connection#whenClientLeaves}. */
    public void whenClientLeaves(Runnable action) {
        connection.whenClientLeaves(action);
    }

    /** See {@link Connection#paced}. */
    public <T> CompletableFuture<T> paced(CompletableFuture<T> future, ToLongFunction<T> bytes) {
        return connection.paced(future, bytes);
    }

    private <T> void carryOn(CompletableFuture<T> done, Consumer<T> next) {
        try {
            next.accept(done.join());
        } catch (RuntimeException | OutOfMemoryError e) {
            fail(e);
        }
    }

    /** Returns whether the connection outlives this response. */
    private boolean writeHead(HttpResponseStatus status, boolean delimited) {
        answered = true;
        connection.traffic().httpResponses(status.code() / 100).increment();
        boolean keepAlive = delimited && request.keepsAlive() && connection.takesMoreRequests();
        if (!keepAlive || request.isHttp10()) {
            headers.put(keepAlive ? KEEP_ALIVE : CLOSE);
        }
        headers.put('\r').put('\n');
        connection
                .output()
                .put(status.equals(HttpResponseStatus.OK) ? OK_LINE : statusLine(status))
                .put(headers.array(), 0, headers.length());
        return keepAlive;
    }

    private static HttpResponseStatus statusOf(ErrorCode code) {
        return switch (code) {
            case INVALID_ARGUMENT, INVALID_MODEL -> HttpResponseStatus.BAD_REQUEST;
            case UNAUTHORIZED -> HttpResponseStatus.UNAUTHORIZED;
            case FORBIDDEN -> HttpResponseStatus.FORBIDDEN;
            case NOT_FOUND -> HttpResponseStatus.NOT_FOUND;
            case METHOD_NOT_ALLOWED -> HttpResponseStatus.METHOD_NOT_ALLOWED;
            case CONFLICT -> HttpResponseStatus.CONFLICT;
            case TOO_LARGE -> HttpResponseStatus.REQUEST_ENTITY_TOO_LARGE;
            case QUERY_FAILED, INTERNAL -> HttpResponseStatus.INTERNAL_SERVER_ERROR;
            case SHAPE_BROKEN, SOURCE_NOT_READY, SOURCE_UNAVAILABLE, OVERLOADED, STORAGE_FAILED ->
                HttpResponseStatus.SERVICE_UNAVAILABLE;
        };
    }

    private static byte[] statusLine(HttpResponseStatus status) {
        return ("HTTP/1.1 " + status + "\r\n").getBytes(US_ASCII);
    }
}
