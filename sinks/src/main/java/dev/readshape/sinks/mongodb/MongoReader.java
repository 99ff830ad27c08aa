package dev.readshape.sinks.mongodb;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoCursor;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Projections;
import dev.readshape.engine.DocumentShape;
import dev.readshape.sinks.delivery.Sink;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.bson.BsonDocument;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** Reads a shape's collection from the primary. */
final class MongoReader implements Sink.Reader<BsonValue> {
    private static final int IDS_PER_BATCH = 5_000;

    private final DocumentShape documents;
    private final MongoClient client;
    private final MongoCollection<BsonDocument> collection;

    MongoReader(MongoAddress address, DocumentShape documents) {
        this.documents = documents;
        client = address.connect("readshape");
        collection = client.getDatabase(address.database()).getCollection(documents.name(), BsonDocument.class);
    }

    @Override
    public void list(Consumer<List<BsonValue>> batches) {
        try (MongoCursor<BsonDocument> cursor = collection
                .find()
                .projection(Projections.include(MongoSink.ID))
                .batchSize(IDS_PER_BATCH)
                .cursor()) {
            while (cursor.hasNext()) {
                List<BsonValue> ids = new ArrayList<>();
                while (ids.size() < IDS_PER_BATCH && cursor.hasNext()) {
                    ids.add(cursor.next().get(MongoSink.ID));
                }
                batches.accept(ids);
            }
        }
    }

    @Override
    public Map<BsonValue, String> differences(List<Sink.Entry<BsonValue>> expected) {
        Map<BsonValue, BsonDocument> held = new HashMap<>();
        collection
                .find(Filters.in(
                        MongoSink.ID, expected.stream().map(Sink.Entry::id).toList()))
                .forEach(document -> held.put(document.get(MongoSink.ID), document));
        BsonEncoder encoder = new BsonEncoder(documents.shape());
        Map<BsonValue, String> differences = new HashMap<>();
        for (Sink.Entry<BsonValue> entry : expected) {
            BsonDocument document = held.get(entry.id());
            if (!matches(document, entry, encoder)) {
                differences.put(entry.id(), document == null ? "null" : document.toJson());
            }
        }
        return differences;
    }

    @Override
    public void close() {
        client.close();
    }

    private static boolean matches(@Nullable BsonDocument held, Sink.Entry<BsonValue> entry, BsonEncoder encoder) {
        try {
            return Optional.ofNullable(held).equals(entry.json().map(json -> encoder.encode(entry.id(), json)));
        } catch (Sink.RejectedException e) {
            return false;
        }
    }
}
