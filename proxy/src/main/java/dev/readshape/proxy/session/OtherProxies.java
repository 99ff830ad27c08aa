package dev.readshape.proxy.session;

import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.work.ThreadMonitor;
import dev.readshape.plan.work.Waits;
import dev.readshape.plan.work.Worker;
import dev.readshape.postgres.ProxiedSource;
import java.lang.System.Logger.Level;
import java.time.Duration;

/** Looks out for another proxy on the same database, whose writes go around this one. Any thread. */
public final class OtherProxies implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(OtherProxies.class.getName());
    private static final Duration PERIOD = CommitHorizon.MOST_LAG.dividedBy(3);

    private final ProxiedSource source;
    private final Worker worker;

    /** When the last look began that found none. */
    private volatile long aloneNanos = System.nanoTime() - CommitHorizon.MOST_LAG.toNanos();

    private boolean wasAlone = true;

    public OtherProxies(ProxiedSource source, ThreadMonitor threads) {
        this.source = source;
        worker = new Worker(threads, "other-proxies", PERIOD, this::look);
    }

    /** Returns once every other proxy must have seen this one. */
    public void start() {
        look();
        worker.start();
        if (!wasAlone) {
            Waits.sleep(CommitHorizon.MOST_LAG);
        }
    }

    /** Whether there may be one. */
    public boolean mayExist() {
        return Waits.hasPassed(aloneNanos + CommitHorizon.MOST_LAG.toNanos());
    }

    @Override
    public void close() {
        worker.close();
    }

    private boolean look() {
        long start = System.nanoTime();
        try {
            boolean isAlone = source.countOtherProxies() == 0;
            aloneNanos = isAlone ? start : start - CommitHorizon.MOST_LAG.toNanos();
            if (isAlone != wasAlone) {
                LOG.log(
                        Level.INFO,
                        isAlone ? "the other proxy on the source has gone" : "there is another proxy on the source");
            }
            wasAlone = isAlone;
        } catch (ReadshapeException e) {
            LOG.log(Level.DEBUG, "the source is out of reach, which the status reports", e);
        }
        return false;
    }
}
