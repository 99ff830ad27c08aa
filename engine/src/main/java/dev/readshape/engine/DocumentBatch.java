package dev.readshape.engine;

import dev.readshape.engine.layout.Layout.Outcome;
import dev.readshape.engine.layout.TooLargeException;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.CellJson;
import dev.readshape.plan.value.Key;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Some of a shape's documents, in the order of their keys and from one committed moment. An empty key has none. */
public final class DocumentBatch {
    private final DocumentShape documents;
    private final List<Optional<Key>> keys;
    private final List<Key> possibleKeys;

    DocumentBatch(DocumentShape documents, List<Optional<Key>> keys) {
        DocumentShape.checkKeyCount(keys.size());
        this.documents = documents;
        this.keys = keys;
        possibleKeys = new ArrayList<>(keys.size());
        keys.forEach(key -> key.ifPresent(possibleKeys::add));
    }

    /** What {@link #each} has given, as {@link #readArray} writes it. */
    public static byte[] array(List<Optional<byte[]>> documents) {
        Buffer json = new Buffer().put('[');
        documents.forEach(each -> (json.length() > 1 ? json.put(',') : json).put(each.orElse(CellJson.NULL)));
        TooLargeException.check(json.length());
        return json.put(']').toArray();
    }

    /** Appends them from memory as an array, with {@code null} for each that does not exist. */
    public Outcome readArray(Buffer out) {
        return documents.readTogether(possibleKeys, out, writer -> writeArray(writer, out));
    }

    /** From memory if that has them all, and otherwise by way of the source. */
    public CompletableFuture<List<Optional<byte[]>>> each() {
        return readEach().map(CompletableFuture::completedFuture).orElseGet(this::fetchEach);
    }

    /** Empty unless memory has them all. */
    public Optional<List<Optional<byte[]>>> readEach() {
        List<Optional<byte[]>> found = new ArrayList<>(keys.size());
        Buffer json = new Buffer();
        Outcome outcome = documents.readTogether(possibleKeys, json, writer -> {
            found.clear();
            long bytes = 0;
            for (Optional<Key> key : keys) {
                json.clear();
                Outcome one = key.map(writer).orElse(Outcome.ABSENT);
                if (one == Outcome.NOT_HELD) {
                    return one;
                }
                found.add(one == Outcome.FOUND ? Optional.of(json.toArray()) : Optional.empty());
                bytes += json.length();
                TooLargeException.check(bytes);
            }
            return Outcome.FOUND;
        });
        return outcome == Outcome.FOUND ? Optional.of(found) : Optional.empty();
    }

    /** What {@link #readArray} would give, by way of the source. */
    public CompletableFuture<byte[]> fetchArray() {
        return fetchEach().thenApply(DocumentBatch::array);
    }

    /** What {@link #readEach} would give, by way of the source. Other readers may get the same arrays. */
    public CompletableFuture<List<Optional<byte[]>>> fetchEach() {
        return documents.fetchExisting(possibleKeys).thenApply(found -> {
            TooLargeException.check(possibleKeys.stream()
                    .map(found::get)
                    .filter(Objects::nonNull)
                    .mapToLong(json -> json.length)
                    .sum());
            return keys.stream().map(key -> key.map(found::get)).toList();
        });
    }

    private Outcome writeArray(Function<Key, Outcome> writer, Buffer out) {
        int start = out.length();
        out.put('[');
        for (int i = 0; i < keys.size(); i++) {
            if (i > 0) {
                out.put(',');
            }
            Outcome outcome = keys.get(i).map(writer).orElse(Outcome.ABSENT);
            if (outcome == Outcome.NOT_HELD) {
                out.truncate(start);
                return outcome;
            }
            if (outcome == Outcome.ABSENT) {
                out.put(CellJson.NULL);
            }
            TooLargeException.check(out.length() - start);
        }
        out.put(']');
        return Outcome.FOUND;
    }
}
