package dev.readshape.bench.storage;

import dev.readshape.bench.harness.Bench;
import dev.readshape.bench.harness.Comparison;
import dev.readshape.bench.harness.Metric;
import dev.readshape.bench.harness.Stopwatch;
import dev.readshape.bench.harness.Trial;
import dev.readshape.bench.parcels.Parcels;
import dev.readshape.bench.parcels.RedisCopy;
import dev.readshape.bench.parcels.Source;
import dev.readshape.testkit.ReadshapeProcess;
import dev.readshape.testkit.RedisServer;

/** After a clean stop, from starting the process until its first right answer. Both read from the page cache. */
public final class Restart implements Comparison {
    @Override
    public String name() {
        return "restart";
    }

    @Override
    public void run(Bench bench) throws Exception {
        try (Parcels parcels = Source.of(bench).parcels(bench.scale(1_000_000));
                RedisCopy copy = new RedisCopy(parcels);
                RedisServer redis = savedAndStopped(copy);
                ReadshapeProcess readshape = parcels.setUpReadshape()) {
            readshape.serve();
            readshape.stop();

            String work = "Restart with %,d documents, JVM start included".formatted(parcels.shipments());
            // The JVM's start weighs less as the data grows.
            double goal = parcels.shipments() < 5_000_000 ? 2 : 5;
            bench.contest(Metric.cost(work, "s"))
                    .readshape(Trial.of(() -> readshapeSeconds(parcels, readshape)))
                    .peer("Redis", Trial.of(() -> redisSeconds(parcels, copy, redis)), goal)
                    .run();
        }
    }

    static RedisServer savedAndStopped(RedisCopy copy) {
        // An uncompressed file loads faster.
        RedisServer redis = RedisServer.launch("--rdbcompression", "no");
        copy.loadInto(redis);
        redis.call("SAVE");
        redis.stop();
        return redis;
    }

    static double redisSeconds(Parcels parcels, RedisCopy copy, RedisServer redis) {
        Stopwatch stopwatch = Stopwatch.start();
        redis.start();
        String answer = RedisCopy.served(redis, parcels.lastTrackingNo());
        double seconds = stopwatch.seconds();
        parcels.check(parcels.lastTrackingNo(), answer);
        copy.check(redis);
        redis.stop();
        return seconds;
    }

    private static double readshapeSeconds(Parcels parcels, ReadshapeProcess readshape) {
        Stopwatch stopwatch = Stopwatch.start();
        readshape.serve();
        String answer = Parcels.served(readshape, parcels.lastTrackingNo());
        double seconds = stopwatch.seconds();
        parcels.check(parcels.lastTrackingNo(), answer);
        parcels.checkSample(readshape);
        readshape.stop();
        return seconds;
    }
}
