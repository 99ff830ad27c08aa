package dev.readshape.engine.list;

import dev.readshape.engine.held.Memory;
import dev.readshape.engine.value.Key;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The tables that queries have used lately, for all lists. They count towards the memory budget, and take whatever the
 * groups leave of it, or else a quarter.
 */
public final class TableCache {
    /** The partition is null for a table of all of them. */
    record Name(String list, @Nullable Key partition) {}

    private final Memory memory;
    private final Map<Name, ListTable> leastRecentFirst = new LinkedHashMap<>(16, 0.75f, true);
    private long bytes;

    public TableCache(Memory memory) {
        this.memory = memory;
        memory.onOverBudget(this::shrink);
    }

    synchronized @Nullable ListTable get(Name name) {
        return leastRecentFirst.get(name);
    }

    void put(Name name, ListTable table) {
        synchronized (this) {
            ListTable replaced = leastRecentFirst.put(name, table);
            bytes += table.bytes() - (replaced == null ? 0 : replaced.bytes());
            shrink();
        }
        if (memory.usedBytes() > memory.budgetBytes()) {
            memory.write(() -> {}); // Every write ends by evicting.
        }
    }

    private synchronized void shrink() {
        long room = Math.min(
                Runtime.getRuntime().maxMemory() / 3, Math.max(memory.budgetBytes() / 4, memory.bytesLeftByGroups()));
        for (Iterator<ListTable> tables = leastRecentFirst.values().iterator(); bytes > room; tables.remove()) {
            bytes -= tables.next().bytes();
        }
        memory.setDerivedBytes(bytes);
    }
}
