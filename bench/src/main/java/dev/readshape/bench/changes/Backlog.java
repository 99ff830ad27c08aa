package dev.readshape.bench.changes;

import dev.readshape.bench.harness.Bench;
import dev.readshape.bench.harness.Comparison;
import dev.readshape.bench.harness.Metric;
import dev.readshape.bench.harness.Trial;
import dev.readshape.testkit.Child;
import java.util.ArrayList;
import java.util.List;

/** Events are written while a warm follower is paused. The clock runs from its release until it has caught up. */
public final class Backlog implements Comparison {
    static final int DEBEZIUM_POLL_MILLIS = 10;

    @Override
    public String name() {
        return "backlog";
    }

    @Override
    public void run(Bench bench) throws Exception {
        int shipments = bench.scale(300_000);
        Rivals.meet(bench, shipments, DEBEZIUM_POLL_MILLIS, (readshape, debezium) -> {
            bench.contest(metric(shipments / 100, 100))
                    .warmUps(2)
                    .readshape(trial(readshape, shipments / 100, 100))
                    .peer(DebeziumFollower.NAME, trial(debezium, shipments / 100, 100), 6)
                    .run();
            bench.contest(metric(shipments / 3, 1))
                    .readshape(trial(readshape, shipments / 3, 1))
                    .peer(DebeziumFollower.NAME, trial(debezium, shipments / 3, 1), 3)
                    .run();
        });
    }

    static Trial trial(Follower follower, int transactions, int rowsEach) {
        return follower.turn(Trial.of(() -> {
            List<Long> pipeline = pipelineOf(follower);
            Child.signal("STOP", pipeline);
            long releasedNanos;
            try {
                follower.events().writeMany(transactions, rowsEach);
            } finally {
                releasedNanos = System.nanoTime();
                Child.signal("CONT", pipeline);
            }
            return 1e9 * transactions * rowsEach / (follower.catchUp() - releasedNanos);
        }));
    }

    /** The follower and its WAL senders, which would otherwise get ahead by filling the socket's buffers. */
    private static List<Long> pipelineOf(Follower follower) {
        List<Long> pids = new ArrayList<>(List.of(follower.process().pid()));
        follower.events()
                .parcels()
                .database()
                .column(
                        "SELECT pid FROM pg_stat_activity WHERE backend_type = 'walsender' AND datname = current_database()")
                .forEach(pid -> pids.add(Long.valueOf(pid)));
        return pids;
    }

    private static Metric metric(int transactions, int rowsEach) {
        return Metric.rate("Backlog of %,d %d-row transactions".formatted(transactions, rowsEach), "rows/s");
    }
}
