package dev.readshape.engine.fetch;

import static java.util.stream.Collectors.joining;

import dev.readshape.engine.follow.CommitFence;
import dev.readshape.engine.follow.SnapshotReads;
import dev.readshape.engine.layout.Cursor;
import dev.readshape.engine.layout.Groups;
import dev.readshape.engine.layout.Layout;
import dev.readshape.engine.layout.TooLargeException;
import dev.readshape.engine.layout.ViewSet;
import dev.readshape.engine.memory.FetchedGroups;
import dev.readshape.engine.memory.GroupTrace;
import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.RowsView;
import dev.readshape.engine.view.View;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.source.OversizedValueException;
import dev.readshape.plan.source.Snapshot;
import dev.readshape.plan.source.SnapshotRead;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.work.Waits;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads groups from the source, each fetch in one snapshot. Any thread. */
public final class Fetcher {
    static final int KEYS_PER_QUERY = 2000;

    private static final long MOST_FETCHED_BYTES = 2L * Group.MOST_BYTES;

    /**
     * Documents as one snapshot has them.
     *
     * @param layout the one whose views the groups are of
     * @param json a document for each key that has one
     */
    public record Documents(Layout layout, FetchedGroups groups, Map<Key, byte[]> json) {}

    private final SnapshotReads snapshotReads;
    private final CommitFence commitFence;

    public Fetcher(SnapshotReads snapshotReads, CommitFence commitFence) {
        this.snapshotReads = snapshotReads;
        this.commitFence = commitFence;
    }

    public SnapshotReads snapshotReads() {
        return snapshotReads;
    }

    /**
     * Waits for the stream to pass every snapshot taken so far. Until then, a fetched group may neither be installed
     * nor shown: memory could still give an older answer after it.
     */
    public void awaitStream() {
        Waits.result(commitFence.pass());
    }

    /** The same for one snapshot, which mostly costs the source nothing. */
    public void awaitStream(Snapshot snapshot) {
        commitFence.await(snapshot);
    }

    /** Fetches exactly these groups. Past the size that one fetch may have, it throws {@link TooLargeException}. */
    public FetchedGroups groups(ViewSet layout, Map<View, List<Key>> keys) {
        try (SnapshotRead snapshot = snapshotReads.open(layout)) {
            FetchedGroups fetched = new FetchedGroups(snapshot.snapshot());
            // A key that is asked for twice would get each of its rows twice.
            keys.forEach((view, ofView) ->
                    fetch(snapshot, view, ofView.stream().distinct().toList(), fetched));
            return fetched;
        }
    }

    /** As {@link #documents}, but where another shape's cells fail the shared views, it does without them. */
    public Documents documentsOfAnyViews(Layout layout, Collection<Key> keys, Layout.@Nullable Page page) {
        try {
            return documents(layout, keys, page);
        } catch (ReadshapeException e) {
            if (!blamesKeys(e) || !layout.isWidened()) {
                throw e;
            }
            return documents(layout.unshared(), keys, page);
        }
    }

    /** Renders documents from one snapshot. A key that is no value of its column's type has none. */
    public Documents documents(Layout layout, Collection<Key> keys, Layout.@Nullable Page page) {
        try {
            return fetchInRounds(layout, keys, page);
        } catch (ReadshapeException e) {
            List<Key> valid = e.code() == ErrorCode.QUERY_FAILED ? valid(layout, keys) : List.copyOf(keys);
            if (valid.size() == keys.size()) {
                throw e;
            }
            return fetchInRounds(layout, valid, page);
        }
    }

    /** Has the database put values in order, each a key of one part. Equal ones share a rank. It reads no table. */
    public int[] ranks(ColumnType type, List<Key> values) {
        Sql sql = snapshotReads
                .dialect()
                .keyTable(List.of(type), values)
                .within("SELECT n, dense_rank() OVER (ORDER BY k0) FROM ", " k");
        int[] ranks = new int[values.size()];
        try (SnapshotRead snapshot = snapshotReads.open(List.of())) {
            snapshot.query(
                    sql,
                    List.of(ColumnType.INTEGER, ColumnType.INTEGER),
                    row -> ranks[(int) row.get(0).asLong()] = (int) row.get(1).asLong());
        }
        return ranks;
    }

    /** Only the database can tell whether some text is an {@code inet}, or a number within a {@code real}'s range. */
    private List<Key> valid(Layout layout, Collection<Key> keys) {
        List<ColumnType> types = layout.shape().key().stream().map(Column::type).toList();
        String useEachPart = IntStream.range(0, types.size())
                .mapToObj(i -> " OR k" + i + " IS NULL")
                .collect(joining("", " k WHERE 1 = 0", ""));
        List<Key> valid = new ArrayList<>();
        Consumer<List<Key>> admit = some -> {
            try (SnapshotRead snapshot = snapshotReads.open(List.of())) {
                snapshot.query(
                        snapshotReads.dialect().keyTable(types, some).within("SELECT n FROM ", useEachPart),
                        List.of(),
                        row -> {});
            }
            valid.addAll(some);
        };
        batches(List.copyOf(keys)).forEach(batch -> isolate(batch, admit, (key, failure) -> {}));
        return valid;
    }

    /** Each round fetches whichever groups rendering finds missing: one round for each level. */
    private Documents fetchInRounds(Layout layout, Collection<Key> keys, Layout.@Nullable Page page) {
        try (SnapshotRead snapshot = snapshotReads.open(layout)) {
            FetchedGroups fetched = new FetchedGroups(snapshot.snapshot());
            FetchedGroups pages = new FetchedGroups(snapshot.snapshot());
            Map<Key, byte[]> json = new HashMap<>();
            for (List<Key> pending = new ArrayList<>(keys); !pending.isEmpty(); ) {
                GroupTrace trace = new GroupTrace(fetched);
                Groups groups = page != null && layout.pagedView(page).isSubset()
                        ? paging(trace, layout.pagedView(page), page, snapshot, pages)
                        : trace;
                pending = render(layout, groups, pending, page, json);
                if (!pending.isEmpty() && trace.missing().isEmpty()) {
                    throw new IllegalStateException("a document lacks nothing, yet cannot be rendered");
                }
                trace.missing().forEach((view, missing) -> fetch(snapshot, view, List.copyOf(missing), fetched));
            }
            return new Documents(layout, fetched, json);
        }
    }

    /** Runs a fetch over some items, halving those that fail it until each one at fault stands alone. */
    public static <T> void isolate(List<T> items, Consumer<List<T>> fetch, BiConsumer<T, ReadshapeException> atFault) {
        try {
            if (!items.isEmpty()) {
                fetch.accept(items);
            }
        } catch (ReadshapeException e) {
            if (!blamesKeys(e)) {
                throw e;
            } else if (items.size() == 1) {
                atFault.accept(items.get(0), e);
            } else {
                isolate(items.subList(0, items.size() / 2), fetch, atFault);
                isolate(items.subList(items.size() / 2, items.size()), fetch, atFault);
            }
        }
    }

    /** Cuts keys into as many as one query takes. */
    public static List<List<Key>> batches(List<Key> keys) {
        return IntStream.iterate(0, from -> from < keys.size(), from -> from + KEYS_PER_QUERY)
                .mapToObj(from -> keys.subList(from, Math.min(keys.size(), from + KEYS_PER_QUERY)))
                .toList();
    }

    /** Whether a failure lies with some of the keys asked for, so that the others could succeed without them. */
    public static boolean blamesKeys(ReadshapeException failure) {
        return failure.code() == ErrorCode.QUERY_FAILED || failure.code() == ErrorCode.TOO_LARGE;
    }

    /** Returns the keys that still lack groups. */
    private static List<Key> render(
            Layout layout, Groups groups, List<Key> keys, Layout.@Nullable Page page, Map<Key, byte[]> json) {
        List<Key> pending = new ArrayList<>();
        Cursor cursor = new Cursor();
        Buffer out = new Buffer();
        long bytes =
                json.values().stream().mapToLong(document -> document.length).sum();
        for (Key key : keys) {
            switch (layout.write(cursor, groups, key, page, out.clear())) {
                case FOUND -> json.put(key, out.toArray());
                case NOT_HELD -> pending.add(key);
                case ABSENT -> {}
            }
            bytes += out.length();
            requireRoom(bytes);
        }
        return pending;
    }

    private static void fetch(SnapshotRead snapshot, View view, List<Key> keys, FetchedGroups into) {
        for (List<Key> batch : batches(keys)) {
            fetchBatch(snapshot, view, batch, (key, group) -> {
                into.put(view, key, group);
                requireRoom(into.bytes());
            });
        }
    }

    /** Reads a group for each key, and some of them twice. One with an oversized value is marked as too large. */
    static void fetchBatch(SnapshotRead snapshot, View view, List<Key> keys, BiConsumer<Key, byte[]> groups) {
        try {
            view.fetch(snapshot, keys, groups);
        } catch (OversizedValueException e) {
            if (keys.size() == 1) {
                groups.accept(keys.get(0), Group.of(Group.TOO_LARGE));
            } else {
                fetchBatch(snapshot, view, keys.subList(0, keys.size() / 2), groups);
                fetchBatch(snapshot, view, keys.subList(keys.size() / 2, keys.size()), groups);
            }
        }
    }

    private static void requireRoom(long bytes) {
        if (bytes > MOST_FETCHED_BYTES) {
            throw new TooLargeException();
        }
    }

    /** Has the source cut the pages of one view, since they may lie past the rows that its groups hold. */
    private static Groups paging(
            Groups groups, RowsView paged, Layout.Page page, SnapshotRead snapshot, FetchedGroups pages) {
        return new Groups() {
            @Override
            public int copy(View view, Buffer buffer, int keyFrom) {
                return groups.copy(view, buffer, keyFrom);
            }

            @Override
            public int copyPage(View view, Buffer buffer, int keyFrom) {
                Key key = new Key(buffer.toArray(keyFrom));
                if (view.equals(paged) && !pages.of(paged).containsKey(key)) {
                    paged.fetchPage(
                            snapshot, key, page.offset(), page.limit(), (same, group) -> pages.put(paged, key, group));
                }
                return (view.equals(paged) ? pages : groups).copy(view, buffer, keyFrom);
            }

            @Override
            public int skippedRows(View view) {
                return view.equals(paged) ? page.offset() : 0;
            }
        };
    }
}
