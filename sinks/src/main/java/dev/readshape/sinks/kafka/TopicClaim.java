package dev.readshape.sinks.kafka;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.sinks.delivery.FieldNames;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.TopicConfig;

/** Decides whether a topic is Readshape's to write, from its settings and the last record of each partition. */
record TopicClaim(Topic topic, TopicAdmin admin, FieldNames fields) {
    private static final int FIRST_SPAN = 16;

    /** Leaves the topic there and compacted, and returns its id. It throws if the topic is somebody else's. */
    Uuid prepare() {
        TopicDescription description = admin.find().orElse(null);
        if (description == null) {
            return admin.create().topicId();
        }
        Map<Integer, Long> ends = admin.ends(description);
        List<ConsumerRecord<String, byte[]>> last = lastRecords(ends);
        if (!last.isEmpty() && last.stream().noneMatch(KafkaReader::isMarked) && !areUnmarkedDocuments(last)) {
            throw new ReadshapeException(
                    ErrorCode.CONFLICT,
                    "the topic %s holds records that Readshape did not write".formatted(topic.name()),
                    "set another topic.prefix, rename the shape, or delete the topic");
        }
        Config config = admin.config();
        if (!config.get(TopicConfig.CLEANUP_POLICY_CONFIG).value().equals(TopicConfig.CLEANUP_POLICY_COMPACT)) {
            // A client that asks for a missing topic has the broker create it, with no settings of its own.
            boolean configured = config.entries().stream()
                    .anyMatch(entry -> entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG);
            boolean used = last.isEmpty()
                    ? ends.values().stream().anyMatch(end -> end > 0)
                    : !last.stream().allMatch(KafkaReader::isMarked);
            if (configured || used) {
                throw new ReadshapeException(
                        ErrorCode.CONFLICT,
                        "the topic %s is not compacted, and compacting it would discard its history"
                                .formatted(topic.name()),
                        "set another topic.prefix; or, if the topic is meant for this sink, give it cleanup.policy=compact");
            }
            admin.compact();
        }
        return description.topicId();
    }

    /** Release 0.1.0 marked no records. It used the same transactional id. */
    private boolean areUnmarkedDocuments(List<ConsumerRecord<String, byte[]>> records) {
        return records.stream().allMatch(record -> record.value() == null || KafkaReader.hasFields(record, fields))
                && admin.knowsTransactionalId();
    }

    /** Uncommitted records count, since a killed writer's transaction stays open until the next writer ends it. */
    private List<ConsumerRecord<String, byte[]>> lastRecords(Map<Integer, Long> ends) {
        Map<Integer, ConsumerRecord<String, byte[]>> last = new HashMap<>();
        Map<TopicPartition, Long> wanted = new HashMap<>();
        ends.forEach((number, end) -> wanted.put(new TopicPartition(topic.name(), number), end));
        try (KafkaConsumer<String, byte[]> consumer = KafkaReader.consumer(topic, "read_uncommitted")) {
            // Compaction and the markers of transactions leave offsets that hold no record.
            for (long span = FIRST_SPAN; !wanted.isEmpty(); span *= FIRST_SPAN) {
                long back = span;
                consumer.assign(wanted.keySet());
                wanted.forEach((partition, end) -> consumer.seek(partition, Math.max(0, end - back)));
                KafkaReader.readUpTo(consumer, wanted, record -> last.put(record.partition(), record));
                wanted.entrySet()
                        .removeIf(end -> end.getValue() <= back
                                || last.containsKey(end.getKey().partition()));
            }
        }
        return new ArrayList<>(last.values());
    }
}
