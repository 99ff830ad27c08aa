package dev.readshape.server.api;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.readshape.engine.DocumentBatch;
import dev.readshape.engine.DocumentShape;
import dev.readshape.engine.Engine;
import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.layout.Layout.Outcome;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.spec.ShapeKind;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.server.JsonBodies;
import dev.readshape.server.Scratch;
import dev.readshape.server.http.Exchange;
import dev.readshape.server.http.Request;
import dev.readshape.server.tenant.Grant;
import dev.readshape.server.tenant.Grants;
import dev.readshape.server.tenant.OwnDocuments;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** {@code /v1/documents}: one by key, a page of one of its fields, or many at once. */
final class DocumentRoute implements Api.Route {
    private static final String KEYS_HINT =
            "send an array of keys, such as [\"a\", \"b\"]; a composite key is an array itself";

    private final Engine engine;
    private final Grants grants;
    private final Reads reads;
    private final Watchers<DocumentShape> watchers = new Watchers<>(DocumentShape::subscribe);

    DocumentRoute(Engine engine, Grants grants) {
        this.engine = engine;
        this.grants = grants;
        this.reads = new Reads(engine);
    }

    @Override
    public void handle(Exchange exchange, List<String> path) {
        if (path.isEmpty()) {
            throw Api.noSuchPath("use /v1/documents/{name}/{key}");
        }
        Grant grant = exchange.grant(grants, ShapeKind.DOCUMENT, path.get(0));
        DocumentShape documents = engine.documents(path.get(0));
        Api.requireMethod(exchange, path.size() == 1 ? HttpMethod.POST : HttpMethod.GET);
        reads.runOnShape(
                exchange,
                ReadOptions.of(exchange.request()),
                path.size() == 1
                        ? () -> readMany(exchange, documents, grant)
                        : () -> readOne(exchange, documents, grant, path.subList(1, path.size())));
    }

    private void readOne(Exchange exchange, DocumentShape documents, Grant grant, List<String> path) {
        Request request = exchange.request();
        boolean paged = path.size() == documents.shape().key().size() + 1;
        List<String> parts = paged ? path.subList(0, path.size() - 1) : path;
        Layout.Page page = null;
        if (paged) {
            request.allowParameters(ReadOptions.FRESH, ReadOptions.AFTER, "offset", "limit");
            page = documents.page(
                    path.get(parts.size()), request.count("offset", 0), request.count("limit", Integer.MAX_VALUE));
        } else {
            request.allowParameters(ReadOptions.FRESH, ReadOptions.AFTER);
        }
        Key key = documents.key(parts).orElse(null);
        grant.requireKey(parts);
        if (key != null && !paged && EventStream.isAskedFor(request)) {
            EventStream.open(
                    engine,
                    exchange,
                    watcher -> watchers.watch(documents, key, watcher),
                    () -> exchange.grant(grants, ShapeKind.DOCUMENT, documents.name()),
                    present -> readAgain(exchange, documents, present, parts, key));
            return;
        }
        if (key != null && grant.dependsOnRow()) {
            OwnDocuments own = new OwnDocuments(documents, grant);
            exchange.after(Reads.paced(exchange, page == null ? own.read(key) : own.read(key, page)), found -> {
                reads.withAge(exchange);
                Reads.respondTagged(exchange, found, () -> absence(documents, parts));
            });
            return;
        }
        Buffer json = Scratch.buffer();
        Outcome outcome = key == null ? Outcome.ABSENT : documents.read(key, page, json);
        if (key != null && outcome == Outcome.NOT_HELD) {
            Layout.Page cut = page;
            exchange.after(
                    exchange.fetch(
                            () -> documents.fetchBriefly(key, cut),
                            () -> Reads.paced(exchange, documents.fetch(key, cut))),
                    found -> {
                        reads.fromSource(exchange);
                        Reads.respondTagged(exchange, found, () -> absence(documents, parts));
                    });
        } else {
            reads.respondFromMemory(exchange, outcome, json, () -> absence(documents, parts));
        }
    }

    private static CompletableFuture<Optional<byte[]>> readAgain(
            Exchange exchange, DocumentShape documents, Grant grant, List<String> parts, Key key) {
        if (!documents.key(parts).equals(Optional.of(key))) {
            throw new ReadshapeException(
                    ErrorCode.CONFLICT,
                    "the key of %s has another type now".formatted(documents.name()),
                    "open the stream again");
        }
        grant.requireKey(parts);
        return grant.dependsOnRow()
                ? Reads.paced(exchange, new OwnDocuments(documents, grant).read(key))
                : Reads.copy(exchange, json -> documents.read(key, null, json), () -> documents.fetch(key, null));
    }

    private void readMany(Exchange exchange, DocumentShape documents, Grant grant) {
        exchange.request().allowParameters(ReadOptions.FRESH, ReadOptions.AFTER);
        List<Optional<Key>> keys =
                JsonBodies.readBody(exchange.request().body(), KEYS_HINT, parser -> keys(parser, documents, grant));
        if (grant.dependsOnRow()) {
            respondLater(
                    exchange,
                    new OwnDocuments(documents, grant).read(keys).thenApply(DocumentBatch::array),
                    reads::withAge);
            return;
        }
        DocumentBatch batch = documents.batch(keys);
        Buffer json = Scratch.buffer();
        if (batch.readArray(json) == Outcome.FOUND) {
            reads.fromMemory(exchange);
            exchange.respondJson(HttpResponseStatus.OK, json.array(), json.length());
        } else {
            respondLater(exchange, batch.fetchArray(), reads::fromSource);
        }
    }

    private static void respondLater(
            Exchange exchange, CompletableFuture<byte[]> array, Consumer<Exchange> addHeaders) {
        exchange.after(exchange.paced(array, json -> json.length), json -> {
            addHeaders.accept(exchange);
            exchange.respondJson(HttpResponseStatus.OK, json, json.length);
        });
    }

    private static List<Optional<Key>> keys(JsonParser parser, DocumentShape documents, Grant grant)
            throws IOException {
        if (parser.currentToken() != JsonToken.START_ARRAY) {
            throw new ReadshapeException(ErrorCode.INVALID_ARGUMENT, "the body is not an array", KEYS_HINT);
        }
        List<Optional<Key>> keys = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            DocumentShape.checkKeyCount(keys.size() + 1);
            List<String> parts = new ArrayList<>();
            boolean composite = parser.currentToken() == JsonToken.START_ARRAY;
            while (composite ? parser.nextToken() != JsonToken.END_ARRAY : parts.isEmpty()) {
                if (!parser.currentToken().isScalarValue() || parser.currentToken() == JsonToken.VALUE_NULL) {
                    throw new ReadshapeException(
                            ErrorCode.INVALID_ARGUMENT,
                            "key %d is not text or a number".formatted(keys.size() + 1),
                            KEYS_HINT);
                }
                parts.add(parser.getText());
            }
            keys.add(documents.key(parts));
            grant.requireKey(parts);
        }
        return keys;
    }

    private static Exchange.Failure absence(DocumentShape documents, List<String> key) {
        return Reads.absence(documents.name() + " has no document " + String.join("/", key), "check the key");
    }
}
