package dev.readshape.server;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.ResourceLeakDetector;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** The event loops, one for each core, and the ports that they listen on. */
public final class Network implements AutoCloseable {
    private static final int BACKLOG = 4096;

    private final Access access;
    private final EventLoopGroup loops = new MultiThreadIoEventLoopGroup(
            Runtime.getRuntime().availableProcessors(),
            new DefaultThreadFactory("readshape-net", true),
            Epoll.isAvailable() ? EpollIoHandler.newFactory() : NioIoHandler.newFactory());

    public Network(Access access) {
        this.access = access;
        ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.DISABLED);
    }

    public Access access() {
        return access;
    }

    /** Returns the address as bound, which differs where port 0 was asked for. */
    public Address listen(Address address, Consumer<ChannelPipeline> protocol) {
        access.checkListening(address);
        ChannelFuture bound = new ServerBootstrap()
                .group(loops)
                .channel(Epoll.isAvailable() ? EpollServerSocketChannel.class : NioServerSocketChannel.class)
                .option(ChannelOption.SO_BACKLOG, BACKLOG)
                .childOption(ChannelOption.ALLOW_HALF_CLOSURE, true)
                .childHandler(new ChannelInitializer<Channel>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        protocol.accept(channel.pipeline());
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
        return new Address(address.host(), ((InetSocketAddress) bound.channel().localAddress()).getPort());
    }

    @Override
    public void close() {
        loops.shutdownGracefully(0, 2, TimeUnit.SECONDS).awaitUninterruptibly();
    }
}
