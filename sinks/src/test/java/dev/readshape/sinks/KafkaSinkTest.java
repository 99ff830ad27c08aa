package dev.readshape.sinks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.readshape.engine.fetch.Verification;
import dev.readshape.engine.fetch.VerifyProgress;
import dev.readshape.examples.shipments.Generator;
import dev.readshape.examples.shipments.Shipments;
import dev.readshape.plan.work.Waits;
import dev.readshape.planner.Planner;
import dev.readshape.sinks.delivery.Sinks;
import dev.readshape.testkit.Await;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.KafkaServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.bson.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KafkaSinkTest extends SinkContract<KafkaSinkTest.Topics> {
    record Topics(KafkaServer server) implements Store {
        @Override
        public String kind() {
            return "kafka";
        }

        @Override
        public String address() {
            return server.address() + "?topic.partitions=2";
        }

        /** A topic keeps history, so this also checks that no key ever goes back to an older version. */
        @Override
        public Map<String, String> documents(String shape) {
            Map<String, String> documents = new HashMap<>();
            Map<String, Integer> versions = new HashMap<>();
            for (ConsumerRecord<String, String> record : records(shape)) {
                documents.compute(record.key(), (key, old) -> record.value());
                int version = record.value() == null
                        ? -1
                        : Document.parse(record.value()).getInteger("version", -1);
                if (version >= 0) {
                    assertThat(version).as(record.key()).isGreaterThanOrEqualTo(versions.getOrDefault(record.key(), 0));
                    versions.put(record.key(), version);
                }
            }
            return documents;
        }

        @Override
        public void crash() {
            server.kill();
            server.start();
        }

        @Override
        public void empty(String shape) {
            try (Admin admin = Admin.create(settings())) {
                admin.deleteTopics(List.of("readshape." + shape))
                        .all()
                        .toCompletionStage()
                        .toCompletableFuture()
                        .join();
            }
            Waits.sleep(Duration.ofMillis(300));
        }

        @Override
        public void put(String shape, String key, String json) {
            try (var producer = new KafkaProducer<>(settings(), new StringSerializer(), new StringSerializer())) {
                assertThat(producer.send(new ProducerRecord<>("readshape." + shape, key, json)))
                        .succeedsWithin(Duration.ofMinutes(1));
            }
        }

        @Override
        public void close() {
            server.close();
        }

        Map<String, Object> settings() {
            return Map.of(
                    "bootstrap.servers",
                    server.address(),
                    "allow.auto.create.topics",
                    false,
                    "auto.offset.reset",
                    "earliest",
                    "isolation.level",
                    "read_committed",
                    "fetch.max.wait.ms",
                    10);
        }

        List<ConsumerRecord<String, String>> records(String shape) {
            try (var consumer = new KafkaConsumer<>(settings(), new StringDeserializer(), new StringDeserializer())) {
                List<TopicPartition> partitions = consumer.partitionsFor("readshape." + shape).stream()
                        .map(partition -> new TopicPartition(partition.topic(), partition.partition()))
                        .toList();
                consumer.assign(partitions);
                // A commit returns before its markers are written.
                Waits.sleep(Duration.ofMillis(100));
                List<ConsumerRecord<String, String>> records = new ArrayList<>();
                consumer.endOffsets(partitions).forEach((partition, end) -> {
                    while (consumer.position(partition) < end) {
                        consumer.poll(Duration.ofMillis(10)).forEach(records::add);
                    }
                });
                return records;
            }
        }
    }

    @Override
    Topics launch() {
        return new Topics(KafkaServer.launchSecure(certificate, PASSWORD));
    }

    @Test
    void aRejectedDocumentBlocksNothing() {
        assertRejectionBlocksNothing(() -> {}, "UPDATE parcel SET note = repeat('x', 2000000) WHERE id = 1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "delete", "compact"})
    void refusesATopicThatHoldsSomebodyElsesRecords(String policy) throws Exception {
        createTopic(policy);
        store.put(shop.shape, Shop.code(1), OLD_DOCUMENT);
        assertRefused("did not write");
        assertThat(policy()).isEqualTo(policy.isEmpty() ? "delete" : policy);
    }

    @Test
    void leavesTheSettingsOfAnEmptyTopicThatSomebodyConfigured() throws Exception {
        createTopic("delete");
        assertRefused("not compacted");
        assertThat(policy()).isEqualTo("delete");
    }

    @Test
    void carriesOnInATopicThatItWroteWithoutHeaders() throws Exception {
        createTopic("compact");
        Map<String, Object> settings = new HashMap<>(store.settings());
        settings.put("transactional.id", "readshape." + shop.shape);
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>("readshape." + shop.shape, "old", OLD_DOCUMENT))
                    .get();
            producer.commitTransaction();
        }
        try (Instance instance = new Instance(model())) {
            instance.deliver();
            shop.assertConverges(store);
        }
    }

    @Test
    void compactsATopicThatAClientHadTheBrokerCreateAndWritesOneRecordForEachChange() throws Exception {
        createTopic("");
        try (Instance instance = new Instance(model())) {
            instance.deliver();
            shop.database.execute("DELETE FROM parcel WHERE id = 1; UPDATE parcel SET hidden = false");
            instance.deliver();
        }
        assertThat(policy()).isEqualTo("compact");
        assertThat(store.records(shop.shape))
                .hasSize(61)
                .last()
                .returns(Shop.code(0), ConsumerRecord::key)
                .returns(null, ConsumerRecord::value);
    }

    @Test
    void saysSoWhenAddedPartitionsStrandOldVersions() throws Exception {
        try (Admin admin = Admin.create(store.settings());
                Instance instance = new Instance(model())) {
            instance.deliver();
            admin.createPartitions(Map.of("readshape." + shop.shape, NewPartitions.increaseTo(3)))
                    .all()
                    .get();
            Await.until(
                    "the sink reports it",
                    () -> String.valueOf(instance.status().problem()).contains("gained partitions"));
            assertThat(instance.engine
                            .feature(Sinks.class)
                            .verify(false, new VerifyProgress())
                            .get(0)
                            .different())
                    .isPositive();

            store.empty(shop.shape);
            shop.assertConverges(store);
        }
    }

    @Test
    void shapesThatShareATransactionalIdDoNotShutEachOtherOut() {
        Path model = shop.folder.write("two.yaml", """
                source: %s
                documents: {ids: {from: parcel, fields: [id]}, codes: {from: parcel, fields: [code]}}
                sinks: {out: {kafka: "%s&transactional.id=ours", documents: [ids, codes]}}
                """.formatted(shop.database.url(), store.address()));
        Instance.setUp(model, Instance.NAME);
        try (Instance instance = new Instance(model)) {
            instance.deliver();
            shop.database.execute("INSERT INTO parcel (code) VALUES ('late')");
            instance.deliver();
            assertThat(instance.engine.feature(Sinks.class).verify(false, new VerifyProgress()))
                    .extracting(Verification::different)
                    .containsExactly(0L, 0L);
        }
    }

    /** The plan samples the documents' size from the source. One day's changes are then made, each delivered alone. */
    @Test
    void producesTheBytesThatThePlanPredicts() throws Exception {
        int shipments = 30;
        try (Database database = Database.Kind.POSTGRES.create()) {
            new Generator(1000, 1).fill(database.jdbcUrl());
            Path model = shop.folder.write(
                    "parcels.yaml",
                    Shipments.model().replace("${DATABASE_URL}", database.url())
                            + """
                    sinks:
                      out: {kafka: "%s", documents: [tracking]}
                    workload:
                      tables: {shipment: {inserts: %d/d}, event: {inserts: %d/d}}
                      sinks: {out: {retain: 1d, replicas: 1}}
                    """.formatted(store.address(), shipments, shipments * Shipments.EVENTS_PER_SHIPMENT));
            Instance.setUp(model, Instance.NAME);
            try (Instance instance = new Instance(model)) {
                Document plan = new Document(Planner.plan(instance.engine.model(), instance.source));
                double planned = 1e9
                        * Document.parse(plan.toJson())
                                .getEmbedded(List.of("sinks", "out", "stored_gb"), Number.class)
                                .doubleValue();
                instance.deliver();
                for (int number = 1; number <= shipments; number++) {
                    repeatLifeOf(Shipments.trackingNo(number), database, instance);
                }
                long produced = store.records("tracking").stream()
                        .filter(record -> record.key().endsWith("b"))
                        .mapToLong(record -> record.serializedKeySize() + record.serializedValueSize())
                        .sum();
                assertThat((double) produced).isCloseTo(planned, withinPercentage(15));
            }
        }
    }

    private static void repeatLifeOf(String trackingNo, Database database, Instance instance) {
        String original = " WHERE tracking_no = '" + trackingNo + "'";
        database.execute(
                "INSERT INTO shipment SELECT tracking_no || 'b', seller_id, tariff, weight_g, destination, created_at FROM shipment"
                        + original);
        instance.deliver();
        for (int seq = 1; seq <= Shipments.EVENTS_PER_SHIPMENT; seq++) {
            database.execute("INSERT INTO event SELECT tracking_no || 'b', seq, state, location, at FROM event"
                    + original + " AND seq = " + seq);
            instance.deliver();
        }
    }

    @Test
    void worksOverTlsWithAPassword() {
        String address = "kafka://app:" + PASSWORD + "@" + store.server().secureAddress();
        assertSecured(address + "?ssl.truststore.type=PEM&ssl.truststore.location=" + certificate.file(), address);
    }

    /** An empty policy leaves the topic with no settings of its own. */
    private void createTopic(String policy) throws Exception {
        NewTopic topic = new NewTopic("readshape." + shop.shape, 1, (short) 1)
                .configs(policy.isEmpty() ? Map.of() : Map.of("cleanup.policy", policy));
        try (Admin admin = Admin.create(store.settings())) {
            admin.createTopics(List.of(topic)).all().get();
            Await.until(
                    "the topic is there", () -> admin.listTopics().names().get().contains(topic.name()));
        }
    }

    private String policy() throws Exception {
        ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, "readshape." + shop.shape);
        try (Admin admin = Admin.create(store.settings())) {
            return admin.describeConfigs(List.of(topic))
                    .all()
                    .get()
                    .get(topic)
                    .get("cleanup.policy")
                    .value();
        }
    }
}
