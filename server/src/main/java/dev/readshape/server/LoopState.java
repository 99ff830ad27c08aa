package dev.readshape.server;

import dev.readshape.plan.value.Buffer;
import io.netty.channel.Channel;
import java.util.ArrayDeque;
import java.util.Queue;

/** What the connections of one event loop share. */
final class LoopState {
    private static final ThreadLocal<LoopState> STATES = ThreadLocal.withInitial(LoopState::new);

    final ReadBuffer input = new ReadBuffer();
    final Buffer output = new Buffer();
    final SourceWaits sourceWaits = new SourceWaits();

    private final Queue<Channel> unflushed = new ArrayDeque<>();
    private final Runnable flushAll = this::flushAll;

    private LoopState() {}

    static LoopState current() {
        return STATES.get();
    }

    /**
     * Flushes once every client that was ready has been read. Answers that leave together wake a client's thread once,
     * and waking it costs more than a look-up.
     */
    void flushSoon(Channel channel) {
        if (unflushed.isEmpty()) {
            channel.eventLoop().execute(flushAll);
        }
        unflushed.add(channel);
    }

    private void flushAll() {
        while (!unflushed.isEmpty()) {
            unflushed.remove().flush();
        }
    }
}
