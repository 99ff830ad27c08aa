package dev.readshape.server;

import io.netty.util.concurrent.FastThreadLocalThread;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;

/**
 * Keeps worker threads from making results faster than the event loops take them. A result is charged to its client
 * only once its loop has come to it, so without this a loop that is behind could have the whole heap queued up.
 */
final class Backpressure {
    private static final int MOST_QUEUED_BYTES = 8 << 20;

    private final Semaphore room = new Semaphore(MOST_QUEUED_BYTES, true);

    /** Call it just before a result goes to the loop. A loop's own thread never waits. */
    void awaitRoom(Executor loop, long resultBytes) {
        if (Thread.currentThread() instanceof FastThreadLocalThread) {
            return;
        }
        int share = (int) Math.min(resultBytes, MOST_QUEUED_BYTES);
        room.acquireUninterruptibly(share);
        try {
            loop.execute(() -> room.release(share));
        } catch (RejectedExecutionException stopped) {
            room.release(share);
        }
    }
}
