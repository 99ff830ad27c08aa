package dev.readshape.engine.list;

import static java.util.Objects.requireNonNullElse;

import dev.readshape.engine.fetch.Rebuilder;
import dev.readshape.engine.layout.Cursor;
import dev.readshape.engine.layout.Groups;
import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.layout.TooLargeException;
import dev.readshape.engine.memory.HeldShape;
import dev.readshape.engine.memory.HeldView;
import dev.readshape.engine.memory.MemoryReader;
import dev.readshape.engine.memory.PartitionSnapshot;
import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.View;
import dev.readshape.model.query.Columns;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gets one list's current tables, fetching whichever groups they lack. */
final class ListTables {
    /** Each round goes one level deeper. The bound ends it even where changes keep undoing it. */
    static final int MOST_FILL_ROUNDS = 6;

    private static final int LOCK_STRIPES = 64;

    /**
     * The table that a query needs.
     *
     * @param partition null for all of them
     * @param used the indexes of the columns that it must have
     */
    record Need(HeldShape shape, Columns columns, @Nullable Key partition, BitSet used) {}

    /** {@code fetched} says whether the source had to be asked. */
    record Built(ListTable table, boolean fetched) {}

    private final String list;
    private final TableCache cache;
    private final Rebuilder rebuilder;
    private final LongAdder rowsWorkedOut = new LongAdder();
    private final LongAdder partitionScans = new LongAdder();

    /**
     * One thread builds a partition while others that want it wait, and then find it done. So a version has at most one
     * successor, which is what lets that extend its arrays.
     */
    private final List<ReentrantLock> locks =
            Stream.generate(ReentrantLock::new).limit(LOCK_STRIPES).toList();

    ListTables(String list, TableCache cache, Rebuilder rebuilder) {
        this.list = list;
        this.cache = cache;
        this.rebuilder = rebuilder;
    }

    long rowsWorkedOutCount() {
        return rowsWorkedOut.sum();
    }

    long scanCount() {
        return partitionScans.sum();
    }

    /** The table, if it has at most so many rows, and is current or a few deltas behind. It never blocks. */
    Optional<ListTable> atOnce(Need need, int mostRows) {
        ListTable cached = cached(need);
        if (cached == null || cached.rows() > mostRows || !cached.hasAll(need.used())) {
            return Optional.empty();
        }
        if (cached.isCurrent()) {
            return Optional.of(cached);
        }
        ReentrantLock lock = lock(need);
        if (!lock.tryLock()) {
            return Optional.empty();
        }
        try {
            return new Attempt(need, false).run();
        } finally {
            lock.unlock();
        }
    }

    /** Empty where the partition cannot be held, or does not deserve to be. It blocks. */
    Optional<Built> build(Need need) {
        ReentrantLock lock = lock(need);
        lock.lock();
        try {
            ListTable cached = cached(need);
            return cached != null && cached.hasAll(need.used()) && cached.isCurrent()
                    ? Optional.of(new Built(cached, false))
                    : buildAndFill(need);
        } finally {
            lock.unlock();
        }
    }

    private Optional<Built> buildAndFill(Need need) {
        HeldShape shape = need.shape();
        Set<Map<View, Set<Key>>> tried = new HashSet<>();
        for (int round = 0; round <= MOST_FILL_ROUNDS; round++) {
            Attempt attempt = new Attempt(need, true);
            Optional<ListTable> table = attempt.run();
            if (table.isPresent()) {
                cache.evictGroupsToBudget();
                return Optional.of(new Built(table.get(), round > 0));
            }
            boolean admitted = round > 0
                    || shape.memory()
                            .locked(() -> !shape.isLoading()
                                    && shape.residency()
                                            .orElseThrow()
                                            .admitsMissed(requireNonNullElse(need.partition(), Key.EMPTY)));
            if (!admitted || attempt.missing.isEmpty() || !tried.add(attempt.missing)) {
                break;
            }
            rebuilder.fill(shape, attempt.missing);
        }
        return Optional.empty();
    }

    private @Nullable ListTable cached(Need need) {
        ListTable table = cache.get(new TableCache.Name(list, need.partition()));
        return table != null && table.shape.equals(need.shape()) ? table : null;
    }

    private ReentrantLock lock(Need need) {
        return locks.get(Math.floorMod(Objects.hashCode(need.partition()), LOCK_STRIPES));
    }

    /** One try at a table's next version, from the groups that are held now. It needs the partition's lock. */
    private final class Attempt {
        private final Need need;
        private final HeldShape shape;
        private final boolean mayScan;
        private final @Nullable ListTable previous;
        private Map<View, Set<Key>> missing = Map.of();
        private @Nullable ListTable table;

        Attempt(Need need, boolean mayScan) {
            this.need = need;
            this.mayScan = mayScan;
            shape = need.shape();
            previous = cached(need);
        }

        Optional<ListTable> run() {
            Key partition = need.partition();
            PartitionLog inherited = previous == null ? null : previous.log;
            if (inherited != null && inherited.isOpen()) {
                read(inherited);
            } else if (mayScan) {
                readWithNewLog();
            }
            if (table != null) {
                cache.offer(new TableCache.Name(list, partition), table);
            }
            return Optional.ofNullable(table);
        }

        /** No group holds the rows whose partition is NULL. */
        private Optional<List<Key>> allPartitions() {
            HeldView root = shape.root();
            if (root.mode() != HeldView.Mode.COMPLETE
                    || root.bytes() > Group.MOST_BYTES
                    || need.columns().shape().key().stream().anyMatch(Column::nullable)) {
                return Optional.empty();
            }
            List<Key> keys = new ArrayList<>();
            root.scan(0, Integer.MAX_VALUE, (key, group) -> keys.add(key));
            return Optional.of(keys.stream().sorted().toList());
        }

        private void readWithNewLog() {
            PartitionLog log = new PartitionLog(shape.root().partitions(), need.partition()).open();
            try {
                read(log);
            } finally {
                if (table == null) {
                    log.close();
                }
            }
        }

        private void read(PartitionLog log) {
            try {
                if (!replay(log) && mayScan) {
                    scan(log);
                }
            } catch (TooLargeException e) {
                missing = Map.of();
            }
        }

        private boolean replay(PartitionLog log) {
            MemoryReader.Read read = (cursor, groups) -> {
                TableBuilder builder = start(cursor, groups);
                if (!builder.replay()) {
                    return Layout.Outcome.NOT_HELD;
                }
                finish(builder, log, shape.stamps().now());
                return Layout.Outcome.FOUND;
            };
            return previous != null && MemoryReader.read(shape, new Buffer(), read) == Layout.Outcome.FOUND;
        }

        private void scan(PartitionLog log) {
            try {
                withPartitions(keys -> new PartitionSnapshot(shape, keys)).ifPresent(snapshot -> {
                    partitionScans.add(snapshot.keys().size());
                    finish(start(new Cursor(), snapshot).scan(snapshot.keys()), log, snapshot.stamp());
                });
            } catch (PartitionSnapshot.Outdated e) {
                // An ordinary read holds up the writers if they overtake it.
                var unused = withPartitions(keys -> scanInOneRead(keys, log));
            }
        }

        /** For all partitions the writers wait, so that none appears between listing them and reading them. */
        private <T> Optional<T> withPartitions(Function<List<Key>, T> read) {
            Key partition = need.partition();
            return partition == null
                    ? shape.memory().locked(() -> allPartitions().map(read))
                    : Optional.of(read.apply(List.of(partition)));
        }

        private Layout.Outcome scanInOneRead(List<Key> partitions, PartitionLog log) {
            return MemoryReader.read(shape, new Buffer(), (cursor, groups) -> {
                TableBuilder builder = start(cursor, groups).scan(partitions);
                finish(builder, log, shape.stamps().now());
                return Layout.Outcome.FOUND;
            });
        }

        private TableBuilder start(Cursor cursor, Groups groups) {
            table = null;
            return new TableBuilder(shape, need.columns(), need.used(), previous, cursor, groups);
        }

        private void finish(TableBuilder builder, PartitionLog log, long stamp) {
            missing = builder.missing();
            rowsWorkedOut.add(builder.rowsWorkedOut());
            table = missing.isEmpty() && !shape.isRetired() ? builder.build(log, stamp) : null;
        }
    }
}
