package dev.readshape.postgres;

import java.util.concurrent.locks.LockSupport;

/**
 * Lets a backlog gather in the socket. The server sends each message by itself, and spends half of its time waking a
 * reader who is always waiting. Ordinary traffic is too slow to cause a pause. One thread.
 */
final class BacklogPacer {
    private static final int MESSAGES = 1000;
    /** As many messages within this time are a backlog. */
    private static final long BACKLOG_NANOS = MESSAGES * 10_000L;
    /** Within this time, they were waiting already. */
    private static final long GATHERED_NANOS = MESSAGES * 1_500L;

    private static final long PAUSE_NANOS = 6_000_000;

    private int messages;
    private long startNanos = System.nanoTime();

    void noteMessage() {
        if (++messages == MESSAGES) {
            long tookNanos = System.nanoTime() - startNanos;
            if (tookNanos > GATHERED_NANOS && tookNanos < BACKLOG_NANOS) {
                LockSupport.parkNanos(PAUSE_NANOS);
            }
            messages = 0;
            startNanos = System.nanoTime();
        }
    }
}
