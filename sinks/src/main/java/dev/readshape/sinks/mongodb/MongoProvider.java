package dev.readshape.sinks.mongodb;

import dev.readshape.engine.DocumentShape;
import dev.readshape.plan.source.Source;
import dev.readshape.sinks.delivery.Sink;

/** Opens sinks that are MongoDB collections. */
public final class MongoProvider implements Sink.Provider {
    @Override
    public String kind() {
        return "mongodb";
    }

    @Override
    public Sink<?> open(String address, DocumentShape documents, Source source) {
        return new MongoSink(new MongoAddress(address), documents);
    }
}
