package dev.readshape.server.http;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.readshape.engine.value.Buffer;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.codec.TooLongFrameException;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One client. Requests are answered one at a time and in order. While one waits, or the client is not reading its
 * responses, nothing more is read from it.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write reaches exceptionCaught.
public final class HttpConnection extends ChannelInboundHandlerAdapter {
    private static final int MOST_LINE_BYTES = 16 << 10;
    private static final int MOST_HEADER_BYTES = 16 << 10;
    private static final int MOST_BODY_BYTES = 4 << 20;
    private static final byte[] NO_BODY = new byte[0];
    private static final byte[] CONTINUE = "HTTP/1.1 100 Continue\r\n\r\n".getBytes(US_ASCII);

    /** A request, or the reason to refuse it and hang up. */
    private record Received(Request request, @Nullable ReadshapeException refusal) {}

    private final Consumer<Exchange> handler;
    private final Deque<Received> received = new ArrayDeque<>(2);
    private final Buffer headers = new Buffer();
    private @Nullable HttpRequest head;
    private @Nullable Buffer body;
    private boolean answering;
    private boolean inputEnded;

    private HttpConnection(Consumer<Exchange> handler) {
        this.handler = handler;
    }

    /** Makes a new connection speak HTTP. The handler runs on its event loop, and must not block. */
    public static void install(ChannelPipeline pipeline, Consumer<Exchange> handler) {
        HttpDecoderConfig limits =
                new HttpDecoderConfig().setMaxInitialLineLength(MOST_LINE_BYTES).setMaxHeaderSize(MOST_HEADER_BYTES);
        pipeline.addLast(new HttpRequestDecoder(limits), new HttpConnection(handler));
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        try {
            if (!inputEnded) {
                receive(context, (HttpObject) message);
            }
        } finally {
            ReferenceCountUtil.release(message);
        }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        resume(context);
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        if (context.channel().isWritable()) {
            context.executor().execute(() -> resume(context));
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof ChannelInputShutdownEvent) {
            inputEnded = true;
            resume(context);
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        context.close(context.voidPromise());
    }

    /** Answers what has been received, as far as that is possible now, with one flush for all of it. */
    void resume(ChannelHandlerContext context) {
        while (!answering && !received.isEmpty() && context.channel().isWritable()) {
            Received next = received.remove();
            Exchange exchange = new Exchange(this, context, next.request(), headers.clear());
            answering = true;
            if (next.refusal() == null) {
                exchange.run(() -> handler.accept(exchange));
            } else {
                exchange.fail(next.refusal());
            }
        }
        context.flush();
        if (inputEnded && !answering && received.isEmpty()) {
            hangUp(context);
        }
        if (context.channel().config().isAutoRead() != received.isEmpty()) {
            context.channel().config().setAutoRead(received.isEmpty());
        }
    }

    void finish(ChannelHandlerContext context, ByteBuf response, boolean keepAlive) {
        context.write(response, context.voidPromise());
        answering = false;
        if (!keepAlive) {
            inputEnded = true;
            received.clear();
        }
    }

    private void receive(ChannelHandlerContext context, HttpObject part) {
        if (part instanceof HttpRequest next) {
            head = next;
            body = null;
        }
        HttpRequest current = requireNonNull(head);
        if (part.decoderResult().isFailure()) {
            refuse(current, malformed(part.decoderResult().cause()));
        } else if (part instanceof HttpContent content) {
            append(current, content);
        } else if (HttpUtil.getContentLength(current, 0L) > MOST_BODY_BYTES) {
            refuse(current, bodyTooLarge());
        } else if (HttpUtil.is100ContinueExpected(current) && !answering && received.isEmpty()) {
            context.write(Unpooled.wrappedBuffer(CONTINUE), context.voidPromise());
        }
    }

    private void append(HttpRequest current, HttpContent content) {
        int bytes = content.content().readableBytes();
        if (bytes > 0) {
            body = body == null ? new Buffer() : body;
            if (body.length() + bytes > MOST_BODY_BYTES) {
                refuse(current, bodyTooLarge());
                return;
            }
            int at = body.extend(bytes);
            content.content().readBytes(body.array(), at, bytes);
        }
        if (content instanceof LastHttpContent) {
            received.add(new Received(new Request(current, body == null ? NO_BODY : body.toArray()), null));
            body = null;
        }
    }

    private void refuse(HttpRequest request, ReadshapeException reason) {
        HttpUtil.setKeepAlive(request, false);
        received.add(new Received(new Request(request, NO_BODY), reason));
        inputEnded = true;
    }

    private static void hangUp(ChannelHandlerContext context) {
        context.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
    }

    private static ReadshapeException malformed(Throwable cause) {
        return cause instanceof TooLongFrameException
                ? new ReadshapeException(
                        ErrorCode.TOO_LARGE,
                        "the URL or the headers take more than 16 KiB",
                        "send long keys in a POST body")
                : new ReadshapeException(
                        ErrorCode.INVALID_ARGUMENT,
                        "the request is not valid HTTP/1.1",
                        "percent-encode the URL, and use plain HTTP");
    }

    private static ReadshapeException bodyTooLarge() {
        return new ReadshapeException(
                ErrorCode.TOO_LARGE, "the body takes more than 4 MiB", "split it into several requests");
    }
}
