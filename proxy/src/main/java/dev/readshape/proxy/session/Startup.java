package dev.readshape.proxy.session;

import dev.readshape.proxy.wire.Messages;
import dev.readshape.server.Network;
import dev.readshape.server.Tls;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.ssl.SslHandler;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Reads what a client sends before its login: requests for encryption, a cancel request, and the start-up message. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write reaches exceptionCaught.
public final class Startup extends ByteToMessageDecoder {
    private static final int CANCEL_REQUEST = 80_877_102;
    private static final int GSS_REQUEST = 80_877_104;
    private static final int MOST_BYTES = 10_000;
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final LoginParts parts;
    private boolean isDone;

    public Startup(LoginParts parts) {
        this.parts = parts;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        Channel client = context.channel();
        Future<?> timer = client.eventLoop().schedule(() -> client.close(), PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
        client.attr(Login.TIMER).set(timer);
        boolean isAdmitted = parts.connections().take(1);
        client.closeFuture().addListener(closed -> {
            timer.cancel(false);
            parts.connections().give(isAdmitted ? 1 : 0);
        });
        if (!parts.admission().takes(client)) {
            refuse(client, "28000", "the proxy takes no connection from this address", "Add it to --proxy-allow.");
        } else if (!isAdmitted) {
            refuse(
                    client,
                    "53300",
                    "the proxy has its most connections",
                    "Try again shortly, or raise --max-connections.");
        }
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf input, List<Object> unused) {
        if (isDone && input.readableBytes() > MOST_BYTES) {
            context.close();
        }
        if (isDone || input.readableBytes() < Integer.BYTES) {
            return;
        }
        int length = input.getInt(input.readerIndex());
        if (length < 2 * Integer.BYTES || length > MOST_BYTES) {
            refuse(
                    context.channel(),
                    "08P01",
                    "invalid length of startup packet",
                    "This port speaks PostgreSQL's protocol.");
        } else if (input.readableBytes() >= length) {
            byte[] packet = new byte[length];
            input.readBytes(packet);
            take(context, packet, input.isReadable());
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof ChannelInputShutdownEvent || Network.STOP.equals(event)) {
            context.close();
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        context.close();
    }

    private void take(ChannelHandlerContext context, byte[] packet, boolean hasMore) {
        Channel client = context.channel();
        int code = ByteBuffer.wrap(packet).getInt(Integer.BYTES);
        if (code != SourceConnector.TLS_REQUEST && code != GSS_REQUEST) {
            isDone = true;
            client.config().setAutoRead(false);
            parts.connector()
                    .connect(client)
                    .whenCompleteAsync(
                            (source, failure) -> connected(context, packet, code, source), client.eventLoop());
            return;
        }
        Tls tls = code == GSS_REQUEST ? null : parts.tls();
        // Whatever came before the handshake could be a stranger's.
        if (hasMore || client.pipeline().get(SslHandler.class) != null) {
            refuse(client, "08P01", "unexpected data around a request for encryption", "Wait for the answer to it.");
            return;
        }
        client.writeAndFlush(Unpooled.wrappedBuffer(new byte[] {(byte) (tls == null ? 'N' : 'S')}));
        if (tls != null) {
            client.pipeline().addFirst(tls.handler(client));
        }
    }

    private void connected(ChannelHandlerContext context, byte[] packet, int code, @Nullable Channel source) {
        Channel client = context.channel();
        if (source == null) {
            refuse(client, "08006", "the proxy cannot reach its source", "Run `readshape status`.");
        } else if (!client.isActive() && code != CANCEL_REQUEST) {
            source.close();
        } else if (code == CANCEL_REQUEST) {
            // The key is the source's own. The client waits for the connection to close.
            source.closeFuture().addListener(closed -> client.close());
            source.eventLoop().schedule(() -> source.close(), PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
            source.writeAndFlush(Unpooled.wrappedBuffer(packet));
        } else if (!parts.admission().isEncryptedEnough(client, source)) {
            source.close();
            refuse(
                    client,
                    "28000",
                    "the source is reached by TLS, so the proxy must be too",
                    "Connect with sslmode=require, and give the proxy --tls-cert.");
        } else {
            ConnectionPair pair = new ConnectionPair(client, source, each -> new Login(each, parts, packet));
            client.pipeline().remove(this);
            pair.run(() -> pair.source.send(packet));
        }
    }

    private void refuse(Channel client, String state, String message, String hint) {
        isDone = true;
        client.config().setAutoRead(false);
        client.writeAndFlush(Unpooled.wrappedBuffer(Messages.fatal(state, message, hint)))
                .addListener(ChannelFutureListener.CLOSE);
    }
}
