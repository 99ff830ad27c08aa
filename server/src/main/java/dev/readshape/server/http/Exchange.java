package dev.readshape.server.http;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.engine.value.Buffer;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.server.Json;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import java.lang.System.Logger.Level;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** One request and its response. It belongs to the connection's event loop, and must be answered exactly once. */
public final class Exchange {
    public static final byte[] JSON = headerLine("Content-Type", "application/json");

    private static final System.Logger LOG = System.getLogger(Exchange.class.getName());
    private static final byte[] OK_LINE = statusLine(HttpResponseStatus.OK);
    private static final byte[] CONTENT_LENGTH = "Content-Length: ".getBytes(US_ASCII);
    private static final byte[] CLOSE = headerLine("Connection", "close");
    private static final byte[] KEEP_ALIVE = headerLine("Connection", "keep-alive");

    /** The body of every error. */
    public record Failure(String code, String message, String hint) {}

    private final HttpConnection connection;
    private final ChannelHandlerContext context;
    private final Request request;
    private final Buffer headers;

    Exchange(HttpConnection connection, ChannelHandlerContext context, Request request, Buffer headers) {
        this.connection = connection;
        this.context = context;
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

    /** The response's header lines so far, to add to. */
    public Buffer headers() {
        return headers;
    }

    public void respondJson(HttpResponseStatus status, Object value) {
        headers.put(JSON);
        respond(status, Json.write(value).getBytes(UTF_8));
    }

    public void respond(HttpResponseStatus status, byte[] body) {
        respond(status, body, body.length);
    }

    /** The body is copied, so its array can be reused at once. */
    public void respond(HttpResponseStatus status, byte[] body, int length) {
        boolean keepAlive = HttpUtil.isKeepAlive(request.head());
        if (!keepAlive || request.head().protocolVersion().equals(HttpVersion.HTTP_1_0)) {
            headers.put(keepAlive ? KEEP_ALIVE : CLOSE);
        }
        boolean hasBody =
                !status.equals(HttpResponseStatus.NOT_MODIFIED) && !status.equals(HttpResponseStatus.NO_CONTENT);
        if (hasBody) {
            headers.put(CONTENT_LENGTH).putDecimal(length).put('\r').put('\n');
        }
        headers.put('\r').put('\n');
        int sent = hasBody && !request.head().method().equals(HttpMethod.HEAD) ? length : 0;
        byte[] statusLine = status.equals(HttpResponseStatus.OK) ? OK_LINE : statusLine(status);
        ByteBuf response = context.alloc()
                .ioBuffer(statusLine.length + headers.length() + sent)
                .writeBytes(statusLine)
                .writeBytes(headers.array(), 0, headers.length())
                .writeBytes(body, 0, sent);
        connection.finish(context, response, keepAlive);
    }

    public void fail(Throwable cause) {
        ReadshapeException failure = ReadshapeException.of(cause);
        HttpResponseStatus status = statusOf(failure.code());
        if (failure.code() == ErrorCode.INTERNAL) {
            LOG.log(Level.ERROR, "a request failed", cause);
        } else if (status.equals(HttpResponseStatus.SERVICE_UNAVAILABLE)) {
            headers.put(headerLine("Retry-After", "1"));
        }
        respondJson(status, new Failure(failure.code().id(), failure.getMessage(), failure.hint()));
    }

    /** Carries on, back on the event loop, once the future is done. Any failure becomes the response. */
    public <T> void after(CompletableFuture<T> future, Consumer<T> next) {
        var unused = future.whenCompleteAsync(
                (result, failure) -> {
                    run(failure == null ? () -> next.accept(result) : () -> fail(failure));
                    connection.resume(context);
                },
                context.executor());
    }

    void run(Runnable step) {
        try {
            step.run();
        } catch (RuntimeException | OutOfMemoryError e) {
            fail(e);
        }
    }

    private static HttpResponseStatus statusOf(ErrorCode code) {
        return switch (code) {
            case INVALID_ARGUMENT -> HttpResponseStatus.BAD_REQUEST;
            case UNAUTHORIZED -> HttpResponseStatus.UNAUTHORIZED;
            case FORBIDDEN -> HttpResponseStatus.FORBIDDEN;
            case NOT_FOUND -> HttpResponseStatus.NOT_FOUND;
            case METHOD_NOT_ALLOWED -> HttpResponseStatus.METHOD_NOT_ALLOWED;
            case CONFLICT -> HttpResponseStatus.CONFLICT;
            case TOO_LARGE -> HttpResponseStatus.REQUEST_ENTITY_TOO_LARGE;
            case INVALID_MODEL, QUERY_FAILED, INTERNAL -> HttpResponseStatus.INTERNAL_SERVER_ERROR;
            case SHAPE_BROKEN, SOURCE_NOT_READY, SOURCE_UNAVAILABLE, OVERLOADED, STORAGE_FAILED ->
                HttpResponseStatus.SERVICE_UNAVAILABLE;
        };
    }

    private static byte[] statusLine(HttpResponseStatus status) {
        return ("HTTP/1.1 " + status + "\r\n").getBytes(US_ASCII);
    }
}
