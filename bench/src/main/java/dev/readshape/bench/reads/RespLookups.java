package dev.readshape.bench.reads;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.readshape.bench.harness.Bench;
import dev.readshape.bench.harness.Comparison;
import dev.readshape.bench.harness.Machine;
import dev.readshape.bench.harness.Metric;
import dev.readshape.bench.harness.Trial;
import dev.readshape.bench.parcels.Parcels;
import dev.readshape.bench.parcels.RedisCopy;
import dev.readshape.bench.parcels.Source;
import dev.readshape.testkit.Child;
import dev.readshape.testkit.Loopback;
import dev.readshape.testkit.ReadshapeProcess;
import dev.readshape.testkit.RedisServer;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** Look-ups by random key over the Redis protocol on one core, beside Redis holding the same documents as strings. */
public final class RespLookups implements Comparison {
    private static final int DEPTH = 32;
    private static final String PER_CPU_SECOND = "look-ups per server CPU second";
    private static final Duration TURN = Duration.ofSeconds(1);

    /** On one core the JIT compiler competes with the requests, and takes about twice this long to finish. */
    private static final Duration COMPILE_TIME = Duration.ofSeconds(4);

    @Override
    public String name() {
        return "resp";
    }

    @Override
    public void run(Bench bench) throws Exception {
        long ownPid = ProcessHandle.current().pid();
        String allCores = Machine.coresOf(ownPid);
        int port = Loopback.freePort();
        try (Parcels parcels = Source.of(bench).parcels(bench.scale(300_000));
                RedisCopy copy = new RedisCopy(parcels);
                RedisServer redis = RedisServer.launch();
                ReadshapeProcess readshape = parcels.setUpReadshape()) {
            copy.loadInto(redis);
            Machine.confine(redis.pid(), Machine.SERVER_CORE);
            readshape.onCores(Machine.SERVER_CORE).serve("--resp", Integer.toString(port));
            Machine.confine(ownPid, Machine.CLIENT_CORE);
            RespLoad load = new RespLoad(parcels.shipments());
            load.run(port, readshape.pid(), 1, COMPILE_TIME);
            load.run(port, readshape.pid(), DEPTH, COMPILE_TIME);

            String work = "GET among %,d documents, one core, ".formatted(parcels.shipments());
            bench.contest(
                            Metric.rate(work + "one at a time", "look-ups/s"),
                            Metric.rate(work + "pipelines of " + DEPTH, PER_CPU_SECOND))
                    .readshape(trial(load, parcels, port, readshape.pid()))
                    .peer("Redis", trial(load, parcels, redis.port(), redis.pid()), 1, 3)
                    .run();

            long budgetBytes = bytesWithNoneToSpare(readshape);
            readshape.stop();
            readshape.serve("--resp", Integer.toString(port), "--memory", Long.toString(budgetBytes));
            load.run(port, readshape.pid(), DEPTH, COMPILE_TIME.multipliedBy(2));
            bench.contest(Metric.rate("The same pipelines, with no room to keep documents rendered", PER_CPU_SECOND))
                    .readshape(Trial.of(() -> {
                        parcels.checkSample(readshape);
                        return load.run(port, readshape.pid(), DEPTH, TURN).perCpuSecond();
                    }))
                    .peer(
                            "Redis",
                            Trial.of(() -> load.run(redis.port(), redis.pid(), DEPTH, TURN)
                                    .perCpuSecond()),
                            1.5)
                    .run();
        } finally {
            Machine.confine(ownPid, allCores);
        }
    }

    private static long bytesWithNoneToSpare(ReadshapeProcess readshape) throws IOException {
        JsonNode status =
                new ObjectMapper().readTree(readshape.http().get("/v1/status").orThrow());
        return status.requiredAt("/shapes/0/memoryBytes").asLong() * 21 / 20;
    }

    private static Trial trial(RespLoad load, Parcels parcels, int port, long pid) {
        return () -> {
            parcels.checkSample(trackingNo -> Child.run(List.of(
                            "redis-cli",
                            "-h",
                            Loopback.HOST,
                            "-p",
                            Integer.toString(port),
                            "GET",
                            "tracking:" + trackingNo))
                    .orThrow());
            return List.of(
                    load.run(port, pid, 1, TURN).perSecond(),
                    load.run(port, pid, DEPTH, TURN).perCpuSecond());
        };
    }
}
