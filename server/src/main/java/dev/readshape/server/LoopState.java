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

    private final SmallWrites smallWrites = new SmallWrites();
    private final Queue<Channel> unflushed = new ArrayDeque<>();
    private final Runnable flushAll = this::flushAll;
    private boolean isFlushDue;

    private LoopState() {}

    static LoopState current() {
        return STATES.get();
    }

    /**
     * Flushes once every client that was ready has been read. Answers that leave together wake a client's thread once,
     * and waking it costs more than a look-up.
     */
    void flushSoon(Channel channel) {
        scheduleFlush(channel);
        unflushed.add(channel);
    }

    /** The same for bytes that {@link SmallWrites} can take. Returns false where they are too many. */
    boolean sendSoon(Channel channel, Buffer bytes) {
        scheduleFlush(channel);
        return smallWrites.add(channel, bytes);
    }

    /** Sends now what was to be sent soon. */
    void sendSmallWrites() {
        smallWrites.send();
    }

    private void scheduleFlush(Channel channel) {
        if (!isFlushDue) {
            isFlushDue = true;
            channel.eventLoop().execute(flushAll);
        }
    }

    private void flushAll() {
        isFlushDue = false;
        smallWrites.send();
        while (!unflushed.isEmpty()) {
            unflushed.remove().flush();
        }
    }
}
