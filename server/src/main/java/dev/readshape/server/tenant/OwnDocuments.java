package dev.readshape.server.tenant;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.readshape.engine.DocumentBatch;
import dev.readshape.engine.DocumentShape;
import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.layout.TooLargeException;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;

/**
 * Reads documents of which {@linkplain Grant#dependsOnRow only the row} tells whose they are. Those of others are absent. So is one
 * that cannot be made, since nothing tells whose that is.
 */
public record OwnDocuments(DocumentShape documents, Grant grant) {
    /** In the order of their keys, and from one committed moment unless they cannot be read together. */
    public CompletableFuture<List<Optional<byte[]>>> read(List<Optional<Key>> keys) {
        return together(keys).exceptionallyCompose(cause -> {
            requireOfDocument(cause);
            return oneByOne(keys);
        });
    }

    public CompletableFuture<Optional<byte[]>> read(Key key) {
        return together(List.of(Optional.of(key)))
                .thenApply(found -> found.get(0))
                .exceptionally(cause -> {
                    requireOfDocument(cause);
                    return Optional.empty();
                });
    }

    /** A page does not show whose it is, so its document must be the tenant's both before and after. */
    public CompletableFuture<Optional<byte[]>> read(Key key, Layout.Page page) {
        return read(key)
                .thenCompose(before -> before.isEmpty()
                        ? completedFuture(before)
                        : readPage(key, page)
                                .thenCompose(rows -> read(key).thenApply(after -> after.flatMap(own -> rows))));
    }

    private CompletableFuture<List<Optional<byte[]>>> together(List<Optional<Key>> keys) {
        return completedFuture(documents.batch(keys))
                .thenCompose(DocumentBatch::each)
                .thenApply(found ->
                        found.stream().map(each -> each.filter(grant::allows)).toList());
    }

    /** Only the tenant's own count towards the answer's size, or its refusal would tell of the others. */
    private CompletableFuture<List<Optional<byte[]>>> oneByOne(List<Optional<Key>> keys) {
        Map<Optional<Key>, Optional<byte[]>> found = new HashMap<>();
        Map<Optional<Key>, Long> repeats =
                keys.stream().collect(Collectors.groupingBy(key -> key, Collectors.counting()));
        AtomicLong bytes = new AtomicLong();
        CompletableFuture<Void> last = completedFuture(null);
        for (Key key : repeats.keySet().stream().flatMap(Optional::stream).toList()) {
            // Not on the caller's thread, which may be an event loop.
            last = last.thenComposeAsync(done -> read(key)).thenAccept(own -> {
                TooLargeException.check(bytes.addAndGet(repeats.getOrDefault(Optional.of(key), 0L)
                        * own.map(json -> json.length).orElse(0)));
                found.put(Optional.of(key), own);
            });
        }
        return last.thenApply(done -> keys.stream()
                .map(key -> found.getOrDefault(key, Optional.empty()))
                .toList());
    }

    private CompletableFuture<Optional<byte[]>> readPage(Key key, Layout.Page page) {
        Buffer json = new Buffer();
        return documents.read(key, page, json) == Layout.Outcome.FOUND
                ? completedFuture(Optional.of(json.toArray()))
                : documents.fetch(key, page);
    }

    /** Throws any failure that does not come of a document's own content. */
    private static void requireOfDocument(Throwable cause) {
        ReadshapeException failure = ReadshapeException.of(cause);
        if (failure.code() != ErrorCode.QUERY_FAILED && failure.code() != ErrorCode.TOO_LARGE) {
            throw failure;
        }
    }
}
