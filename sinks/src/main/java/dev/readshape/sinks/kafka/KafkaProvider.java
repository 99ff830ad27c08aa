package dev.readshape.sinks.kafka;

import dev.readshape.engine.DocumentShape;
import dev.readshape.plan.source.Source;
import dev.readshape.sinks.delivery.Sink;

/** Opens sinks that are Kafka topics. */
public final class KafkaProvider implements Sink.Provider {
    @Override
    public String kind() {
        return "kafka";
    }

    @Override
    public Sink<String> open(String address, DocumentShape documents, Source source) {
        return new KafkaSink(Topic.parse(address, documents.name()), documents);
    }
}
