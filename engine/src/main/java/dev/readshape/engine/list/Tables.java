package dev.readshape.engine.list;

import static java.util.Objects.requireNonNullElse;

import dev.readshape.engine.fetch.Rebuilder;
import dev.readshape.engine.held.HeldShape;
import dev.readshape.engine.held.HeldView;
import dev.readshape.engine.held.Reader;
import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.layout.TooLargeException;
import dev.readshape.engine.query.Columns;
import dev.readshape.engine.value.Buffer;
import dev.readshape.engine.value.Key;
import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.View;
import dev.readshape.model.catalog.Column;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gets one list's current tables, fetching whichever groups they lack. */
final class Tables {
    /** Each round goes one level deeper. The bound ends it even where changes keep undoing it. */
    private static final int MOST_FILL_ROUNDS = 6;

    private static final int LOCK_STRIPES = 64;

    /** {@code fetched} says whether the source had to be asked. */
    record Built(ListTable table, boolean fetched) {}

    private final String list;
    private final TableCache cache;
    private final Rebuilder rebuilder;
    private final LongAdder rowsWorkedOut = new LongAdder();
    /** One thread builds a partition while others that want it wait, and then find it done. */
    private final List<Object> locks =
            Stream.generate(Object::new).limit(LOCK_STRIPES).toList();

    Tables(String list, TableCache cache, Rebuilder rebuilder) {
        this.list = list;
        this.cache = cache;
        this.rebuilder = rebuilder;
    }

    /** How often a row's fields have been worked out. */
    long rowsWorkedOut() {
        return rowsWorkedOut.sum();
    }

    /** It never blocks. Here and below, a null partition means all of them. */
    Optional<ListTable> current(HeldShape shape, @Nullable Key partition) {
        return Optional.ofNullable(cache.get(new TableCache.Name(list, partition)))
                .filter(table -> table.shape.equals(shape) && table.isCurrent());
    }

    /** Empty where the partition cannot be held, or does not deserve to be. It blocks. */
    Optional<Built> build(HeldShape shape, Columns columns, @Nullable Key partition) {
        synchronized (locks.get(Math.floorMod(Objects.hashCode(partition), LOCK_STRIPES))) {
            try {
                return current(shape, partition)
                        .map(table -> new Built(table, false))
                        .or(() -> buildAndFill(shape, columns, partition));
            } catch (TooLargeException e) {
                return Optional.empty();
            }
        }
    }

    private Optional<Built> buildAndFill(HeldShape shape, Columns columns, @Nullable Key partition) {
        Set<Map<View, Set<Key>>> tried = new HashSet<>();
        for (int round = 0; round <= MOST_FILL_ROUNDS; round++) {
            Attempt attempt = new Attempt(shape, columns, partition);
            ListTable table = attempt.run();
            if (table != null) {
                cache.put(new TableCache.Name(list, partition), table);
                return Optional.of(new Built(table, round > 0));
            }
            boolean admitted = round > 0
                    || shape.memory()
                            .locked(() -> !shape.isLoading()
                                    && shape.residency().admitsMissed(requireNonNullElse(partition, Key.EMPTY)));
            if (!admitted || attempt.missing.isEmpty() || !tried.add(attempt.missing)) {
                break;
            }
            rebuilder.fill(shape, attempt.missing);
        }
        return Optional.empty();
    }

    private final class Attempt {
        private final HeldShape shape;
        private final Columns columns;
        private final @Nullable Key partition;
        private Map<View, Set<Key>> missing = Map.of();
        private @Nullable ListTable table;

        Attempt(HeldShape shape, Columns columns, @Nullable Key partition) {
            this.shape = shape;
            this.columns = columns;
            this.partition = partition;
        }

        @Nullable
        ListTable run() {
            if (partition != null) {
                read(List.of(partition));
            } else {
                // The writers wait, so that no partition appears between listing them and reading them.
                shape.memory().runLocked(() -> allPartitions().ifPresent(this::read));
            }
            return table;
        }

        /** No group holds the rows whose partition is NULL. */
        private Optional<List<Key>> allPartitions() {
            HeldView root = shape.root();
            if (root.mode() != HeldView.Mode.COMPLETE
                    || root.bytes() > Group.MOST_BYTES
                    || columns.shape().key().stream().anyMatch(Column::nullable)) {
                return Optional.empty();
            }
            List<Key> keys = new ArrayList<>();
            root.scan(0, Integer.MAX_VALUE, (key, group) -> keys.add(key));
            return Optional.of(keys.stream().sorted().toList());
        }

        private void read(List<Key> partitions) {
            ListTable previous = cache.get(new TableCache.Name(list, partition));
            Reader.read(shape, new Buffer(), (cursor, groups) -> {
                TableBuilder builder = new TableBuilder(shape, columns, groups, previous);
                partitions.forEach(each -> builder.addPartition(cursor, each));
                missing = builder.missing();
                rowsWorkedOut.add(builder.rowsWorkedOut());
                table = missing.isEmpty() && !shape.isRetired() ? builder.build(partition) : null;
                return Layout.Outcome.FOUND;
            });
        }
    }
}
