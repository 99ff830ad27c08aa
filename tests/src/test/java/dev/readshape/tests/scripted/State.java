package dev.readshape.tests.scripted;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Every table's rows at one moment. A row lacks its NULL columns, and its values are integers and texts. */
final class State {
    /** An insert, an update or a delete. With neither row, it is a {@code TRUNCATE}. */
    record Write(
            String table,
            @Nullable Map<String, Object> before,
            @Nullable Map<String, Object> after) {
        boolean truncates() {
            return before == null && after == null;
        }

        /** Whether one would have to wait for the other's lock. */
        boolean conflictsWith(Write other) {
            return table.equals(other.table)
                    && (truncates() || other.truncates() || ids().stream().anyMatch(other.ids()::contains));
        }

        private List<Object> ids() {
            return List.of((before == null ? after : before).get("id"), (after == null ? before : after).get("id"));
        }

        @Override
        public String toString() {
            return truncates() ? "TRUNCATE " + table : "%s %s -> %s".formatted(table, before, after);
        }
    }

    private final Map<String, SortedMap<Object, Map<String, Object>>> tables = new HashMap<>();

    State() {
        Schema.TABLES.forEach(table -> tables.put(table.name(), new TreeMap<>()));
    }

    /** In the order of their ids. */
    Collection<Map<String, Object>> rows(String table) {
        return tables.get(table).values();
    }

    @Nullable
    Map<String, Object> row(String table, int id) {
        return tables.get(table).get(id);
    }

    void apply(Write write) {
        Map<Object, Map<String, Object>> rows = tables.get(write.table());
        if (write.truncates()) {
            rows.clear();
        }
        if (write.before() != null) {
            rows.remove(write.before().get("id"));
        }
        if (write.after() != null) {
            rows.put(write.after().get("id"), write.after());
        }
    }
}
