package dev.readshape.server.tenant;

import dev.readshape.engine.DocumentBatch;
import dev.readshape.engine.DocumentShape;
import dev.readshape.engine.layout.Layout;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Reads documents of which {@linkplain Grant#dependsOnRow only the row} tells whose they are. Those of others are absent. */
public record OwnDocuments(DocumentShape documents, Grant grant) {
    /** From one committed moment, in the order of their keys. */
    public CompletableFuture<List<Optional<byte[]>>> read(List<Optional<Key>> keys) {
        return CompletableFuture.completedFuture(documents.batch(keys))
                .thenCompose(DocumentBatch::each)
                .thenApply(found ->
                        found.stream().map(each -> each.filter(grant::allows)).toList());
    }

    /** Nothing tells whose a document is that cannot be made, so that is absent too. */
    public CompletableFuture<Optional<byte[]>> read(Key key) {
        return read(List.of(Optional.of(key))).thenApply(found -> found.get(0)).exceptionally(cause -> {
            ReadshapeException failure = ReadshapeException.of(cause);
            if (failure.code() != ErrorCode.QUERY_FAILED && failure.code() != ErrorCode.TOO_LARGE) {
                throw failure;
            }
            return Optional.empty();
        });
    }

    /** A page does not show whose it is, so its document must be the tenant's both before and after. */
    public CompletableFuture<Optional<byte[]>> read(Key key, Layout.Page page) {
        return read(key)
                .thenCompose(before -> before.isEmpty()
                        ? CompletableFuture.completedFuture(before)
                        : readPage(key, page)
                                .thenCompose(rows -> read(key).thenApply(after -> after.flatMap(own -> rows))));
    }

    private CompletableFuture<Optional<byte[]>> readPage(Key key, Layout.Page page) {
        Buffer json = new Buffer();
        return documents.read(key, page, json) == Layout.Outcome.FOUND
                ? CompletableFuture.completedFuture(Optional.of(json.toArray()))
                : documents.fetch(key, page);
    }
}
