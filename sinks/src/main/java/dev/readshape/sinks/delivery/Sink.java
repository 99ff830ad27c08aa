package dev.readshape.sinks.delivery;

import dev.readshape.engine.DocumentShape;
import dev.readshape.plan.source.Source;
import dev.readshape.plan.value.Key;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Where another store keeps one shape's documents. Any method here may throw whatever its client library does: the
 * caller strips secrets from the message, and starts again with a new connection.
 *
 * @param <I> the store's name for a document, with value equality
 */
public interface Sink<I> {
    /** Opens the sinks of one product. Found by {@link ServiceLoader}. */
    interface Provider {
        /** The word that gives the address in a model, such as {@code redis}. */
        String kind();

        /** Connects to nothing yet. A malformed address throws {@link IllegalArgumentException}, with a hint. */
        Sink<?> open(String address, DocumentShape documents, Source source);

        /** Creates what the sink needs inside the source, if it lives there, and returns the statements. */
        default List<String> setup(String address, Schema schema) {
            return List.of();
        }

        /** Undoes {@link #setup}. */
        default List<String> teardown(String address, Schema schema) {
            return List.of();
        }
    }

    /** What a setup or a teardown is about. */
    record Schema(Source source, String instance, List<String> shapes, boolean dryRun) {}

    /** A document, or its absence. */
    record Entry<I>(I id, Optional<byte[]> json) {}

    /**
     * Enough about a store to tell that it has lost writes.
     *
     * @param identity changes whenever the store may have gone back, as on a restart or a failover
     * @param extent any measure that writes only raise
     */
    record State(String identity, long extent) {}

    /** The one connection that may write. One thread uses it at a time, though any may close it. */
    interface Writer<I> extends AutoCloseable {
        /**
         * Applies entries with distinct ids.
         *
         * @return the least {@link State#extent} that the store has from now on
         * @throws RejectedException if one of the entries is at fault
         * @throws DisplacedException if another writer has claimed the sink
         */
        long write(List<Entry<I>> entries);

        State state();

        @Override
        void close();
    }

    /** A connection that changes nothing. */
    interface Reader<I> extends AutoCloseable {
        /** Lists the documents in batches, at least those that were there throughout. */
        void list(Consumer<List<I>> batches);

        /** For each entry that the store does not match now, what it holds instead, as JSON. */
        Map<I, String> differences(List<Entry<I>> expected);

        /**
         * For each of these that is there, whether Readshape wrote it.
         *
         * @param written whether the shape has ever had these fields
         */
        default Map<I, Boolean> ownership(List<I> ids, Predicate<FieldNames> written) {
            List<Entry<I>> absent = ids.stream()
                    .map(id -> new Entry<>(id, Optional.<byte[]>empty()))
                    .toList();
            return differences(absent).entrySet().stream()
                    .collect(Collectors.toMap(Map.Entry::getKey, held -> written.test(FieldNames.of(held.getValue()))));
        }

        @Override
        void close();
    }

    /** The store will not take a document, and would take others. */
    final class RejectedException extends RuntimeException {
        public RejectedException(@Nullable String reason) {
            super(reason);
        }
    }

    /** A later {@link #claim} has ended this writer's. */
    final class DisplacedException extends RuntimeException {
        public DisplacedException() {
            super("another instance has taken over this sink");
        }
    }

    /** Names the place for people, with no secret. Another description means another place. */
    String description();

    I id(Key key);

    /** Empty where no document of the shape could have this id. */
    Optional<Key> key(I id);

    /**
     * Connects. Once this has returned, nothing that an earlier writer sent can take effect. Where the place is somebody
     * else's, it throws, having changed nothing.
     */
    Writer<I> claim();

    Reader<I> read();
}
