package dev.readshape.server.http;

import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Buffer;
import dev.readshape.server.Connection;
import dev.readshape.server.ReadBuffer;
import dev.readshape.server.Traffic;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpMethod;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One HTTP client. Its requests are answered one at a time and in order. */
public final class HttpConnection extends Connection {
    /** Stands for a request that could not be read, so that it can be answered. */
    private static final Request UNREAD = new Request(HttpMethod.GET, "/", true, new Headers("", 0), new byte[0], 0);

    private final Consumer<Exchange> handler;
    private final RequestReader reader = new RequestReader();
    private final Buffer headers = new Buffer();
    private @Nullable Exchange current;
    private @Nullable StreamedBody stream;
    private long streamBytes;

    /** The handler runs on the event loop, and must not block. */
    public HttpConnection(Channel channel, Traffic traffic, Consumer<Exchange> handler) {
        super(channel, traffic);
        this.handler = handler;
    }

    @Override
    protected boolean step(ReadBuffer input) {
        if (current != null) {
            return stream != null && stream.askForMore();
        }
        Request request = input.length() == 0 ? null : reader.read(input, output());
        if (request == null) {
            return false;
        }
        noteProgress();
        Exchange exchange = new Exchange(this, request, headers.clear());
        current = exchange;
        try {
            requireRoomToKeep(request.bytes());
            handler.accept(exchange);
        } catch (RuntimeException | OutOfMemoryError e) {
            exchange.fail(e);
        }
        return true;
    }

    @Override
    protected boolean isAnswering() {
        return current != null;
    }

    @Override
    protected long retainedBytes() {
        return current == null ? reader.retainedBytes() : current.request().bytes() + streamBytes;
    }

    @Override
    protected Duration idleLimit() {
        return traffic().limits().idle();
    }

    @Override
    protected void explain(ReadshapeException refusal) {
        new Exchange(this, UNREAD, headers.clear()).fail(refusal);
    }

    @Override
    protected void windDown() {
        if (stream != null) {
            stream.wrapUp();
        }
    }

    @Override
    protected void abandon() {
        finish(false);
    }

    boolean takesMoreRequests() {
        return !isStopping();
    }

    /** Refuses a body that could not be kept while it is sent. No body is too large for a server with nothing to do. */
    void makeRoomFor(Request request, BodyChunks body) {
        long bytes = Math.min(body.retainedBytes(), traffic().limits().inputBytes() / 2);
        try {
            requireRoomToKeep(request.bytes() + bytes);
        } catch (ReadshapeException e) {
            body.close();
            throw e;
        }
        streamBytes = bytes;
    }

    void begin(StreamedBody body) {
        stream = body;
        if (isStopping() || hasInputEnded()) {
            body.wrapUp();
        }
    }

    void finish(boolean keepAlive) {
        StreamedBody ended = stream;
        current = null;
        stream = null;
        streamBytes = 0;
        if (!keepAlive) {
            hangUp();
        }
        if (ended != null) {
            ended.close();
        }
    }
}
