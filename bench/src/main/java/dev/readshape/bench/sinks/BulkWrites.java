package dev.readshape.bench.sinks;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import dev.readshape.bench.harness.Bench;
import dev.readshape.bench.harness.Comparison;
import dev.readshape.bench.harness.Metric;
import dev.readshape.bench.harness.Stopwatch;
import dev.readshape.bench.harness.Trial;
import dev.readshape.bench.parcels.Parcels;
import dev.readshape.bench.parcels.Source;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.KafkaServer;
import dev.readshape.testkit.MongoServer;
import dev.readshape.testkit.PostgresServer;
import dev.readshape.testkit.RedisServer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One commit renames every seller, and so changes every document. The clock runs until the store has them all. The bare
 * client overwrites as many documents of the same size, and has nothing to find or to render.
 */
public final class BulkWrites implements Comparison {
    private static final int BATCH = 10_000;
    private static final double GOAL = 0.8;
    /** Held, because the log manager forgets a logger that nothing refers to. */
    static final List<java.util.logging.Logger> CLIENT_LOGS = Stream.of("org.apache.kafka", "org.mongodb", "com.zaxxer")
            .map(java.util.logging.Logger::getLogger)
            .toList();

    private record Store(String name, String kind, String address, int documents, int warmUps) {}

    @Override
    public String name() {
        return "sinks";
    }

    @Override
    public void run(Bench bench) throws Exception {
        CLIENT_LOGS.forEach(log -> log.setLevel(java.util.logging.Level.SEVERE));
        int documents = bench.scale(100_000);
        try (RedisServer redis = RedisServer.launch();
                BareRedis bare = new BareRedis(redis)) {
            compare(bench, new Store("Redis", "redis", redis.url(), documents, 3), bare);
        }
        try (PostgresServer postgres = PostgresServer.launch(
                        Map.of("shared_buffers", "1GB", "max_wal_size", "8GB", "autovacuum", "off"));
                Database database = postgres.newDatabase();
                BareTable bare = new BareTable(database)) {
            compare(bench, new Store("PostgreSQL", "postgres", database.url(), documents / 4, 1), bare);
        }
        try (KafkaServer kafka = KafkaServer.launch();
                BareKafka bare = new BareKafka(kafka)) {
            compare(bench, new Store("Kafka", "kafka", kafka.address(), documents, 4), bare);
        }
        try (MongoServer mongo = MongoServer.launch();
                BareMongo bare = new BareMongo(mongo)) {
            compare(
                    bench,
                    new Store(
                            "MongoDB",
                            "mongodb",
                            "mongodb://" + mongo.address() + "/bench",
                            Math.max(1000, documents / 25),
                            1),
                    bare);
        }
    }

    private static <D> void compare(Bench bench, Store store, BareClient<D> bare) throws Exception {
        try (Parcels parcels = Source.of(bench).parcels(store.documents());
                Pusher pusher = new Pusher(parcels, store.kind(), store.address())) {
            List<List<@Nullable String>> rows = parcels.database().rows(Parcels.DOCUMENTS);
            AtomicInteger turns = new AtomicInteger();
            bench.contest(Metric.rate(
                            "Rewriting %,d documents in %s".formatted(rows.size(), store.name()), "documents/s"))
                    .warmUps(store.warmUps())
                    .readshape(Trial.of(pusher::rewritePerSecond))
                    .peer("The bare client", Trial.of(() -> writePerSecond(bare, rows, turns.incrementAndGet())), GOAL)
                    .run();
            pusher.check();
        }
    }

    /** Each turn writes other values, since a store may skip a write that changes nothing. */
    private static <D> double writePerSecond(BareClient<D> bare, List<List<@Nullable String>> rows, int turn)
            throws Exception {
        List<D> documents = rows.stream()
                .map(row -> bare.prepare(
                        requireNonNull(row.get(0)),
                        requireNonNull(row.get(1)).replace("\"name\":\"", "\"name\":\"" + turn)))
                .toList();
        Stopwatch stopwatch = Stopwatch.start();
        bare.write(Lists.partition(documents, BATCH));
        return documents.size() / stopwatch.seconds();
    }
}
