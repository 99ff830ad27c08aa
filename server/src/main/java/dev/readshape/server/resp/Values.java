package dev.readshape.server.resp;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.engine.DocumentShape;
import dev.readshape.engine.layout.Layout.Outcome;
import dev.readshape.engine.layout.TooLargeException;
import dev.readshape.model.spec.ShapeKind;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.server.Scratch;
import dev.readshape.server.tenant.Grant;
import dev.readshape.server.tenant.OwnDocuments;
import dev.readshape.server.tenant.Tenant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/** Gathers the values of many names. The documents of one shape are from one committed moment; each answer of a query is from its own. */
final class Values {
    private final Keyspace keyspace;
    private final RespSession session;
    private final List<Grant> grants = new ArrayList<>();
    private final List<String> names;
    private final byte[][] values;
    private final List<CompletableFuture<?>> reads = new ArrayList<>();
    private final AtomicLong bytes = new AtomicLong();

    /** Calls are fetched one after another, so that one command takes one connection to the source. */
    private CompletableFuture<Void> lastFetch = CompletableFuture.completedFuture(null);

    Values(Keyspace keyspace, RespSession session, List<String> names) {
        DocumentShape.checkKeyCount(names.size());
        this.keyspace = keyspace;
        this.session = session;
        this.names = names;
        values = new byte[names.size()][];
    }

    /** Each name's value, or null. */
    CompletableFuture<byte[][]> gather() {
        Map<DocumentShape, List<Integer>> places = new HashMap<>();
        for (int place = 0; place < names.size(); place++) {
            byte[] name = names.get(place).getBytes(UTF_8);
            NamedShape shape = keyspace.find(name, 0, name.length);
            QueryCommand query = shape == null ? keyspace.findQuery(name, 0, name.length) : null;
            if (shape != null) {
                places.computeIfAbsent(shape.documents, absent -> new ArrayList<>())
                        .add(place);
            } else if (query != null) {
                readAnswer(place, query, query.call(name, 0, name.length, grant(ShapeKind.QUERY, query.shape.name())));
            } else if (session.tenant != null) {
                throw Tenant.forbidden();
            } else {
                readCount(place);
            }
        }
        reads.add(lastFetch);
        places.forEach(this::readDocuments);
        return CompletableFuture.allOf(reads.toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> values);
    }

    /** As {@link Grant#confirm}. */
    void confirmGrants() {
        grants.forEach(Grant::confirm);
    }

    /** The size of what has been gathered so far. */
    long bytes() {
        return bytes.get();
    }

    private Grant grant(ShapeKind kind, String name) {
        Grant grant = keyspace.grant(session, kind, name);
        grants.add(grant);
        return grant;
    }

    private void put(int place, byte[] value) {
        TooLargeException.check(bytes.addAndGet(value.length));
        values[place] = value;
    }

    private void readAnswer(int place, QueryCommand query, Key call) {
        Buffer json = Scratch.buffer();
        Outcome outcome = query.shape.read(call, json);
        if (outcome == Outcome.FOUND) {
            put(place, json.toArray());
        } else if (outcome == Outcome.NOT_HELD) {
            lastFetch = lastFetch
                    .thenCompose(done -> query.fetch(call, session.connection))
                    .thenAccept(found -> found.ifPresent(answer -> put(place, answer)));
        }
    }

    private void readCount(int place) {
        reads.add(keyspace.count(names.get(place))
                .thenAccept(count -> count.ifPresent(
                        found -> put(place, Long.toString(found.value()).getBytes(US_ASCII)))));
    }

    private void readDocuments(DocumentShape documents, List<Integer> places) {
        Grant grant = grant(ShapeKind.DOCUMENT, documents.name());
        List<Optional<Key>> keys = places.stream()
                .map(place -> Keyspace.key(documents, grant, names.get(place)))
                .toList();
        CompletableFuture<Void> read = (grant.dependsOnRow()
                        ? new OwnDocuments(documents, grant).read(keys)
                        : documents.batch(keys).each())
                .thenAccept(found -> {
                    for (int i = 0; i < places.size(); i++) {
                        int place = places.get(i);
                        found.get(i).ifPresent(document -> put(place, document));
                    }
                });
        reads.add(session.connection.paced(read, done -> bytes()));
        TooLargeException.check(bytes());
    }
}
