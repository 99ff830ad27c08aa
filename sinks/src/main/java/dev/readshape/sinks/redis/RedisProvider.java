package dev.readshape.sinks.redis;

import dev.readshape.engine.DocumentShape;
import dev.readshape.plan.source.Source;
import dev.readshape.sinks.delivery.Sink;

/** Opens {@code redis://} and {@code rediss://} sinks. */
public final class RedisProvider implements Sink.Provider {
    @Override
    public String kind() {
        return "redis";
    }

    @Override
    public Sink<String> open(String address, DocumentShape documents, Source source) {
        return new RedisSink(RedisAddress.parse(address), documents);
    }
}
