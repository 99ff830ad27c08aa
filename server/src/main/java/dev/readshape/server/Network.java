package dev.readshape.server;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.ResourceLeakDetector;
import io.netty.util.concurrent.GlobalEventExecutor;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The event loops, and the ports that they listen on. */
public final class Network implements AutoCloseable {
    /** The event that asks a connection to finish what it has begun, and then to close. */
    public static final Object STOP = new Object();

    private static final int BACKLOG = 4096;
    private static final WriteBufferWaterMark UNSENT_BYTES = new WriteBufferWaterMark(8 << 10, 16 << 10);

    /** Linux would otherwise keep up to 4 MiB for each client that does not read. */
    private static final long KERNEL_UNSENT_BYTES = 128 << 10;

    private static final Duration STOP_TIME = Duration.ofSeconds(10);

    private final Access access;
    private final Traffic traffic;
    private final @Nullable Tls tls;
    private final ChannelGroup ports = new DefaultChannelGroup(GlobalEventExecutor.INSTANCE);
    private final ChannelGroup clients = new DefaultChannelGroup(GlobalEventExecutor.INSTANCE);
    private final EventLoopGroup loops =
            new Loops(Epoll.isAvailable() ? HalfClosingEpoll.newFactory() : NioIoHandler.newFactory());

    public Network(Access access) {
        this(access, Limits.DEFAULT, null);
    }

    public Network(Access access, Limits limits, @Nullable Tls tls) {
        this.access = access;
        this.traffic = new Traffic(limits);
        this.tls = tls;
        ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.DISABLED);
    }

    public Access access() {
        return access;
    }

    public Traffic traffic() {
        return traffic;
    }

    /** Null where the ports have no certificate. */
    public @Nullable Tls tls() {
        return tls;
    }

    /** Flushes a channel once every connection of its loop that was ready has been read. Call it on that loop. */
    public static void flushSoon(Channel channel) {
        LoopState.current().flushSoon(channel);
    }

    /** Returns the address as bound, which differs where port 0 was asked for. */
    public Address listen(Address address, Function<Channel, Connection> protocol) {
        access.checkListening(address);
        return bind(address, channel -> {
            if (tls != null) {
                channel.pipeline().addLast(tls.handler(channel));
            }
            channel.pipeline().addLast(protocol.apply(channel));
        });
    }

    /** The same for a protocol that sees to encryption and to who may connect by itself. */
    public Address bind(Address address, Consumer<Channel> setUp) {
        ChannelFuture bound = new ServerBootstrap()
                .group(loops)
                .channel(Epoll.isAvailable() ? EpollServerSocketChannel.class : NioServerSocketChannel.class)
                .option(ChannelOption.SO_BACKLOG, BACKLOG)
                .childOption(ChannelOption.ALLOW_HALF_CLOSURE, true)
                .childOption(ChannelOption.SO_KEEPALIVE, true)
                .childOption(ChannelOption.WRITE_BUFFER_WATER_MARK, UNSENT_BYTES)
                .childOption(EpollChannelOption.TCP_NOTSENT_LOWAT, Epoll.isAvailable() ? KERNEL_UNSENT_BYTES : null)
                .childHandler(new ChannelInitializer<Channel>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        clients.add(channel);
                        setUp.accept(channel);
                    }
                })
                .bind(address.resolve())
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new ReadshapeException(
                    ErrorCode.CONFLICT,
                    "cannot listen on %s: %s".formatted(address, bound.cause().getMessage()),
                    "stop whatever is using it, or choose another address",
                    bound.cause());
        }
        ports.add(bound.channel());
        return new Address(address.host(), ((InetSocketAddress) bound.channel().localAddress()).getPort());
    }

    /** Takes no more connections, and gives the requests in flight some time to finish. */
    @Override
    public void close() {
        if (loops.isShuttingDown()) {
            return;
        }
        ports.close().awaitUninterruptibly();
        clients.forEach(client -> client.pipeline().fireUserEventTriggered(STOP));
        clients.newCloseFuture().awaitUninterruptibly(STOP_TIME.toMillis());
        loops.shutdownGracefully(0, 2, TimeUnit.SECONDS).awaitUninterruptibly();
    }
}
