package dev.readshape.engine.fetch;

import dev.readshape.engine.layout.Cursor;
import dev.readshape.engine.layout.Groups;
import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.memory.FetchedGroups;
import dev.readshape.engine.memory.HeldShape;
import dev.readshape.engine.memory.HeldView;
import dev.readshape.engine.memory.Memory;
import dev.readshape.engine.memory.PendingFill;
import dev.readshape.engine.memory.Served;
import dev.readshape.engine.store.PackedMap;
import dev.readshape.model.ShapePlanner;
import dev.readshape.plan.Plan;
import dev.readshape.plan.source.SnapshotRead;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.source.SqlPrinter;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Key;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Compares what readers of one shape are given from memory with the source, while both keep changing. */
public final class Verifier {
    private static final int MOST_ATTEMPTS = 3;

    /** Of the root's groups. Writers wait while a batch is compared. */
    private static final long BYTES_PER_CHECK = 256 << 10;

    /** The tables that a list's queries run on. A null partition stands for the table of all of them. */
    public interface QueryTables {
        List<Key> partitions();

        /**
         * Compares a table with the rows that the groups give, and with {@code repair} discards it if they differ. Empty
         * where it would have to be built again before any query, or a group is missing. Needs the writers' lock.
         */
        Optional<List<Verification.Difference>> compare(@Nullable Key partition, Groups groups, boolean repair);
    }

    private final Fetcher fetcher;
    private final Memory memory;
    private final HeldShape shape;
    private final Layout layout;
    private final @Nullable QueryTables tables;
    private final boolean repair;
    private final VerifyProgress progress;
    private final Cursor cursor = new Cursor();
    private final List<Verification.Difference> examples = new ArrayList<>();
    private final Set<Key> uncheckedTables = new HashSet<>();
    private long compared;
    private long different;
    private long skipped;

    /** Only a list has tables. */
    public Verifier(
            Fetcher fetcher, HeldShape shape, @Nullable QueryTables tables, boolean repair, VerifyProgress progress) {
        this.fetcher = fetcher;
        this.memory = shape.memory();
        this.tables = tables;
        this.shape = shape;
        this.layout = shape.layout();
        this.repair = repair;
        this.progress = progress;
    }

    public Verification run() {
        progress.begin(layout.shape().name());
        if (tables != null) {
            uncheckedTables.addAll(tables.partitions());
        }
        checkHeldKeys();
        if (memory.locked(() -> shape.root().mode() == HeldView.Mode.COMPLETE)) {
            checkKeysNotHeld();
        }
        if (tables != null) {
            // A table can outlast its partition's group.
            List.copyOf(uncheckedTables).forEach(key -> check(List.of(key)));
            memory.runLocked(() -> checkWholeTable(tables));
        }
        Verification result = new Verification(
                layout.shape().name(),
                compared,
                skipped,
                different,
                repair ? different : 0,
                List.copyOf(examples),
                null);
        if (compared > 0 || !progress.read(this::hasRows)) {
            return result;
        }
        return memory.locked(shape::isLoading)
                ? result.omitted("it is still loading", "verify again once the server is ready")
                : result.omitted(
                        "the source has rows for it, but none is wholly in memory",
                        "read some of it first, or raise --memory if it has been evicted");
    }

    /** The groups have been compared by now, so they can stand for the source. */
    private void checkWholeTable(QueryTables of) {
        of.compare(null, shape.groups(), repair).ifPresent(differences -> {
            count(differences);
            if (repair && !differences.isEmpty()) {
                // A discarded table counts as current until some stamp moves, and any repair moves them.
                memory.write(() -> shape.install(new FetchedGroups(transactionId -> false), true));
            }
        });
    }

    private boolean hasRows() {
        Sql any = new SqlPrinter(fetcher.snapshotReads().dialect())
                .count(new Plan.TopN(ShapePlanner.plan(layout.shape()).input(), List.of(), 0, 1));
        List<Long> count = new ArrayList<>();
        try (SnapshotRead snapshot = fetcher.snapshotReads().open(layout)) {
            snapshot.query(
                    any, List.of(ColumnType.BIGINT), row -> count.add(row.get(0).asLong()));
        }
        return count.get(0) > 0;
    }

    private void checkHeldKeys() {
        for (int from = 0; from < PackedMap.SCANNED; ) {
            List<Key> keys = new ArrayList<>();
            int start = from;
            from = memory.locked(() -> shape.root().scan(start, keysPerCheck(), (key, group) -> keys.add(key)));
            check(keys);
        }
    }

    /** A batch costs the same round trips, and without an index the same scans, however few keys it has. */
    private int keysPerCheck() {
        long bytesPerKey = 1 + shape.root().bytes() / Math.max(1, shape.root().size());
        return (int) Math.max(1, Math.min(Fetcher.KEYS_PER_QUERY, BYTES_PER_CHECK / bytesPerKey));
    }

    /** A complete view claims that a key which it lacks has no rows. */
    private void checkKeysNotHeld() {
        KeyScan scan = KeyScan.start(fetcher.snapshotReads(), layout, null, TableRanges.all(layout.root()));
        while (scan != null) {
            KeyScan from = scan;
            KeyScan.Step step = progress.read(() -> from.step(Verification.KEYS_PER_CHECK));
            Fetcher.batches(step.keys().stream()
                            .filter(key -> memory.locked(() -> shape.root().isKnownEmpty(key)))
                            .toList())
                    .forEach(this::check);
            scan = step.next();
        }
    }

    private void check(List<Key> keys) {
        check(keys, 1);
        progress.add(keys.size());
    }

    private void check(List<Key> keys, int attempt) {
        keys.forEach(uncheckedTables::remove);
        if (attempt > MOST_ATTEMPTS) {
            skipped += keys.size();
        } else {
            Fetcher.isolate(
                    keys,
                    some -> check(progress.read(() -> fetchAndCompare(some)), attempt + 1),
                    (key, failure) -> skipped++);
        }
    }

    private List<Key> fetchAndCompare(List<Key> keys) {
        try (PendingFill pendingFill = shape.openPendingFill()) {
            FetchedGroups fetched = fetcher.documents(layout, keys, null).groups();
            fetcher.awaitStream();
            return memory.locked(() -> {
                pendingFill.catchUp(fetched);
                return compare(keys, fetched);
            });
        }
    }

    /** Returns the keys that changed too recently for the two sides to be compared. */
    private List<Key> compare(List<Key> keys, FetchedGroups fetched) {
        List<Key> unsettled = new ArrayList<>();
        long differentBefore = different;
        for (Key key : keys) {
            Optional<String> expected = render(out -> layout.write(cursor, fetched, key, null, out));
            Optional<List<Verification.Difference>> ofGroups =
                    expected.flatMap(source -> render(out -> Served.write(shape, key, out))
                            .map(held -> held.equals(source)
                                    ? List.of()
                                    : List.of(new Verification.Difference(key.toString(), held, source))));
            Optional<List<Verification.Difference>> ofTable =
                    tables == null ? Optional.empty() : tables.compare(key, fetched, repair);
            ofGroups.filter(found -> !found.isEmpty())
                    .or(() -> ofTable)
                    .or(() -> ofGroups)
                    .ifPresentOrElse(this::count, () -> unsettled.add(key));
        }
        if (repair && different > differentBefore) {
            memory.write(() -> shape.install(fetched, true));
        }
        return unsettled;
    }

    private void count(List<Verification.Difference> differences) {
        compared++;
        if (!differences.isEmpty() && different++ < Verification.MOST_EXAMPLES) {
            examples.addAll(differences);
        }
    }

    private static Optional<String> render(Function<Buffer, Layout.Outcome> writer) {
        Buffer out = new Buffer();
        return switch (writer.apply(out)) {
            case FOUND -> Optional.of(out.toString());
            case ABSENT -> Optional.of("null");
            case NOT_HELD -> Optional.empty();
        };
    }
}
