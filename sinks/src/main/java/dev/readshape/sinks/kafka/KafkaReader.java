package dev.readshape.sinks.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.work.Waits;
import dev.readshape.sinks.delivery.FieldNames;
import dev.readshape.sinks.delivery.Sink;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.utils.Utils;

/** A topic cannot be asked for a key, so this consumes all of it, and keeps a hash of each key's latest value. */
final class KafkaReader implements Sink.Reader<String> {
    private static final int KEYS_PER_BATCH = 5_000;
    private static final Duration POLL = Duration.ofMillis(20);

    private record Latest(long hash, int partition, long offset, boolean own) {}

    private final Topic topic;
    private final FieldNames fields;
    private final TopicAdmin admin;
    private final KafkaConsumer<String, byte[]> consumer;
    private final Map<String, Latest> held = new HashMap<>();

    KafkaReader(Topic topic, FieldNames fields) {
        this.topic = topic;
        this.fields = fields;
        consumer = consumer(topic, "read_committed");
        admin = new TopicAdmin(topic);
    }

    static KafkaConsumer<String, byte[]> consumer(Topic topic, String isolation) {
        return new KafkaConsumer<>(
                topic.settings(Map.of(
                        "isolation.level",
                        isolation,
                        "auto.offset.reset",
                        "earliest",
                        "allow.auto.create.topics",
                        false,
                        "fetch.max.wait.ms",
                        (int) POLL.toMillis(),
                        "max.poll.records",
                        KEYS_PER_BATCH,
                        "default.api.timeout.ms",
                        (int) Topic.TIMEOUT.toMillis())),
                new StringDeserializer(),
                new ByteArrayDeserializer());
    }

    /** Consumes the assigned partitions from where the consumer stands up to these offsets. */
    static void readUpTo(
            KafkaConsumer<String, byte[]> consumer,
            Map<TopicPartition, Long> ends,
            Consumer<ConsumerRecord<String, byte[]>> records) {
        long deadline = Waits.deadline(Topic.TIMEOUT);
        while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
            if (Waits.hasPassed(deadline)) {
                throw new IllegalStateException("the topic cannot be read to its end");
            }
            for (ConsumerRecord<String, byte[]> record : consumer.poll(POLL)) {
                deadline = Waits.deadline(Topic.TIMEOUT);
                records.accept(record);
            }
        }
    }

    static boolean isMarked(ConsumerRecord<String, byte[]> record) {
        return record.headers().lastHeader(Topic.MARK) != null;
    }

    static boolean hasFields(ConsumerRecord<String, byte[]> record, FieldNames fields) {
        return fields.equals(FieldNames.of(new String(record.value(), UTF_8)));
    }

    @Override
    public void list(Consumer<List<String>> batches) {
        catchUp();
        List<String> keys = List.copyOf(held.keySet());
        for (int from = 0; from < keys.size(); from += KEYS_PER_BATCH) {
            batches.accept(keys.subList(from, Math.min(keys.size(), from + KEYS_PER_BATCH)));
        }
    }

    @Override
    public Map<String, String> differences(List<Sink.Entry<String>> expected) {
        catchUp();
        Map<String, String> differences = new HashMap<>();
        for (Sink.Entry<String> entry : expected) {
            Latest latest = held.get(entry.id());
            if (!entry.json()
                    .map(KafkaReader::hash)
                    .equals(Optional.ofNullable(latest).map(Latest::hash))) {
                differences.put(
                        entry.id(),
                        latest == null
                                ? "null"
                                : "{\"partition\":%s,\"offset\":%s}".formatted(latest.partition(), latest.offset()));
            }
        }
        return differences;
    }

    @Override
    public Map<String, Boolean> ownership(List<String> ids, Predicate<FieldNames> written) {
        Map<String, Boolean> ownership = new HashMap<>();
        ids.forEach(id -> Optional.ofNullable(held.get(id)).ifPresent(latest -> ownership.put(id, latest.own())));
        return ownership;
    }

    @Override
    public void close() {
        admin.close();
        consumer.close();
    }

    /** The ends come from the admin client: a consumer's would stop short of a commit whose marker is on its way. */
    private void catchUp() {
        Map<TopicPartition, Long> ends = new HashMap<>();
        admin.ends(admin.describe()).forEach((number, end) -> ends.put(new TopicPartition(topic.name(), number), end));
        consumer.assign(ends.keySet());
        readUpTo(consumer, ends, record -> {
            requireInPlace(record, ends.size());
            if (record.value() == null) {
                held.remove(record.key());
            } else if (record.key() != null) {
                boolean own = isMarked(record) || hasFields(record, fields);
                held.put(record.key(), new Latest(hash(record.value()), record.partition(), record.offset(), own));
            }
        });
    }

    /** No record can replace one in another partition, and consumers read partitions in no order. */
    private void requireInPlace(ConsumerRecord<String, byte[]> record, int partitions) {
        if (record.key() != null
                && record.partition()
                        != Utils.toPositive(Utils.murmur2(record.key().getBytes(UTF_8))) % partitions) {
            throw new ReadshapeException(
                    ErrorCode.CONFLICT,
                    "the topic %s has gained partitions, which strands old versions, so it must be deleted"
                            .formatted(topic.name()),
                    "set topic.partitions; Readshape creates and fills the topic again");
        }
    }

    private static long hash(byte[] json) {
        return Key.hash(json, 0, json.length, 0);
    }
}
