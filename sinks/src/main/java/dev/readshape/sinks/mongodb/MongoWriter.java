package dev.readshape.sinks.mongodb;

import static com.mongodb.client.model.Filters.eq;
import static java.util.Objects.requireNonNull;

import com.mongodb.MongoBulkWriteException;
import com.mongodb.bulk.BulkWriteError;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoCursor;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.Aggregates;
import com.mongodb.client.model.BulkWriteOptions;
import com.mongodb.client.model.DeleteOneModel;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Projections;
import com.mongodb.client.model.ReplaceOneModel;
import com.mongodb.client.model.ReplaceOptions;
import com.mongodb.client.model.UpdateOneModel;
import com.mongodb.client.model.UpdateOptions;
import com.mongodb.client.model.Updates;
import com.mongodb.client.model.WriteModel;
import dev.readshape.engine.DocumentShape;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Digest;
import dev.readshape.plan.work.Waits;
import dev.readshape.sinks.delivery.FieldNames;
import dev.readshape.sinks.delivery.Sink;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.bson.BsonDocument;
import org.bson.BsonNull;
import org.bson.BsonValue;
import org.bson.Document;
import org.bson.RawBsonDocument;
import org.bson.conversions.Bson;
import org.jspecify.annotations.Nullable;

/**
 * Writes in unordered bulks. A lone MongoDB server cannot make a write depend on another document, so a claim works by
 * waiting: it notes itself in {@value #WRITERS}, which makes a running writer leave, and it holds once the server has no
 * connection left from any earlier one.
 */
final class MongoWriter implements Sink.Writer<BsonValue> {
    private static final String WRITERS = "readshape.writers";
    private static final String COLLECTION_ID = "collection";
    private static final ReplaceOptions UPSERT = new ReplaceOptions().upsert(true);
    private static final Duration HANDOVER = Duration.ofSeconds(5);
    private static final Duration HANDOVER_PAUSE = Duration.ofMillis(100);
    /** Bad values, names, nesting and sizes, a failed validation, and what unique and geospatial indexes refuse. */
    private static final Set<Integer> BLAMES_A_DOCUMENT =
            Set.of(2, 15, 52, 53, 121, 171, 10334, 11000, 16755, 17419, 17420);

    private final DocumentShape documents;
    private final String claim;
    private final MongoClient client;
    private final MongoDatabase database;
    private final MongoCollection<Document> writers;
    private final MongoCollection<RawBsonDocument> collection;
    private final BsonValue collectionId;

    MongoWriter(MongoAddress address, DocumentShape documents) {
        String prefix = "readshape " + Digest.of(address.database() + "." + documents.name()) + " ";
        this.documents = documents;
        claim = prefix + UUID.randomUUID();
        client = address.connect(claim);
        database = client.getDatabase(address.database());
        writers = database.getCollection(WRITERS);
        collection = database.getCollection(documents.name(), RawBsonDocument.class);
        try {
            collectionId = takeOver(prefix);
        } catch (RuntimeException e) {
            client.close();
            throw e;
        }
    }

    /** Matches one id, even one that looks like an operator. */
    static Bson withId(BsonValue id) {
        return new BsonDocument(
                MongoSink.ID, id.isDocument() || id.isRegularExpression() ? new BsonDocument("$eq", id) : id);
    }

    @Override
    public long write(List<Sink.Entry<BsonValue>> entries) {
        BsonEncoder encoder = new BsonEncoder(documents.shape());
        boolean literally = documents.shape().fields().stream()
                .anyMatch(field -> field.name().startsWith("$"));
        List<WriteModel<RawBsonDocument>> writes = new ArrayList<>(entries.size());
        for (Sink.Entry<BsonValue> entry : entries) {
            writes.add(
                    entry.json().isPresent()
                            ? upsert(
                                    entry.id(),
                                    encoder.encode(entry.id(), entry.json().get()),
                                    literally)
                            : new DeleteOneModel<>(withId(entry.id())));
        }
        try {
            collection.bulkWrite(writes, new BulkWriteOptions().ordered(false));
        } catch (MongoBulkWriteException e) {
            List<BulkWriteError> errors = e.getWriteErrors();
            if (e.getWriteConcernError() == null
                    && errors.stream().allMatch(error -> BLAMES_A_DOCUMENT.contains(error.getCode()))) {
                throw new Sink.RejectedException(errors.get(0).getMessage());
            }
            throw e;
        }
        return entries.stream().anyMatch(entry -> entry.json().isPresent()) ? 1 : 0;
    }

    /** The extent is 1 while the collection has a document. */
    @Override
    public Sink.State state() {
        Document writer = writers.find(eq(documents.name())).first();
        Document described = describeCollection();
        if (writer == null || described == null || !collectionId.equals(idOf(described))) {
            throw new IllegalStateException("the collection " + documents.name() + " has been dropped");
        }
        if (!claim.equals(writer.get("claim"))) {
            throw new Sink.DisplacedException();
        }
        Document hello = database.runCommand(new Document("hello", 1));
        // A router's process says nothing about the data, and the next request may reach another router.
        Object process = hello.containsKey("msg")
                ? ""
                : hello.get("topologyVersion", new Document()).get("processId");
        return new Sink.State(described.toBsonDocument().getDocument("info").toJson() + process, isEmpty() ? 0 : 1);
    }

    @Override
    public void close() {
        client.close();
    }

    /** A plain replacement can insert a field whose name starts with {@code $}, but not overwrite a document with one. */
    private static WriteModel<RawBsonDocument> upsert(BsonValue id, RawBsonDocument document, boolean literally) {
        return literally
                ? new UpdateOneModel<>(
                        withId(id),
                        List.of(Aggregates.replaceWith(new BsonDocument("$literal", document))),
                        new UpdateOptions().upsert(true))
                : new ReplaceOneModel<>(withId(id), document, UPSERT);
    }

    /** Returns the id of the collection. */
    private BsonValue takeOver(String prefix) {
        if (isSomebodyElses()) {
            throw new ReadshapeException(
                    ErrorCode.CONFLICT,
                    "the collection %s holds documents that Readshape did not write".formatted(documents.name()),
                    "rename the shape, name another database, or drop the collection");
        }
        writers.updateOne(eq(documents.name()), Updates.set("claim", claim), new UpdateOptions().upsert(true));
        List<Bson> earlierConnections = List.of(
                new Document("$currentOp", new Document("idleConnections", true).append("localOps", true)),
                Aggregates.match(Filters.and(Filters.regex("appName", "^" + prefix), Filters.ne("appName", claim))));
        long deadline = Waits.deadline(HANDOVER);
        while (client.getDatabase("admin").aggregate(earlierConnections).first() != null) {
            if (Waits.hasPassed(deadline)) {
                throw new IllegalStateException("MongoDB still has a connection from an earlier writer");
            }
            Waits.sleep(HANDOVER_PAUSE);
        }
        if (describeCollection() == null) {
            database.createCollection(documents.name());
        }
        BsonValue id = idOf(requireNonNull(describeCollection(), "the collection has been dropped"));
        writers.updateOne(eq(documents.name()), Updates.set(COLLECTION_ID, id));
        return id;
    }

    /** A collection that has been dropped and made again may be a restored backup, or may be anybody's. */
    private boolean isSomebodyElses() {
        Document described = describeCollection();
        if (described == null) {
            return false;
        }
        if (!"collection".equals(described.get("type"))) {
            return true;
        }
        Document writer = writers.find(eq(documents.name())).first();
        if (writer == null) {
            return !isEmpty();
        }
        if (idOf(described).equals(writer.toBsonDocument().get(COLLECTION_ID))) {
            return false;
        }
        FieldNames fields = FieldNames.of(documents.shape());
        try (MongoCursor<RawBsonDocument> held = collection.find().cursor()) {
            while (held.hasNext()) {
                if (!fields.equals(FieldNames.of(held.next().keySet()))) {
                    return true;
                }
            }
        }
        return false;
    }

    private static BsonValue idOf(Document described) {
        return described.toBsonDocument().getDocument("info").get("uuid", BsonNull.VALUE);
    }

    private @Nullable Document describeCollection() {
        return database.listCollections().filter(eq("name", documents.name())).first();
    }

    private boolean isEmpty() {
        return collection.find().projection(Projections.include(MongoSink.ID)).first() == null;
    }
}
