package dev.readshape.sinks.kafka;

import dev.readshape.engine.DocumentShape;
import dev.readshape.plan.value.Key;
import dev.readshape.sinks.TextKeys;
import dev.readshape.sinks.delivery.FieldNames;
import dev.readshape.sinks.delivery.Sink;
import java.util.Optional;

/** A record for each new version of a document, and a tombstone for each that goes. */
record KafkaSink(Topic topic, DocumentShape documents) implements Sink<String> {
    @Override
    public String description() {
        return topic.toString();
    }

    @Override
    public String id(Key key) {
        return TextKeys.spell(key);
    }

    @Override
    public Optional<Key> key(String id) {
        return TextKeys.parse(documents, id);
    }

    @Override
    public Sink.Writer<String> claim() {
        return new KafkaWriter(topic, FieldNames.of(documents.shape()));
    }

    @Override
    public Sink.Reader<String> read() {
        return new KafkaReader(topic, FieldNames.of(documents.shape()));
    }
}
