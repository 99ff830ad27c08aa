package dev.readshape.sinks.redis;

import dev.readshape.engine.Documents;
import dev.readshape.engine.sink.Sink;
import dev.readshape.plan.source.Source;

/** Opens {@code redis://} and {@code rediss://} sinks. */
public final class RedisProvider implements Sink.Provider {
    @Override
    public String kind() {
        return "redis";
    }

    @Override
    public Sink<String> open(String address, Documents documents, Source source) {
        return new RedisSink(RedisAddress.parse(address), documents);
    }
}
