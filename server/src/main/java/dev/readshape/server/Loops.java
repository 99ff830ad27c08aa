package dev.readshape.server;

import io.netty.channel.IoEventLoop;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.RejectedExecutionHandlers;
import java.time.Duration;
import java.util.concurrent.Executor;

/**
 * The event loops: one for each core but one, as far as the heap can afford them. The spare core is for what their reads wait
 * for: the change stream, the workers, and a source on the same machine.
 */
final class Loops extends MultiThreadIoEventLoopGroup {
    /** How long a loop stays with one client, or with its queue of tasks, before it looks at the other sockets. */
    static final Duration TURN = Duration.ofMillis(10);

    /** Each loop may be making the largest answer, which passes through several copies. */
    private static final long HEAP_BYTES_PER_LOOP = 96 << 20;

    Loops(IoHandlerFactory transport) {
        super(count(), new DefaultThreadFactory("readshape-net", true), transport);
    }

    @Override
    protected IoEventLoop newChild(Executor executor, IoHandlerFactory transport, Object... unused) {
        return new SingleThreadIoEventLoop(
                this, executor, transport, Integer.MAX_VALUE, RejectedExecutionHandlers.reject(), TURN.toMillis());
    }

    private static int count() {
        Runtime runtime = Runtime.getRuntime();
        return (int)
                Math.max(1, Math.min(runtime.availableProcessors() - 1, runtime.maxMemory() / HEAP_BYTES_PER_LOOP));
    }
}
