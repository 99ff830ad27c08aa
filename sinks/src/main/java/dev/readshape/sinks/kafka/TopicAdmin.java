package dev.readshape.sinks.kafka;

import static java.util.Objects.requireNonNull;

import dev.readshape.plan.work.Waits;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.TransactionalIdNotFoundException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Creates a topic and looks at it. */
final class TopicAdmin implements AutoCloseable {
    private static final Duration SPREAD_PAUSE = Duration.ofMillis(50);

    private final Topic topic;
    private final Admin admin;

    TopicAdmin(Topic topic) {
        this.topic = topic;
        admin = Admin.create(topic.settings(Map.of("default.api.timeout.ms", (int) Topic.TIMEOUT.toMillis() / 2)));
    }

    TopicDescription create() {
        await(admin.createTopics(List.of(topic.definition())).all());
        for (long deadline = Waits.deadline(Topic.TIMEOUT); find().isEmpty() && !Waits.hasPassed(deadline); ) {
            Waits.sleep(SPREAD_PAUSE);
        }
        return describe();
    }

    Config config() {
        return requireNonNull(
                await(admin.describeConfigs(List.of(resource())).all()).get(resource()));
    }

    void compact() {
        ConfigEntry compact = new ConfigEntry(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT);
        await(admin.incrementalAlterConfigs(
                        Map.of(resource(), List.of(new AlterConfigOp(compact, AlterConfigOp.OpType.SET))))
                .all());
    }

    /** The broker forgets an id that has been idle for a week. */
    boolean knowsTransactionalId() {
        try {
            await(admin.describeTransactions(List.of(topic.transactionalId())).all());
            return true;
        } catch (TransactionalIdNotFoundException e) {
            return false;
        }
    }

    TopicDescription describe() {
        return find().orElseThrow(() -> new IllegalStateException("the topic " + topic.name() + " is gone"));
    }

    /** The next offset of each partition, by its number. */
    Map<Integer, Long> ends(TopicDescription description) {
        Map<TopicPartition, OffsetSpec> latest = description.partitions().stream()
                .collect(Collectors.toMap(
                        partition -> new TopicPartition(topic.name(), partition.partition()),
                        partition -> OffsetSpec.latest()));
        return await(admin.listOffsets(latest).all()).entrySet().stream()
                .collect(Collectors.toMap(
                        end -> end.getKey().partition(), end -> end.getValue().offset()));
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }

    private ConfigResource resource() {
        return new ConfigResource(ConfigResource.Type.TOPIC, topic.name());
    }

    Optional<TopicDescription> find() {
        try {
            return Optional.ofNullable(
                    await(admin.describeTopics(List.of(topic.name())).allTopicNames())
                            .get(topic.name()));
        } catch (UnknownTopicOrPartitionException e) {
            return Optional.empty();
        }
    }

    private static <T> T await(KafkaFuture<T> future) {
        try {
            return future.toCompletionStage().toCompletableFuture().join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }
}
