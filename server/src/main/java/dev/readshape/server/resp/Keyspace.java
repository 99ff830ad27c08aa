package dev.readshape.server.resp;

import dev.readshape.engine.DocumentShape;
import dev.readshape.engine.Engine;
import dev.readshape.engine.KeyNames;
import dev.readshape.engine.QueryShape;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.spec.ShapeKind;
import dev.readshape.plan.value.Key;
import dev.readshape.server.tenant.Grant;
import dev.readshape.server.tenant.Grants;
import dev.readshape.writes.counter.Counters;
import dev.readshape.writes.counter.DurableCounter;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Documents, queries and counters under their Redis names. A name that no shape could have is a key that does not exist. */
final class Keyspace {
    private record Shapes(List<DocumentShape> documents, List<NamedShape> named) {}

    private record Queries(List<QueryShape> shapes, List<QueryCommand> named) {}

    private final Engine engine;
    private final Grants grants;
    private volatile Shapes shapes = new Shapes(List.of(), List.of());
    private volatile Queries queries = new Queries(List.of(), List.of());

    Keyspace(Engine engine) {
        this.engine = engine;
        grants = new Grants(engine);
    }

    static Refusal readOnly() {
        return new Refusal(
                "READONLY",
                "only the model's counters can be written to, with INCR, INCRBY, DECR and DECRBY",
                "write to the database, and documents follow");
    }

    static Optional<Key> key(DocumentShape documents, Grant grant, String name) {
        Optional<List<String>> parts =
                KeyNames.parts(name, documents.shape().key().size());
        parts.ifPresent(grant::requireKey);
        return parts.flatMap(documents::key);
    }

    /** As {@link Grants#of}. */
    Grant grant(RespSession session, ShapeKind kind, String name) {
        return grants.of(session.tenant, kind, name);
    }

    /** The document shape that the name belongs to. */
    @Nullable
    NamedShape find(byte[] name, int from, int to) {
        for (NamedShape shape : shapes()) {
            if (shape.owns(name, from, to)) {
                return shape;
            }
        }
        return null;
    }

    /** The query that the name is a call of. */
    @Nullable
    QueryCommand findQuery(byte[] name, int from, int to) {
        for (QueryCommand query : queries()) {
            if (query.owns(name, from, to)) {
                return query;
            }
        }
        return null;
    }

    /** A reply has no header in which to give its age, so a client has to ask for stale ones. */
    void requireCurrent(RespSession session) {
        if (!session.acceptsStale && engine.ageMillis().isPresent()) {
            throw new ReadshapeException(
                    ErrorCode.SOURCE_UNAVAILABLE,
                    "the source is not being followed, so what is held may be out of date",
                    "send READONLY to accept such answers on this connection");
        }
    }

    CompletableFuture<Long> increment(String name, long by) {
        DurableCounter counter =
                engine.feature(Counters.class).find(KeyNames.shape(name)).orElseThrow(Keyspace::readOnly);
        return counter.increment(key(counter, name).orElseThrow(() -> counter.noSuchRow(name)), by);
    }

    CompletableFuture<Optional<DurableCounter.Count>> count(String name) {
        return engine.feature(Counters.class)
                .find(KeyNames.shape(name))
                .flatMap(counter -> key(counter, name).map(counter::read))
                .orElse(CompletableFuture.completedFuture(Optional.empty()));
    }

    @SuppressWarnings("ReferenceEquality") // The list is the same one until a reload, and every command comes by here.
    private List<NamedShape> shapes() {
        List<DocumentShape> documents = engine.allDocuments();
        Shapes known = shapes;
        if (known.documents() != documents) {
            known = new Shapes(
                    documents, documents.stream().map(NamedShape::new).toList());
            shapes = known;
        }
        return known.named();
    }

    @SuppressWarnings("ReferenceEquality") // As for the shapes.
    private List<QueryCommand> queries() {
        List<QueryShape> served = engine.allQueries();
        Queries known = queries;
        if (known.shapes() != served) {
            known = new Queries(served, served.stream().map(QueryCommand::new).toList());
            queries = known;
        }
        return known.named();
    }

    private static Optional<Key> key(DurableCounter counter, String name) {
        return KeyNames.parts(name, counter.keyColumns().size()).flatMap(counter::key);
    }
}
