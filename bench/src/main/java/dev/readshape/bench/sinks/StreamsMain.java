package dev.readshape.bench.sinks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.testkit.Child;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.KafkaServer;
import dev.readshape.testkit.TempFolder;
import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.RecordChangeEvent;
import io.debezium.engine.format.ChangeEventFormat;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.streams.KafkaStreams;

/**
 * Embedded Debezium and {@link StreamsJoin} in one JVM of their own. Debezium's topics carry only the new row, with no
 * envelope and no schema, and events are keyed by their shipment, which spares the join a repartitioning.
 */
final class StreamsMain implements DebeziumEngine.ChangeConsumer<RecordChangeEvent<SourceRecord>> {
    private final KafkaProducer<byte[], byte[]> producer;
    private final JsonConverter json = new JsonConverter();

    private StreamsMain(String kafka) {
        producer = BareKafka.producer(kafka);
        json.configure(Map.of("schemas.enable", false), false);
    }

    static Child start(Database database, KafkaServer kafka, TempFolder state) {
        return Child.start(Child.java(List.of(
                        "-XX:+UseParallelGC",
                        "-XX:+UseTransparentHugePages",
                        "-Xms3g",
                        "-Xmx3g",
                        StreamsMain.class.getName(),
                        database.url(),
                        kafka.address()))
                .directory(state.path().toFile()));
    }

    /** Takes the database's URL and the broker's address. */
    public static void main(String[] args) throws Exception {
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", args[1]))) {
            admin.createTopics(Stream.of(
                                    StreamsJoin.SELLERS, StreamsJoin.SHIPMENTS, StreamsJoin.EVENTS, StreamsJoin.OUTPUT)
                            .map(topic -> new NewTopic(topic, 1, (short) 1))
                            .toList())
                    .all()
                    .get();
        }
        new KafkaStreams(StreamsJoin.topology(), streamsSettings(args[1])).start();
        DebeziumEngine.create(ChangeEventFormat.of(Connect.class))
                .using(captureSettings(URI.create(args[0])))
                .notifying(new StreamsMain(args[1]))
                .build()
                .run();
        // The engine returns only when it has failed, and it has logged why.
        System.exit(1);
    }

    @Override
    public void handleBatch(
            List<RecordChangeEvent<SourceRecord>> changes,
            DebeziumEngine.RecordCommitter<RecordChangeEvent<SourceRecord>> committer)
            throws InterruptedException {
        for (RecordChangeEvent<SourceRecord> change : changes) {
            SourceRecord record = change.record();
            Struct key = (Struct) record.key();
            Struct row = record.value() == null ? null : ((Struct) record.value()).getStruct("after");
            var unused = producer.send(new ProducerRecord<>(
                    record.topic(),
                    key.get(key.schema().fields().get(0)).toString().getBytes(UTF_8),
                    row == null ? null : json.fromConnectData(record.topic(), row.schema(), row)));
        }
        if (!changes.isEmpty()) {
            committer.markProcessed(changes.get(changes.size() - 1));
        }
        committer.markBatchFinished();
    }

    private static Properties streamsSettings(String kafka) {
        Properties settings = new Properties();
        settings.setProperty("application.id", "join");
        settings.setProperty("bootstrap.servers", kafka);
        settings.setProperty("state.dir", ".");
        settings.setProperty(
                "dsl.store.suppliers.class",
                "org.apache.kafka.streams.state.BuiltInDslStoreSuppliers$InMemoryDslStoreSuppliers");
        settings.setProperty("topology.optimization", "all");
        // No key changes twice in a turn, so a cache would only add work and hold the last documents back.
        settings.setProperty("statestore.cache.max.bytes", "0");
        settings.setProperty("max.task.idle.ms", "-1");
        settings.setProperty("producer.batch.size", Integer.toString(256 << 10));
        settings.setProperty("producer.linger.ms", "5");
        settings.setProperty("consumer.max.poll.records", "5000");
        settings.setProperty("consumer.fetch.max.wait.ms", "20");
        settings.setProperty("buffered.records.per.partition", "20000");
        return settings;
    }

    private static Properties captureSettings(URI database) {
        Properties settings = new Properties();
        settings.putAll(Map.of(
                "name",
                "bench",
                "topic.prefix",
                "bench",
                "connector.class",
                "io.debezium.connector.postgresql.PostgresConnector",
                "offset.storage",
                "org.apache.kafka.connect.storage.MemoryOffsetBackingStore",
                "database.hostname",
                database.getHost(),
                "database.port",
                Integer.toString(database.getPort()),
                "database.user",
                database.getUserInfo(),
                "database.dbname",
                database.getPath().substring(1)));
        settings.putAll(Map.of(
                "plugin.name", "pgoutput",
                "publication.autocreate.mode", "filtered",
                "table.include.list", "public.seller,public.shipment,public.event",
                "max.batch.size", "8192",
                "max.queue.size", "32768",
                "poll.interval.ms", "10",
                "extended.headers.enabled", "false"));
        return settings;
    }
}
