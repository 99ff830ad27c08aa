package dev.readshape.tests.scripted;

import dev.readshape.tests.scripted.State.Write;
import dev.readshape.tests.simulation.Dice;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Draws the transactions. */
final class Application {
    private final Dice dice;
    private final State state = new State();

    Application(Dice dice) {
        this.dice = dice;
    }

    List<Write> firstRows() {
        List<Write> writes = new ArrayList<>();
        Schema.TABLES.forEach(table -> fill(table, writes));
        return writes;
    }

    List<Write> transaction() {
        List<Write> writes = new ArrayList<>();
        for (int left = dice.between(1, 4); left > 0; left--) {
            add(change(dice.pick(Schema.TABLES)), writes);
        }
        return writes;
    }

    /** Empties a table and fills it again. */
    List<Write> truncation() {
        Schema.Definition table = dice.pick(Schema.TABLES);
        List<Write> writes = new ArrayList<>();
        add(new Write(table.name(), null, null), writes);
        fill(table, writes);
        return writes;
    }

    private void fill(Schema.Definition table, List<Write> writes) {
        for (int id = 1; id <= table.ids(); id++) {
            if (!dice.oneIn(5)) {
                add(insert(table, id), writes);
            }
        }
    }

    private void add(Write write, List<Write> writes) {
        state.apply(write);
        writes.add(write);
    }

    private Write insert(Schema.Definition table, int id) {
        Map<String, Object> row = new TreeMap<>(Map.of("id", id));
        table.columns().stream().skip(1).forEach(column -> draw(row, column));
        return new Write(table.name(), null, row);
    }

    private Write change(Schema.Definition table) {
        int id = dice.between(1, table.ids());
        Map<String, Object> before = state.row(table.name(), id);
        if (before == null) {
            return insert(table, id);
        }
        if (dice.oneIn(5)) {
            return new Write(table.name(), before, null);
        }
        Map<String, Object> after = new TreeMap<>(before);
        for (int left = dice.between(1, 2); left > 0; left--) {
            draw(after, dice.pick(table.columns().subList(1, table.columns().size())));
        }
        int otherId = dice.between(1, table.ids());
        if (state.row(table.name(), otherId) == null && dice.oneIn(2)) {
            after.put("id", otherId);
        }
        return new Write(table.name(), before, after);
    }

    private void draw(Map<String, Object> row, String column) {
        if ((column.equals("amount") || column.equals("seller_id")) && dice.oneIn(6)) {
            row.remove(column);
        } else if (column.equals("name")) {
            row.put(column, "n" + dice.between(100, 999));
        } else if (column.endsWith("_id")) {
            // Half go to the first parent, which so has more rows than a `limit` holds.
            int parents = Schema.table(column.replace("_id", "")).ids();
            row.put(column, dice.oneIn(2) ? 1 : dice.between(1, parents));
        } else {
            row.put(column, dice.between(0, column.equals("seq") ? 9 : 99));
        }
    }
}
