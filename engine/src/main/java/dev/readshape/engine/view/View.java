package dev.readshape.engine.view;

import dev.readshape.plan.source.Dialect;
import dev.readshape.plan.source.SnapshotRead;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.source.Watch;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Key;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * Says which groups of rows to keep, by what key and with which cells. It belongs to no shape, and holds no data itself.
 * Shapes add to it while they are compiled; once it is {@linkplain SharedViews shared}, it never changes.
 */
public abstract class View {
    final Dialect dialect;

    View(Dialect dialect) {
        this.dialect = dialect;
    }

    public Dialect dialect() {
        return dialect;
    }

    /** The number of cells in a row. */
    public abstract int width();

    /** The tables that change it, and how. */
    public abstract List<TableFeed> feeds();

    /** Whether every group can be listed, and found again from a changed row. If not, they are read as needed. */
    public abstract boolean isEnumerable();

    /**
     * Where a changed row tells only the first cells of the keys that it affects, their number: all groups that share
     * those cells then go together. Otherwise negative.
     */
    public int guardCells() {
        return -1;
    }

    /** The group after the deltas, or a stale one. The group given must have rows. */
    public abstract byte[] apply(byte[] group, List<Delta> deltas);

    /** The query for some keys' groups: the key's index and then a row, ordered by that index. */
    abstract Sql keyedQuery(List<Key> keys);

    abstract List<ColumnType> cellTypes();

    /** How many rows a group holds at most. */
    int capacity() {
        return Integer.MAX_VALUE;
    }

    /** Reads a group for each key. */
    public void fetch(SnapshotRead snapshot, List<Key> keys, BiConsumer<Key, byte[]> groups) {
        int capacity = capacity(); // Read first: it only grows, and the query must not stop short of it.
        fetch(snapshot, keyedQuery(keys), capacity, keys, groups);
    }

    /** Whether two of its groups, which have rows, could both be right for one key; empty where that cannot be told. */
    public Optional<Boolean> agree(byte[] first, byte[] second) {
        return Optional.of(Arrays.equals(first, second));
    }

    /** The tables and the columns that it reads. */
    public List<Watch> watches() {
        return Watch.merge(feeds().stream().map(TableFeed::watch).toList());
    }

    /** Its SQL, for finding the functions that it calls. */
    public String sql() {
        return keyedQuery(List.of()).text();
    }

    /** Whether it is loaded from the start, rather than as readers miss it. */
    public boolean isLoadedWhole() {
        return false;
    }

    /** The same for two views only if each could use the other's groups, as far as the catalog tells. */
    public String definition() {
        return List.of(identity(), cellTypes()).toString();
    }

    /** Whether it holds cells or rows beyond those of a view that it was shared with. */
    public boolean holdsMoreThan(View own) {
        return width() > own.width();
    }

    /** Which rows it has, and in what order. It does not depend on the cells. */
    public abstract String identity();

    /** When its groups come and go. Only views that agree on this are merged, or each would pay for the other's rows. */
    String lifetime() {
        return "";
    }

    /** Views that agree on this can be one, at next to no cost to any of their readers. */
    String sharingKey() {
        return identity();
    }

    /** A view that holds all that these do, which have its {@link #sharingKey}. */
    View union(List<View> alike) {
        return this;
    }

    void fetch(SnapshotRead snapshot, Sql query, int capacity, List<Key> keys, BiConsumer<Key, byte[]> groups) {
        Set<Key> unanswered = new HashSet<>(keys);
        GroupCollector collector = new GroupCollector(
                this, 1, capacity, ordinal -> keys.get((int) ordinal.get(0).asLong()), (key, group) -> {
                    unanswered.remove(key);
                    groups.accept(key, group);
                });
        snapshot.scan(query, withCells(List.of(ColumnType.INTEGER)), collector::add);
        collector.finish();
        unanswered.forEach(key -> groups.accept(key, Group.of(Group.WHOLE)));
    }

    /** Throws if the model says that no key has a second row. */
    void requireMayRepeatKeys() {}

    List<ColumnType> withCells(List<ColumnType> leading) {
        return Stream.concat(leading.stream(), cellTypes().stream()).toList();
    }
}
