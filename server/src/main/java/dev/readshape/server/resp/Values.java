package dev.readshape.server.resp;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.readshape.engine.DocumentBatch;
import dev.readshape.engine.DocumentShape;
import dev.readshape.engine.layout.TooLargeException;
import dev.readshape.server.Connection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Gathers the values of many names. The documents of one shape are from one committed moment. */
final class Values {
    private final Keyspace keyspace;
    private final Connection connection;
    private final List<String> names;
    private final byte[][] values;
    private final List<CompletableFuture<?>> reads = new ArrayList<>();

    Values(Keyspace keyspace, Connection connection, List<String> names) {
        DocumentShape.checkKeyCount(names.size());
        this.keyspace = keyspace;
        this.connection = connection;
        this.names = names;
        values = new byte[names.size()][];
    }

    /** Each name's value, or null. */
    CompletableFuture<byte[][]> gather() {
        Map<DocumentShape, List<Integer>> places = new HashMap<>();
        for (int place = 0; place < names.size(); place++) {
            DocumentShape documents = keyspace.documents(names.get(place));
            if (documents == null) {
                readCount(place);
            } else {
                places.computeIfAbsent(documents, absent -> new ArrayList<>()).add(place);
            }
        }
        places.forEach(this::readDocuments);
        return CompletableFuture.allOf(reads.toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> {
                    TooLargeException.check(bytes());
                    return values;
                });
    }

    /** The size of what has been gathered so far. */
    long bytes() {
        return Stream.of(values)
                .filter(Objects::nonNull)
                .mapToLong(value -> value.length)
                .sum();
    }

    private void readCount(int place) {
        reads.add(keyspace.count(names.get(place))
                .thenAccept(count -> count.ifPresent(
                        found -> values[place] = Long.toString(found.value()).getBytes(US_ASCII))));
    }

    private void readDocuments(DocumentShape documents, List<Integer> places) {
        DocumentBatch batch = documents.batch(places.stream()
                .map(place -> Keyspace.key(documents, names.get(place)))
                .toList());
        CompletableFuture<Void> read = batch.readEach()
                .map(CompletableFuture::completedFuture)
                .orElseGet(batch::fetchEach)
                .thenAccept(found -> {
                    for (int i = 0; i < places.size(); i++) {
                        values[places.get(i)] = found.get(i).orElse(null);
                    }
                });
        reads.add(connection.paced(read, done -> bytes()));
        TooLargeException.check(bytes());
    }
}
