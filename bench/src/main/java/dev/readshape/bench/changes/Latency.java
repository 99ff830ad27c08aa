package dev.readshape.bench.changes;

import dev.readshape.bench.harness.Bench;
import dev.readshape.bench.harness.Comparison;
import dev.readshape.bench.harness.Metric;
import dev.readshape.bench.harness.Samples;
import dev.readshape.bench.harness.Stopwatch;
import dev.readshape.bench.harness.Trial;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.DoubleStream;

/**
 * From a commit's return until its event is visible. The writer keeps to its schedule whatever the follower does, so a
 * stall counts against every event that it delays.
 */
public final class Latency implements Comparison {
    static final int DEBEZIUM_POLL_MILLIS = 1;

    private static final int WRITES_PER_SECOND = 1_000;
    private static final int WRITES = 8 * WRITES_PER_SECOND;
    private static final int WARM_UP_WRITES = 100_000;
    private static final double LEAST_SHARE_OF_RATE = 0.95;

    private record Commit(long number, long nanos) {}

    @Override
    public String name() {
        return "latency";
    }

    @Override
    public void run(Bench bench) throws Exception {
        Rivals.meet(bench, bench.scale(300_000), DEBEZIUM_POLL_MILLIS, (readshape, debezium) -> {
            warmUp(readshape);
            warmUp(debezium);
            String work = "Commit to visible at %,d writes/s".formatted(WRITES_PER_SECOND);
            bench.contest(Metric.cost(work + ", p50", "ms"), Metric.cost(work + ", p99", "ms"))
                    .warmUps(2)
                    .readshape(trial(readshape, WRITES))
                    .peer(DebeziumFollower.NAME, trial(debezium, WRITES), 2, 2)
                    .run();
        });
    }

    static Trial trial(Follower follower, int writes) {
        return follower.turn(() -> {
            BlockingQueue<Commit> commits = new ArrayBlockingQueue<>(writes);
            ExecutorService observer = Executors.newSingleThreadExecutor();
            try {
                Future<Samples> observed = observer.submit(() -> observeMillis(follower, commits, writes));
                write(follower.events(), commits, writes);
                Samples millis = observed.get();
                return List.of(millis.median(), millis.quantile(0.99));
            } finally {
                observer.shutdownNow();
            }
        });
    }

    /** The measured rate alone would take minutes to get either JVM's code compiled. */
    static void warmUp(Follower follower) throws SQLException, IOException {
        follower.events().writeMany(WARM_UP_WRITES, 1);
        follower.catchUp();
    }

    private static void write(Events events, BlockingQueue<Commit> commits, int writes) throws SQLException {
        Stopwatch stopwatch = Stopwatch.start();
        for (int i = 0; i < writes; i++) {
            long dueNanos = stopwatch.startNanos() + i * 1_000_000_000L / WRITES_PER_SECOND;
            while (System.nanoTime() < dueNanos) {
                LockSupport.parkNanos(dueNanos - System.nanoTime());
            }
            long number = events.writeOne();
            commits.add(new Commit(number, System.nanoTime()));
        }
        double rate = writes / stopwatch.seconds();
        if (rate < LEAST_SHARE_OF_RATE * WRITES_PER_SECOND) {
            throw new IllegalStateException("this machine committed only %.0f writes/s".formatted(rate));
        }
    }

    private static Samples observeMillis(Follower follower, BlockingQueue<Commit> commits, int writes)
            throws InterruptedException, IOException {
        DoubleStream.Builder millis = DoubleStream.builder();
        for (int i = 0; i < writes; i++) {
            Commit commit = commits.take();
            // A follower can have an event before its writer has heard of the commit.
            millis.add(Math.max(0, follower.awaitVisible(commit.number()) - commit.nanos()) / 1e6);
        }
        return new Samples(millis.build());
    }
}
