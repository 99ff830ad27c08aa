package dev.readshape.engine.list;

import dev.readshape.engine.memory.HeldShape;
import dev.readshape.engine.memory.Memory;
import dev.readshape.plan.value.Key;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The tables and heads that queries have used lately, for all lists. They count towards the memory budget, and take whatever the
 * groups leave of it, or else a quarter.
 *
 * <p>Once it holds a fair amount, a new table gets in only when it is wanted again soon. So a job that goes through
 * every partition once takes little memory, and pushes out nothing.
 */
public final class TableCache {
    private static final long FREELY_FILLED_BYTES = 64 << 20;
    private static final int REMEMBERED_REFUSALS = 256;

    /** The partition is null for a table of all of them. */
    record Name(String list, @Nullable Key partition) {
        /** A client chooses the key, and may make it far larger than the table. The table's log can have a copy. */
        long bytes() {
            return partition == null ? 0 : 2L * partition.bytes().length;
        }
    }

    final PinnedTables pins = new PinnedTables(Runtime.getRuntime().maxMemory() / 8);

    private final Memory memory;
    private final Map<Name, ListTable> leastRecentFirst = new LinkedHashMap<>(16, 0.75f, true);
    private final Map<Name, PartitionHead> heads = new LinkedHashMap<>(16, 0.75f, true);
    /** Hashes of names. */
    private final Set<Integer> refused = new LinkedHashSet<>();

    private long bytes;
    private List<HeldShape> lastShapes = List.of();

    public TableCache(Memory memory) {
        this.memory = memory;
        memory.onOverBudget(this::shrink);
    }

    /** Frees the tables of shapes that are no longer held. It costs nothing unless the shapes have changed. */
    public synchronized void dropRetired() {
        List<HeldShape> shapes = memory.shapes();
        if (!shapes.equals(lastShapes)) {
            lastShapes = shapes;
            leastRecentFirst.entrySet().removeIf(entry -> entry.getValue().shape.isRetired() && release(entry));
            heads.values().removeIf(head -> head.shape.isRetired() && release(head));
            memory.setDerivedBytes(bytes);
        }
    }

    synchronized @Nullable ListTable get(Name name) {
        return leastRecentFirst.get(name);
    }

    synchronized @Nullable PartitionHead head(Name name) {
        return heads.get(name);
    }

    synchronized void offer(Name name, PartitionHead head) {
        if (head.shape.isRetired()) {
            head.close();
            return;
        }
        bytes += head.bytes();
        PartitionHead replaced = heads.put(name, head);
        if (replaced != null) {
            release(replaced);
        }
        shrink();
    }

    synchronized void dropHeads(String list) {
        heads.entrySet().removeIf(entry -> entry.getKey().list().equals(list) && release(entry.getValue()));
        memory.setDerivedBytes(bytes);
    }

    /** The partitions of a list that have a table. */
    synchronized List<Key> partitions(String list) {
        return leastRecentFirst.keySet().stream()
                .filter(name -> name.list().equals(list))
                .map(Name::partition)
                .filter(Objects::nonNull)
                .toList();
    }

    /** The table always displaces its previous version. */
    synchronized void offer(Name name, ListTable table) {
        if (table.shape.isRetired() || (!leastRecentFirst.containsKey(name) && !admits(name))) {
            table.release();
            return;
        }
        ListTable replaced = leastRecentFirst.put(name, table);
        if (replaced != null && !replaced.log.equals(table.log)) {
            replaced.release();
        }
        table.follow();
        bytes += table.bytes() + (replaced == null ? name.bytes() : -replaced.bytes());
        shrink();
    }

    /** It may wait for the writers. */
    void evictGroupsToBudget() {
        if (memory.usedBytes() > memory.budgetBytes()) {
            memory.write(() -> {}); // Every write ends by evicting.
        }
    }

    private boolean admits(Name name) {
        if (refused.remove(name.hashCode()) || bytes < Math.min(FREELY_FILLED_BYTES, roomBytes() / 2)) {
            return true;
        }
        if (refused.size() == REMEMBERED_REFUSALS) {
            refused.remove(refused.iterator().next());
        }
        refused.add(name.hashCode());
        return false;
    }

    private synchronized void shrink() {
        long roomBytes = roomBytes();
        Iterator<Map.Entry<Name, ListTable>> tables =
                leastRecentFirst.entrySet().iterator();
        for (; bytes > roomBytes && tables.hasNext(); tables.remove()) {
            release(tables.next());
        }
        for (Iterator<PartitionHead> oldest = heads.values().iterator(); bytes > roomBytes; oldest.remove()) {
            release(oldest.next());
        }
        memory.setDerivedBytes(bytes);
    }

    private boolean release(Map.Entry<Name, ListTable> entry) {
        entry.getValue().release();
        bytes -= entry.getKey().bytes() + entry.getValue().bytes();
        return true;
    }

    private boolean release(PartitionHead head) {
        head.close();
        bytes -= head.bytes();
        return true;
    }

    private long roomBytes() {
        return Math.min(
                Runtime.getRuntime().maxMemory() / 3, Math.max(memory.budgetBytes() / 4, memory.bytesLeftByGroups()));
    }
}
