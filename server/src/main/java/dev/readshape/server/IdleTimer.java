package dev.readshape.server;

import io.netty.channel.Channel;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * How long a connection has been waiting for its client. It counts the checks that a timer makes, so that a request
 * need not read the clock. Each {@code await} notes one check, and tells whether the time is up.
 */
final class IdleTimer {
    private static final int CHECKS_PER_STALL = 4;

    private enum Awaited {
        REQUEST,
        REST_OF_REQUEST,
        READING
    }

    private final Duration period;
    private Awaited awaited = Awaited.REQUEST;
    private long checks;
    private long lastUnsentBytes;

    IdleTimer(Duration stall) {
        period = stall.dividedBy(CHECKS_PER_STALL);
    }

    void watch(Channel channel, Runnable check) {
        Future<?> timer = channel.eventLoop()
                .scheduleWithFixedDelay(check, period.toNanos(), period.toNanos(), TimeUnit.NANOSECONDS);
        channel.closeFuture().addListener(closed -> timer.cancel(false));
    }

    void renew() {
        checks = 0;
    }

    boolean awaitRequest(Duration idleLimit) {
        return period.multipliedBy(count(Awaited.REQUEST)).compareTo(idleLimit) >= 0;
    }

    boolean awaitRest() {
        return count(Awaited.REST_OF_REQUEST) >= CHECKS_PER_STALL;
    }

    boolean awaitReading(long unsentBytes) {
        if (unsentBytes != lastUnsentBytes) {
            lastUnsentBytes = unsentBytes;
            renew();
        }
        return count(Awaited.READING) >= CHECKS_PER_STALL;
    }

    private long count(Awaited now) {
        if (now != awaited) {
            awaited = now;
            renew();
        }
        return checks++;
    }
}
