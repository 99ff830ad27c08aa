package dev.readshape.sinks.mongodb;

import dev.readshape.engine.Documents;
import dev.readshape.engine.sink.Sink;
import dev.readshape.plan.source.Source;

/** Opens sinks that are MongoDB collections. */
public final class MongoProvider implements Sink.Provider {
    @Override
    public String kind() {
        return "mongodb";
    }

    @Override
    public Sink<?> open(String address, Documents documents, Source source) {
        return new MongoSink(new MongoAddress(address), documents);
    }
}
