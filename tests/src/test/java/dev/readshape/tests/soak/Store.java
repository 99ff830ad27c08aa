package dev.readshape.tests.soak;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import dev.readshape.plan.work.Waits;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.KafkaServer;
import dev.readshape.testkit.MongoServer;
import dev.readshape.testkit.PostgresServer;
import dev.readshape.testkit.RedisServer;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.bson.Document;
import redis.clients.jedis.Jedis;

/**
 * The server behind a sink, which the sites share.
 *
 * @param place gives a site, by its name and its bank, a place of its own there
 */
record Store(Kind kind, Runnable kill, Runnable start, BiFunction<String, Bank, Copy> place) {
    enum Kind {
        REDIS,
        MONGODB,
        KAFKA,
        TABLE;

        Store launch() {
            return switch (this) {
                case REDIS -> redis();
                case MONGODB -> mongodb();
                case KAFKA -> kafka();
                case TABLE -> table();
            };
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * One site's accounts in a store.
     *
     * @param kind the model's word for the store
     * @param documents reads them with the store's own client
     */
    record Copy(String kind, String address, Supplier<Map<Integer, JsonNode>> documents) {
        private static final Duration PATIENCE = Duration.ofMinutes(3);

        /** An entry of a {@code sinks} section. */
        String model() {
            return "  to_%1$s: {%1$s: \"%2$s\", documents: [account]}\n".formatted(kind, address);
        }

        void awaitEqual(Map<Integer, JsonNode> expected) {
            long deadline = Waits.deadline(PATIENCE);
            while (!documents.get().equals(expected)) {
                if (Waits.hasPassed(deadline)) {
                    assertThat(documents.get()).as(address).containsExactlyInAnyOrderEntriesOf(expected);
                }
                Waits.sleep(Duration.ofMillis(250));
            }
        }
    }

    /** It saves nothing, so it comes back empty. */
    private static Store redis() {
        RedisServer server = RedisServer.launch();
        AtomicInteger databases = new AtomicInteger();
        return new Store(Kind.REDIS, server::kill, server::start, (site, bank) -> {
            String url = server.url() + "/" + databases.getAndIncrement();
            return new Copy("redis", url, () -> {
                try (Jedis client = new Jedis(URI.create(url), 60_000)) {
                    return client.keys("account:*").stream()
                            .collect(Collectors.toMap(
                                    key -> Integer.valueOf(key.substring("account:".length())),
                                    key -> Json.parse(client.get(key))));
                }
            });
        });
    }

    private static Store mongodb() {
        MongoServer server = MongoServer.launch();
        return new Store(Kind.MONGODB, server::kill, server::start, (site, bank) -> {
            String url = "mongodb://" + server.address() + "/" + site;
            return new Copy("mongodb", url, () -> {
                Map<Integer, JsonNode> documents = new HashMap<>();
                try (MongoClient client = MongoClients.create(url)) {
                    for (Document document :
                            client.getDatabase(site).getCollection("account").find()) {
                        int id = ((Number) document.remove("_id")).intValue();
                        documents.put(id, Json.parse(document.toJson()));
                    }
                }
                return documents;
            });
        });
    }

    private static Store kafka() {
        KafkaServer server = KafkaServer.launchSmall();
        return new Store(
                Kind.KAFKA,
                server::kill,
                server::start,
                (site, bank) -> new Copy(
                        "kafka",
                        "%s?topic.prefix=%s.&topic.partitions=1".formatted(server.address(), site),
                        new TopicReader(server.address(), site + ".account", bank)::documents));
    }

    private static Store table() {
        PostgresServer server = PostgresServer.launch(Map.of("fsync", "off"));
        return new Store(Kind.TABLE, server::crash, server::start, (site, bank) -> {
            Database database = server.newDatabase();
            return new Copy(
                    "postgres",
                    database.url(),
                    () -> database.number("SELECT count(to_regclass('readshape_sink.account'))") == 0
                            ? Map.of()
                            : database.rows("SELECT key, document FROM readshape_sink.account").stream()
                                    .collect(Collectors.toMap(
                                            row -> Integer.valueOf(row.get(0)), row -> Json.parse(row.get(1)))));
        });
    }
}
