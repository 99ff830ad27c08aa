package dev.readshape.writes.counter;

import static java.util.Objects.requireNonNull;

import dev.readshape.engine.fetch.Fetcher;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.source.SnapshotRead;
import dev.readshape.plan.source.Source;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Value;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Picks one spelling for each key whose equality only the source knows, such as {@code citext}. Otherwise {@code a} and
 * {@code A} would each miss the other's unflushed increments. The choice reads no table, so no write outdates it. The
 * counters' thread only.
 */
final class KeySpellings {
    private static final long SPARE_BYTES = 8 << 20;

    /** What the heap takes for a spelling, beside its key. */
    private static final int ENTRY_BYTES = 200;

    private final Source source;
    private final Map<Key, Key> chosen = new HashMap<>();

    /** Only spellings that the source hashes alike have to be compared. */
    private final Map<Key, List<Key>> chosenByHash = new HashMap<>();

    private final Map<Key, ReadshapeException> refused = new HashMap<>();
    private List<ColumnType> types = List.of();
    private long bytes;

    /** Negative until the spellings that the journal holds have been learnt. */
    private long mostBytes = -1;

    KeySpellings(Source source) {
        this.source = source;
    }

    /** Finds out about the keys of one round. Those that the journal holds keep their spelling. */
    void learn(
            List<Column> columns,
            Supplier<Stream<Key>> keys,
            Supplier<Collection<Key>> journalled,
            Runnable requireSource) {
        refused.clear();
        List<ColumnType> current = columns.stream().map(Column::type).toList();
        if (!current.equals(types) || bytes > mostBytes) {
            types = current;
            chosen.clear();
            chosenByHash.clear();
            bytes = 0;
            mostBytes = -1;
        }
        if (types.stream().allMatch(ColumnType::hasPlainEquality)) {
            mostBytes = 0;
            return;
        }
        if (mostBytes < 0) {
            requireSource.run();
            choose(List.copyOf(journalled.get()));
            mostBytes = 2 * bytes + SPARE_BYTES;
        }
        List<Key> unknown =
                keys.get().filter(key -> !chosen.containsKey(key)).distinct().toList();
        if (!unknown.isEmpty()) {
            requireSource.run();
            choose(unknown);
        }
    }

    Key of(Key spelling) {
        return chosen.isEmpty() ? spelling : chosen.getOrDefault(spelling, spelling);
    }

    /** Whether the source took this round's key for no value of its type. */
    boolean isRefused(Key spelling) {
        return !refused.isEmpty() && refused.containsKey(spelling);
    }

    private void choose(List<Key> spellings) {
        Fetcher.batches(spellings).forEach(batch -> Fetcher.isolate(batch, this::compare, refused::put));
    }

    private void compare(List<Key> spellings) {
        Map<Key, Key> hashes = hashes(spellings);
        List<Key> all = Stream.concat(
                        hashes.values().stream()
                                .distinct()
                                .flatMap(hash -> chosenByHash.getOrDefault(hash, List.of()).stream()),
                        spellings.stream())
                .toList();
        String first = "min(n) OVER (PARTITION BY %s)".formatted(String.join(", ", parts()));
        Map<Key, Key> firstEqual = select(first, all, index -> all.get((int) index.asLong()));
        for (Key spelling : spellings) {
            Key choice = requireNonNull(firstEqual.get(spelling));
            chosen.put(spelling, choice);
            bytes += ENTRY_BYTES + spelling.bytes().length;
            if (choice.equals(spelling)) {
                chosenByHash
                        .computeIfAbsent(hashes.get(spelling), hash -> new ArrayList<>(1))
                        .add(spelling);
            }
        }
    }

    private Map<Key, Key> hashes(List<Key> spellings) {
        try {
            return select(source.dialect().hash(parts()), spellings, Key::of);
        } catch (ReadshapeException e) {
            if (e.code() != ErrorCode.SHAPE_BROKEN) {
                throw e;
            }
            // A few types, such as money, have no hash.
            return spellings.stream().collect(Collectors.toMap(key -> key, key -> Key.EMPTY));
        }
    }

    private Map<Key, Key> select(String number, List<Key> keys, Function<Value, Key> result) {
        Map<Key, Key> results = new HashMap<>();
        try (SnapshotRead snapshot = source.read(List.of())) {
            snapshot.query(
                    source.dialect().keyTable(types, keys).within("SELECT n, %s FROM ".formatted(number), " k"),
                    List.of(ColumnType.BIGINT, ColumnType.BIGINT),
                    row -> results.put(keys.get((int) row.get(0).asLong()), result.apply(row.get(1))));
        }
        return results;
    }

    private List<String> parts() {
        return IntStream.range(0, types.size()).mapToObj(i -> "k" + i).toList();
    }
}
