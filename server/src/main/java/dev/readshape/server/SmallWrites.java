package dev.readshape.server;

import dev.readshape.plan.value.Buffer;
import io.netty.channel.Channel;
import io.netty.channel.unix.Socket;
import io.netty.channel.unix.UnixChannel;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * One event loop's short answers that have yet to leave. They go straight to their sockets, since Netty's buffer and queue for
 * each would cost as much as the look-up. What a socket does not take at once is left to Netty.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write reaches exceptionCaught.
final class SmallWrites {
    private static final int MOST_BYTES_EACH = 8 << 10;
    private static final int MOST_BYTES = 64 << 10;

    private record Write(UnixChannel channel, int from, int to) {}

    private final ByteBuffer bytes = ByteBuffer.allocateDirect(MOST_BYTES);
    private final Queue<Write> writes = new ArrayDeque<>();

    /** Whether what is written to the channel reaches its socket unchanged. */
    static boolean canTake(Channel channel) {
        return channel instanceof UnixChannel && channel.pipeline().get(SslHandler.class) == null;
    }

    /** Returns whether there was room. Call {@link #send} before writing to the channel in any other way. */
    boolean add(Channel channel, Buffer output) {
        int from = bytes.position();
        if (output.length() > Math.min(MOST_BYTES_EACH, bytes.remaining())) {
            return false;
        }
        writes.add(new Write(
                (UnixChannel) channel,
                from,
                bytes.put(output.array(), 0, output.length()).position()));
        return true;
    }

    void send() {
        for (Write write = writes.poll(); write != null; write = writes.poll()) {
            send(write.channel(), write.from(), write.to());
        }
        bytes.clear();
    }

    private void send(UnixChannel channel, int from, int to) {
        try {
            // Nothing may overtake what Netty still has.
            boolean isIdle = channel.isActive()
                    && channel.bytesBeforeUnwritable() > channel.config().getWriteBufferHighWaterMark();
            int at = isIdle ? from + ((Socket) channel.fd()).send(bytes, from, to) : from;
            if (at < to) {
                channel.writeAndFlush(
                        channel.alloc().ioBuffer(to - at).writeBytes(bytes.slice(at, to - at)), channel.voidPromise());
            }
        } catch (IOException e) {
            channel.close();
        }
    }
}
