package dev.readshape.bench.sinks;

import dev.readshape.bench.harness.Bench;
import dev.readshape.bench.harness.Comparison;
import dev.readshape.bench.harness.Metric;
import dev.readshape.bench.harness.Stopwatch;
import dev.readshape.bench.harness.Trial;
import dev.readshape.bench.parcels.Parcels;
import dev.readshape.bench.parcels.Source;
import dev.readshape.examples.shipments.Shipments;
import dev.readshape.testkit.Child;
import dev.readshape.testkit.KafkaServer;
import dev.readshape.testkit.ReadshapeProcess;
import dev.readshape.testkit.TempFolder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * From commits to documents in a topic. While a warm pipeline is paused, every shipment gets one new event, so no two
 * changes can collapse. The clock runs from its release until a consumer has seen every new document.
 */
public final class KafkaPipelines implements Comparison {
    private static final int ROWS_PER_TRANSACTION = 100;
    private static final String EVENTS = """
            DO $$ BEGIN
                FOR t IN 0..%1$d / %2$d LOOP
                    INSERT INTO event (tracking_no, seq, state, location, at)
                    SELECT '%3$s' || n, %4$d, 'in_transit', '%5$s', now()
                    FROM generate_series(t * %2$d + 1, least((t + 1) * %2$d, %1$d)) n;
                    COMMIT;
                END LOOP;
            END $$""";

    @Override
    public String name() {
        return "kafka-pipeline";
    }

    @Override
    public void run(Bench bench) throws Exception {
        BulkWrites.CLIENT_LOGS.forEach(log -> log.setLevel(java.util.logging.Level.SEVERE));
        int shipments = bench.scale(50_000);
        try (KafkaServer kafka = KafkaServer.launch();
                Parcels ours = Source.of(bench).parcels(shipments);
                Parcels theirs = Source.twin(bench).parcels(shipments);
                ReadshapeProcess readshape = new ReadshapeProcess()
                        .model(Pusher.model("kafka", kafka.address()))
                        .source(ours.database());
                TempFolder state = new TempFolder("streams");
                Child streams = StreamsMain.start(theirs.database(), kafka, state)) {
            readshape.run("setup").orThrow();
            readshape.serve();
            streams.await("Debezium is streaming", () -> streams.stderr().contains("Processing messages"));
            try (Pipeline first = new Pipeline(ours, readshape.server(), kafka, "readshape.tracking");
                    Pipeline second = new Pipeline(theirs, streams, kafka, StreamsJoin.OUTPUT)) {
                bench.contest(Metric.rate("%,d changed documents into Kafka".formatted(shipments), "documents/s"))
                        .warmUps(5)
                        .readshape(Trial.of(first::documentsPerSecond))
                        .peer("Debezium and Kafka Streams", Trial.of(second::documentsPerSecond), 3)
                        .run();
            }
        }
    }

    private static final class Pipeline implements AutoCloseable {
        private final Parcels parcels;
        private final Child process;
        private final KafkaConsumer<String, String> consumer;
        private int seq = Shipments.EVENTS_PER_SHIPMENT;

        /** Returns once the topic has every document, so that neither side's first load falls into the other's turn. */
        Pipeline(Parcels parcels, Child process, KafkaServer kafka, String topic) {
            this.parcels = parcels;
            this.process = process;
            consumer = new KafkaConsumer<>(
                    Map.of(
                            "bootstrap.servers",
                            kafka.address(),
                            "isolation.level",
                            "read_committed",
                            "auto.offset.reset",
                            "earliest",
                            "max.partition.fetch.bytes",
                            16 << 20,
                            "max.poll.records",
                            10_000),
                    new StringDeserializer(),
                    new StringDeserializer());
            consumer.assign(List.of(new TopicPartition(topic, 0)));
            awaitDocuments(writeEvents());
        }

        double documentsPerSecond() {
            List<Long> pids = new ArrayList<>(List.of(process.pid()));
            parcels.database()
                    .column(
                            "SELECT pid FROM pg_stat_activity WHERE backend_type = 'walsender' AND datname = current_database()")
                    .forEach(pid -> pids.add(Long.valueOf(pid)));
            Child.signal("STOP", pids);
            String mark;
            Stopwatch stopwatch;
            try {
                mark = writeEvents();
            } finally {
                stopwatch = Stopwatch.start();
                Child.signal("CONT", pids);
            }
            Map<String, String> documents = awaitDocuments(mark);
            double seconds = stopwatch.seconds();
            parcels.checkSample(trackingNo -> documents.getOrDefault(trackingNo, ""));
            return documents.size() / seconds;
        }

        @Override
        public void close() {
            consumer.close();
        }

        /** Returns the location that only these events have. */
        private String writeEvents() {
            String mark = "Conveyor scanner " + ++seq + ".";
            parcels.database()
                    .execute(EVENTS.formatted(
                            parcels.shipments(), ROWS_PER_TRANSACTION, Shipments.TRACKING_PREFIX, seq, mark));
            return mark;
        }

        private Map<String, String> awaitDocuments(String mark) {
            Map<String, String> documents = new HashMap<>();
            Stopwatch silence = Stopwatch.start();
            while (documents.size() < parcels.shipments()) {
                Trial.check(process.isAlive() && silence.seconds() < 60, "the pipeline has stalled");
                for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofMillis(100))) {
                    silence = Stopwatch.start();
                    if (record.value() != null && record.value().contains(mark)) {
                        documents.put(record.key(), record.value());
                    }
                }
            }
            return documents;
        }
    }
}
