package dev.readshape.bench.sinks;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.model.BulkWriteOptions;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.ReplaceOneModel;
import com.mongodb.client.model.ReplaceOptions;
import dev.readshape.testkit.MongoServer;
import java.util.List;
import org.bson.RawBsonDocument;

/** Unordered bulks of replacements that are BSON already, with the sink's write concern. */
record BareMongo(MongoClient client) implements BareClient<ReplaceOneModel<RawBsonDocument>> {
    BareMongo(MongoServer server) {
        this(MongoClients.create("mongodb://" + server.address() + "/?w=majority"));
    }

    @Override
    public ReplaceOneModel<RawBsonDocument> prepare(String key, String json) {
        return new ReplaceOneModel<>(Filters.eq(key), RawBsonDocument.parse(json), new ReplaceOptions().upsert(true));
    }

    @Override
    public void write(List<List<ReplaceOneModel<RawBsonDocument>>> batches) {
        batches.forEach(batch -> client.getDatabase("bench")
                .getCollection("bare", RawBsonDocument.class)
                .bulkWrite(batch, new BulkWriteOptions().ordered(false)));
    }

    @Override
    public void close() {
        client.close();
    }
}
