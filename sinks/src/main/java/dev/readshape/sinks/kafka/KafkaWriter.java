package dev.readshape.sinks.kafka;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.sinks.delivery.FieldNames;
import dev.readshape.sinks.delivery.Sink;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Produces each batch in a transaction. Its id is the topic's name, so the broker refuses every earlier producer. */
final class KafkaWriter implements Sink.Writer<String> {
    private static final Map<String, Object> DEFAULTS = Map.of(
            "batch.size",
            256 << 10,
            "linger.ms",
            5,
            "retry.backoff.ms",
            10,
            "max.block.ms",
            Topic.TIMEOUT.toMillis(),
            "delivery.timeout.ms",
            (int) Topic.TIMEOUT.toMillis());

    private static final List<Header> HEADERS = List.of(new RecordHeader(Topic.MARK, new byte[0]));

    private final Topic topic;
    private final TopicAdmin admin;
    private final Uuid topicId;
    private final KafkaProducer<String, byte[]> producer;
    private final Map<Integer, Long> ends = new ConcurrentHashMap<>();
    private final Callback noteEnd = (record, failure) -> {
        if (failure == null) {
            ends.put(record.partition(), record.offset() + 1);
        }
    };

    KafkaWriter(Topic topic, FieldNames fields) {
        this.topic = topic;
        admin = new TopicAdmin(topic);
        try {
            topicId = new TopicClaim(topic, admin, fields).prepare();
            producer = claim(topic);
        } catch (RuntimeException e) {
            admin.close();
            throw e;
        }
    }

    @Override
    public long write(List<Sink.Entry<String>> entries) {
        try {
            producer.beginTransaction();
            for (Sink.Entry<String> entry : entries) {
                var unused = producer.send(
                        new ProducerRecord<>(
                                topic.name(), null, entry.id(), entry.json().orElse(null), HEADERS),
                        noteEnd);
            }
            producer.commitTransaction();
            return extent();
        } catch (KafkaException e) {
            for (Throwable cause = e; cause != null; cause = cause.getCause()) {
                if (cause instanceof RecordTooLargeException || cause instanceof InvalidRecordException) {
                    producer.abortTransaction();
                    throw new Sink.RejectedException(cause.getMessage());
                }
                if (cause instanceof ProducerFencedException || cause instanceof InvalidProducerEpochException) {
                    throw new Sink.DisplacedException();
                }
            }
            throw e;
        }
    }

    /**
     * The extent is the sum of the partitions' ends. More partitions move the keys, and so make another identity. The mark
     * is part of it, so that a topic whose records lack it is filled again.
     */
    @Override
    public Sink.State state() {
        TopicDescription description = admin.describe();
        if (!description.topicId().equals(topicId)) {
            throw new IllegalStateException("the topic " + topic.name() + " has been replaced");
        }
        ends.putAll(admin.ends(description));
        return new Sink.State(
                Topic.MARK + " " + topicId + " " + description.partitions().size(), extent());
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
        admin.close();
    }

    private long extent() {
        return ends.values().stream().mapToLong(Long::longValue).sum();
    }

    private static KafkaProducer<String, byte[]> claim(Topic topic) {
        Map<String, Object> settings = topic.settings(DEFAULTS);
        settings.put("transactional.id", topic.transactionalId());
        KafkaProducer<String, byte[]> producer =
                new KafkaProducer<>(settings, new StringSerializer(), new ByteArraySerializer());
        try {
            producer.initTransactions();
            return producer;
        } catch (RuntimeException e) {
            producer.close(Duration.ZERO);
            throw e instanceof TimeoutException
                    ? new ReadshapeException(
                            ErrorCode.STORAGE_FAILED,
                            "Kafka does not start a transaction",
                            "with fewer than three brokers, set transaction.state.log.replication.factor=1 and transaction.state.log.min.isr=1 on each")
                    : e;
        }
    }
}
