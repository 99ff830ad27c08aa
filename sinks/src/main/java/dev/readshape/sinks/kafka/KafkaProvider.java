package dev.readshape.sinks.kafka;

import dev.readshape.engine.Documents;
import dev.readshape.engine.sink.Sink;
import dev.readshape.plan.source.Source;

/** Opens sinks that are Kafka topics. */
public final class KafkaProvider implements Sink.Provider {
    @Override
    public String kind() {
        return "kafka";
    }

    @Override
    public Sink<String> open(String address, Documents documents, Source source) {
        return new KafkaSink(Topic.parse(address, documents.name()), documents);
    }
}
