package dev.readshape.proxy.session;

import dev.readshape.plan.work.Tasks;
import dev.readshape.postgres.ProxiedSource;
import dev.readshape.server.Address;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Opens a client's own connection to the source, on the client's event loop, and encrypts it as the source's URL says. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write reaches exceptionCaught.
public final class SourceConnector {
    static final int TLS_REQUEST = 80_877_103;

    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final ProxiedSource source;
    private final @Nullable Address upstream;
    private final Tasks lookups;

    /** The upstream is null unless sessions go elsewhere than Readshape's own do, as to a pooler. */
    public SourceConnector(ProxiedSource source, @Nullable Address upstream, Tasks lookups) {
        this.source = source;
        this.upstream = upstream;
        this.lookups = lookups;
    }

    CompletableFuture<Channel> connect(Channel client) {
        InetSocketAddress named = upstream == null
                ? source.server().orElse(null)
                : InetSocketAddress.createUnresolved(upstream.host(), upstream.port());
        if (named == null) {
            return CompletableFuture.failedFuture(
                    new IOException("none of the source's hosts is known to be the primary"));
        }
        return lookups.submit(() -> new InetSocketAddress(named.getHostString(), named.getPort()))
                .thenComposeAsync(address -> connect(client, address), client.eventLoop());
    }

    /** As in libpq, a failed handshake is followed by an attempt without TLS, unless the mode demands it. */
    private CompletableFuture<Channel> connect(Channel client, InetSocketAddress address) {
        return attempt(client, address, source.asksForTls())
                .exceptionallyCompose(failure -> failure instanceof SSLException && !source.needsTls()
                        ? attempt(client, address, false)
                        : CompletableFuture.failedFuture(failure));
    }

    private CompletableFuture<Channel> attempt(Channel client, InetSocketAddress address, boolean asksForTls) {
        CompletableFuture<Channel> connected = new CompletableFuture<>();
        ChannelFuture attempt = new Bootstrap()
                .group(client.eventLoop())
                .channel(client.getClass())
                .disableResolver()
                .option(ChannelOption.SO_KEEPALIVE, true)
                .handler(new Negotiation(address, asksForTls, connected))
                .connect(address);
        Channel channel = attempt.channel();
        attempt.addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
        Future<?> timer =
                client.eventLoop().schedule(() -> channel.close(), PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
        channel.closeFuture().addListener(closed -> connected.completeExceptionally(new ClosedChannelException()));
        connected.whenComplete((same, failure) -> timer.cancel(false));
        return connected;
    }

    private final class Negotiation extends SimpleChannelInboundHandler<ByteBuf> {
        private final InetSocketAddress address;
        private final boolean asksForTls;
        private final CompletableFuture<Channel> connected;

        Negotiation(InetSocketAddress address, boolean asksForTls, CompletableFuture<Channel> connected) {
            this.address = address;
            this.asksForTls = asksForTls;
            this.connected = connected;
        }

        @Override
        public void channelActive(ChannelHandlerContext context) {
            if (asksForTls) {
                context.writeAndFlush(Unpooled.copyInt(2 * Integer.BYTES, TLS_REQUEST));
            } else {
                connected.complete(context.channel());
            }
        }

        /** Anything after the one byte could be a stranger's. */
        @Override
        protected void channelRead0(ChannelHandlerContext context, ByteBuf reply) {
            int answer = reply.readableBytes() == 1 && !connected.isDone() ? reply.readByte() : 0;
            if (answer == 'S') {
                SslHandler tls = new SslHandler(source.newTlsEngine(address));
                context.pipeline().addFirst(tls);
                tls.handshakeFuture().addListener(shaken -> {
                    if (shaken.isSuccess()) {
                        connected.complete(context.channel());
                    } else {
                        connected.completeExceptionally(shaken.cause());
                    }
                });
            } else if (answer == 'N' && !source.needsTls()) {
                connected.complete(context.channel());
            } else {
                context.close();
            }
        }

        /** Once the connection is in use, what arrives is for the next handler. */
        @Override
        public boolean acceptInboundMessage(Object message) {
            return !connected.isDone();
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            context.close();
        }
    }
}
