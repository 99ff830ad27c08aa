package dev.readshape.bench.storage;

import dev.readshape.bench.harness.Bench;
import dev.readshape.bench.harness.Comparison;
import dev.readshape.bench.harness.Machine;
import dev.readshape.bench.harness.Metric;
import dev.readshape.bench.harness.Trial;
import dev.readshape.bench.parcels.Parcels;
import dev.readshape.bench.parcels.RedisCopy;
import dev.readshape.bench.parcels.Source;
import dev.readshape.testkit.ReadshapeProcess;
import dev.readshape.testkit.RedisServer;

/**
 * How much more resident memory a server with more documents takes, per document. The difference between two newly
 * loaded servers leaves out what each needs when empty. No garbage collection is forced.
 */
public final class Memory implements Comparison {
    @Override
    public String name() {
        return "memory";
    }

    @Override
    public void run(Bench bench) throws Exception {
        int many = bench.scale(1_000_000);
        int few = many / 10 * 3;
        try (Parcels small = Source.of(bench).parcels(few);
                Parcels large = Source.of(bench).parcels(many);
                RedisCopy smallCopy = new RedisCopy(small);
                RedisCopy largeCopy = new RedisCopy(large)) {
            double added = many - few;
            String work = "Resident memory per added document, from %,d to %,d".formatted(few, many);
            bench.contest(Metric.cost(work, "bytes"))
                    .warmUps(0)
                    .readshape(Trial.of(() -> (readshapeBytes(large) - readshapeBytes(small)) / added))
                    .peer("Redis", Trial.of(() -> (redisBytes(largeCopy) - redisBytes(smallCopy)) / added), 2)
                    .run();
        }
    }

    private static long readshapeBytes(Parcels parcels) {
        try (ReadshapeProcess readshape = parcels.setUpReadshape()) {
            readshape.serve();
            parcels.checkSample(readshape);
            long bytes = Machine.residentBytes(readshape.pid());
            readshape.stop();
            readshape.run("teardown").orThrow();
            return bytes;
        }
    }

    static long redisBytes(RedisCopy copy) {
        try (RedisServer redis = RedisServer.launch()) {
            copy.loadInto(redis);
            copy.check(redis);
            return Machine.residentBytes(redis.pid());
        }
    }
}
