package dev.readshape.sinks.kafka;

import dev.readshape.sinks.StoreAddress;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.TopicConfig;

/** A shape's topic, with the settings of the clients that reach it. */
final class Topic {
    static final Duration TIMEOUT = Duration.ofSeconds(20);

    /** The header on each record that Readshape produces. A topic has no other place for its owner's name. */
    static final String MARK = "readshape";

    private static final String HINT = "write host:9092,host:9092?property=value&…, or kafka://user:password@host:9092";
    private static final String PREFIX = "topic.prefix";
    private static final String PARTITIONS = "topic.partitions";
    private static final String REPLICAS = "topic.replicas";

    private static final Set<String> PARTITIONERS = Set.of("partitioner.class", "partitioner.ignore.keys");

    private final StoreAddress address;
    private final NewTopic definition;

    private Topic(StoreAddress address, String shape) {
        this.address = address;
        String name = address.options().getOrDefault(PREFIX, "readshape.") + shape;
        if (!name.matches("[\\w.-]{1,249}")) {
            throw new IllegalArgumentException(
                    "use only ASCII letters, digits, ., _ and - in the shape's name and in " + PREFIX);
        }
        definition = new NewTopic(name, count(PARTITIONS), count(REPLICAS).map(Integer::shortValue))
                .configs(Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT));
    }

    static Topic parse(String text, String shape) {
        StoreAddress address = StoreAddress.parse(text, HINT);
        if (!Set.of("", "kafka").contains(address.scheme())
                || !address.path().isEmpty()
                || !address.hosts().stream().allMatch(host -> host.matches(".*:\\d+"))) {
            throw new IllegalArgumentException(HINT);
        }
        Set<String> known = new HashSet<>(ProducerConfig.configNames());
        known.addAll(AdminClientConfig.configNames());
        known.addAll(Set.of(PREFIX, PARTITIONS, REPLICAS));
        if (!Collections.disjoint(address.options().keySet(), PARTITIONERS)) {
            throw new IllegalArgumentException("leave the partitioner alone, which keeps a key's versions in order");
        }
        for (String option : address.options().keySet()) {
            if (!known.contains(option)) {
                throw new IllegalArgumentException("give only the properties of a Kafka producer, and %s, %s and %s"
                        .formatted(PREFIX, PARTITIONS, REPLICAS));
            }
        }
        return new Topic(address, shape);
    }

    String name() {
        return definition.name();
    }

    /** A given id is a prefix, or the shapes of one sink would shut each other out. */
    String transactionalId() {
        String prefix = address.options().get(ProducerConfig.TRANSACTIONAL_ID_CONFIG);
        return prefix == null ? name() : prefix + "." + name();
    }

    /** The broker's defaults decide what the address leaves open. */
    NewTopic definition() {
        return definition;
    }

    /** A new map, in which the address's properties beat the defaults. */
    Map<String, Object> settings(Map<String, Object> defaults) {
        Map<String, Object> settings = new HashMap<>(defaults);
        settings.put("bootstrap.servers", address.toString());
        settings.put("enable.metrics.push", false);
        settings.put("request.timeout.ms", (int) TIMEOUT.toMillis() / 2);
        if (!address.user().isEmpty()) {
            String mechanism = address.options().getOrDefault("sasl.mechanism", "PLAIN");
            settings.put("security.protocol", "SASL_SSL");
            settings.put("sasl.mechanism", mechanism);
            settings.put(
                    "sasl.jaas.config",
                    "org.apache.kafka.common.security.%s required username=%s password=%s;"
                            .formatted(
                                    mechanism.equals("PLAIN") ? "plain.PlainLoginModule" : "scram.ScramLoginModule",
                                    quote(address.user()),
                                    quote(address.password())));
        }
        settings.putAll(address.options());
        return settings;
    }

    @Override
    public String toString() {
        return "kafka://" + address + "/" + name();
    }

    private Optional<Integer> count(String option) {
        String text = address.options().get(option);
        if (text != null && !text.matches("[1-9]\\d{0,3}")) {
            throw new IllegalArgumentException("give %s a number from 1 to 9999".formatted(option));
        }
        return Optional.ofNullable(text).map(Integer::valueOf);
    }

    private static String quote(String text) {
        return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
}
