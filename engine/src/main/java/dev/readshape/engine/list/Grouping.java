package dev.readshape.engine.list;

import dev.readshape.plan.Plan;
import dev.readshape.plan.value.Aggregation;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.KeyForm;
import dev.readshape.plan.value.Scalars;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Some of a table's rows, sorted into groups by some of its columns. With no columns there is always one group. */
final class Grouping {
    /** Past this many combinations, they are looked up by hash rather than in an array. */
    private static final int MOST_DENSE_CODES = 1 << 16;

    private final ListTable table;
    private final Plan.Aggregate plan;

    /** Group after group. */
    private final int[] rows;

    /** Where each group's rows start, and where the last one's end. */
    private final int[] starts;

    Grouping(ListTable table, RowSelection selected, Plan.Aggregate plan) {
        this.table = table;
        this.plan = plan;
        List<Integer> by = plan.groupBy().stream().map(ListQuery::index).toList();
        if (by.isEmpty()) {
            rows = selected.numbers;
            starts = new int[] {0, selected.size};
            return;
        }
        int[] groups = new int[selected.size];
        int size = encode(table.column(by.get(0)), selected, groups);
        for (int column : by.subList(1, by.size())) {
            size = refine(groups, size, table.column(column), selected);
        }
        starts = new int[size + 1];
        for (int group : groups) {
            starts[group + 1]++;
        }
        for (int group = 0; group < size; group++) {
            starts[group + 1] += starts[group];
        }
        rows = new int[groups.length];
        int[] next = starts.clone();
        for (int i = 0; i < groups.length; i++) {
            rows[next[groups[i]]++] = selected.numbers[i];
        }
    }

    int size() {
        return starts.length - 1;
    }

    /** One of the plan's outputs in each group. */
    Vector vector(int output) {
        if (output < plan.groupBy().size()) {
            return picked(table.column(ListQuery.index(plan.groupBy().get(output))), null);
        }
        Plan.Call call = plan.calls().get(output - plan.groupBy().size());
        if (call.argument() == null) {
            return numbers(group -> Value.of(starts[group + 1] - starts[group]));
        }
        PackedColumn column = table.column(ListQuery.index(call.argument()));
        return switch (call.function()) {
            case COUNT -> numbers(group -> Value.of(count(column, group)));
            case SUM -> numbers(group -> new Sum(column, rows, starts[group], starts[group + 1]).total());
            case AVG -> numbers(group -> new Sum(column, rows, starts[group], starts[group + 1]).average());
            case MIN, MAX -> picked(column, call.function());
        };
    }

    /** Splits each group by one more column, and returns how many there are then. */
    private static int refine(int[] groups, int size, PackedColumn column, RowSelection rows) {
        int[] codes = new int[groups.length];
        long width = encode(column, rows, codes);
        int[] dense = size * width <= MOST_DENSE_CODES ? new int[(int) (size * width)] : null;
        Map<Long, Integer> sparse = new HashMap<>();
        int denseCount = 0;
        for (int i = 0; i < groups.length; i++) {
            long combination = groups[i] * width + codes[i];
            if (dense == null) {
                groups[i] = sparse.computeIfAbsent(combination, absent -> sparse.size());
            } else {
                if (dense[(int) combination] == 0) {
                    dense[(int) combination] = ++denseCount;
                }
                groups[i] = dense[(int) combination] - 1;
            }
        }
        return dense == null ? sparse.size() : denseCount;
    }

    /** Gives the values that the database finds equal one code, and returns how many codes there are. */
    private static int encode(PackedColumn column, RowSelection rows, int[] codes) {
        KeyForm form = KeyForm.of(column.type());
        if (form == KeyForm.VERBATIM) {
            throw new Undecided();
        }
        Map<Key, Integer> known = new HashMap<>();
        Buffer key = new Buffer();
        int[] byEntry = new int[column.entries.size];
        int[] numbers = rows.numbers;
        byte[] forms = column.forms;
        long[] payloads = column.payloads;
        for (int i = 0; i < codes.length; i++) {
            int entry = forms[numbers[i]] == Scalars.OTHER ? (int) payloads[numbers[i]] : -1;
            if (entry >= 0 && byEntry[entry] > 0) {
                codes[i] = byEntry[entry] - 1;
                continue;
            }
            form.write(column.get(numbers[i]), key.clear());
            codes[i] = known.computeIfAbsent(new Key(key.toArray()), absent -> known.size());
            if (entry >= 0) {
                byEntry[entry] = codes[i] + 1;
            }
        }
        return known.size();
    }

    private Vector numbers(IntFunction<Value> ofGroup) {
        Value[] values = new Value[size()];
        Arrays.setAll(values, ofGroup);
        return new Vector.Numbers(Arrays.asList(values));
    }

    private int count(PackedColumn column, int group) {
        int count = starts[group + 1] - starts[group];
        for (int i = starts[group]; column.hasNulls && i < starts[group + 1]; i++) {
            count -= column.isNull(rows[i]) ? 1 : 0;
        }
        return count;
    }

    /** Each group's least value, its greatest, or with no function its first that is not NULL. */
    private Vector picked(PackedColumn column, @Nullable Aggregation function) {
        int[] picked = new int[size()];
        for (int group = 0; group < picked.length; group++) {
            int best = -1;
            for (int i = starts[group]; i < starts[group + 1] && (best < 0 || function != null); i++) {
                if (!column.isNull(rows[i])
                        && (best < 0 || (function != null && function.prefers(column.compare(rows[i], best))))) {
                    best = rows[i];
                }
            }
            picked[group] = best;
        }
        return new Vector.Picked(column, picked);
    }
}
