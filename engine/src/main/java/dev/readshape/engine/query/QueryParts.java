package dev.readshape.engine.query;

import dev.readshape.engine.evaluate.QueryLayout;
import dev.readshape.engine.fetch.Fetcher;
import dev.readshape.engine.fetch.Rebuilder;
import dev.readshape.engine.follow.Supervisor;
import dev.readshape.engine.memory.Memory;
import dev.readshape.plan.source.Description;
import dev.readshape.plan.source.Source;
import dev.readshape.plan.work.Tasks;
import dev.readshape.plan.work.Worker;
import java.time.Duration;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** What all of an engine's queries share, with the threads that they run on. */
public final class QueryParts implements AutoCloseable {
    private static final int THREADS = 8;
    private static final Duration CLOCK_PERIOD = Duration.ofSeconds(1);

    final Supervisor supervisor;
    final Memory memory;
    final Fetcher fetcher;
    final SourceClock clock;
    final QueryFills fills;
    final Tasks tasks = new Tasks("sql", THREADS);

    /** Held for a long evaluation. One that a write overtakes makes the writer wait, so two must not overlap. */
    final Lock longEvaluation = new ReentrantLock(true);

    private final Worker clockReader;

    public QueryParts(Source source, Supervisor supervisor, Memory memory, Fetcher fetcher, Rebuilder rebuilder) {
        this.supervisor = supervisor;
        this.memory = memory;
        this.fetcher = fetcher;
        clock = new SourceClock(source);
        fills = new QueryFills(this, rebuilder);
        clockReader = new Worker("source-clock", CLOCK_PERIOD, this::readClock);
    }

    public void start() {
        fills.start();
        clockReader.start();
    }

    @Override
    public void close() {
        tasks.close();
        fills.close();
        clockReader.stop();
    }

    private boolean readClock() {
        if (memory.shapes().stream()
                .anyMatch(shape -> shape.viewSet() instanceof QueryLayout query
                        && query.clockUse() != Description.ClockUse.NONE)) {
            clock.read();
        }
        return false;
    }
}
