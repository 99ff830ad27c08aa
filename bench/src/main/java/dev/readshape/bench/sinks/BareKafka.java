package dev.readshape.bench.sinks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.testkit.KafkaServer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** An idempotent producer with large batches, no transactions, and one wait at the end. */
record BareKafka(KafkaProducer<byte[], byte[]> producer) implements BareClient<ProducerRecord<byte[], byte[]>> {
    BareKafka(KafkaServer server) {
        this(producer(server.address()));
    }

    static KafkaProducer<byte[], byte[]> producer(String address) {
        return new KafkaProducer<>(
                Map.of("bootstrap.servers", address, "batch.size", 256 << 10, "linger.ms", 5),
                new ByteArraySerializer(),
                new ByteArraySerializer());
    }

    @Override
    public ProducerRecord<byte[], byte[]> prepare(String key, String json) {
        return new ProducerRecord<>("bare", key.getBytes(UTF_8), json.getBytes(UTF_8));
    }

    @Override
    public void write(List<List<ProducerRecord<byte[], byte[]>>> batches)
            throws InterruptedException, ExecutionException {
        List<Future<RecordMetadata>> sent =
                batches.stream().flatMap(List::stream).map(producer::send).toList();
        producer.flush();
        sent.get(sent.size() - 1).get();
    }

    @Override
    public void close() {
        producer.close();
    }
}
