package dev.readshape.sinks.mongodb;

import dev.readshape.engine.DocumentShape;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Value;
import dev.readshape.sinks.delivery.Sink;
import java.util.List;
import java.util.Optional;
import org.bson.BsonDocument;
import org.bson.BsonInt64;
import org.bson.BsonString;
import org.bson.BsonValue;

/**
 * A collection with the shape's name. A key's part is a number where it is an integer, and else text, which
 * unlike a BSON date keeps any two keys apart. The parts of a composite key make a subdocument.
 */
record MongoSink(MongoAddress address, DocumentShape documents) implements Sink<BsonValue> {
    static final String ID = "_id";

    @Override
    public String description() {
        return address + "." + documents.name();
    }

    @Override
    public BsonValue id(Key key) {
        List<Value> parts = key.values();
        if (parts.size() == 1) {
            return part(parts.get(0));
        }
        List<Column> columns = documents.shape().key();
        BsonDocument id = new BsonDocument();
        for (int i = 0; i < parts.size(); i++) {
            id.put(columns.get(i).name(), part(parts.get(i)));
        }
        return id;
    }

    @Override
    public Optional<Key> key(BsonValue id) {
        List<String> parts = (id.isDocument() ? id.asDocument().values() : List.of(id))
                .stream()
                        .map(part -> part.isString()
                                ? part.asString().getValue()
                                : part.isInt64() ? Long.toString(part.asInt64().getValue()) : "")
                        .toList();
        return parts.size() == documents.shape().key().size() ? documents.key(parts) : Optional.empty();
    }

    @Override
    public Sink.Writer<BsonValue> claim() {
        return new MongoWriter(address, documents);
    }

    @Override
    public Sink.Reader<BsonValue> read() {
        return new MongoReader(address, documents);
    }

    private static BsonValue part(Value value) {
        return value.isInteger() ? new BsonInt64(value.asLong()) : new BsonString(value.plain());
    }
}
