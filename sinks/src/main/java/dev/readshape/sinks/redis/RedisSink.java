package dev.readshape.sinks.redis;

import dev.readshape.engine.DocumentShape;
import dev.readshape.engine.KeyNames;
import dev.readshape.plan.value.Key;
import dev.readshape.sinks.TextKeys;
import dev.readshape.sinks.delivery.Sink;
import java.util.Optional;

/** Each document's JSON as a string, under the name that the Redis protocol gives it. */
record RedisSink(RedisAddress address, DocumentShape documents) implements Sink<String> {
    @Override
    public String description() {
        return address.toString();
    }

    @Override
    public String id(Key key) {
        return KeyNames.of(documents.name(), key);
    }

    @Override
    public Optional<Key> key(String id) {
        return TextKeys.parse(documents, id.substring(documents.name().length() + 1));
    }

    @Override
    public Sink.Writer<String> claim() {
        return new RedisWriter(Primaries.find(address), documents.name());
    }

    @Override
    public Sink.Reader<String> read() {
        return new RedisReader(Primaries.find(address), documents.name());
    }
}
