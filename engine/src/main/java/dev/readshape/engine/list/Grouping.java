package dev.readshape.engine.list;

import dev.readshape.engine.query.Query;
import dev.readshape.engine.value.Buffer;
import dev.readshape.engine.value.Key;
import dev.readshape.engine.value.KeyForm;
import dev.readshape.engine.value.Scalars;
import dev.readshape.engine.value.Undecided;
import dev.readshape.engine.value.Value;
import dev.readshape.model.spec.Aggregation;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Some of a table's rows, sorted into groups by some of its columns. With no columns there is always one group. */
final class Grouping {
    /** Past this many combinations, they are looked up by hash rather than in an array. */
    private static final int MOST_DENSE_CODES = 1 << 16;

    private final ListTable table;
    private final int[] rows;
    /** The group of each of those rows. */
    private final int[] groups;

    private int size = 1;

    Grouping(ListTable table, int[] rows, List<Integer> by) {
        this.table = table;
        this.rows = rows;
        groups = new int[rows.length];
        by.forEach(column -> refine(table.columns.get(column)));
    }

    int size() {
        return size;
    }

    /** A term's value in each group. */
    Vector vector(Query.Term term) {
        Aggregation function = term.function();
        if (function == Aggregation.COUNT) {
            return counts(term.column() < 0 ? null : table.columns.get(term.column()));
        }
        PackedColumn column = table.columns.get(term.column());
        if (function == Aggregation.SUM || function == Aggregation.AVG) {
            return new Vector.Numbers(Arrays.stream(sums(column))
                    .map(function == Aggregation.SUM ? Sum::total : Sum::average)
                    .toList());
        }
        return new Vector.Picked(column, pick(column, function == null ? 0 : function == Aggregation.MIN ? -1 : 1));
    }

    /** Splits each group by one more column. */
    private void refine(PackedColumn column) {
        int[] codes = new int[rows.length];
        long width = encode(column, codes);
        int[] dense = size * width <= MOST_DENSE_CODES ? new int[(int) (size * width)] : null;
        Map<Long, Integer> sparse = new HashMap<>();
        size = 0;
        for (int i = 0; i < rows.length; i++) {
            long combination = groups[i] * width + codes[i];
            if (dense == null) {
                groups[i] = sparse.computeIfAbsent(combination, absent -> size++);
            } else {
                if (dense[(int) combination] == 0) {
                    dense[(int) combination] = ++size;
                }
                groups[i] = dense[(int) combination] - 1;
            }
        }
    }

    /** Gives the values that the database finds equal one code, and returns how many codes there are. */
    private int encode(PackedColumn column, int[] codes) {
        KeyForm form = KeyForm.of(column.type());
        if (form == KeyForm.VERBATIM) {
            throw new Undecided();
        }
        Map<Key, Integer> known = new HashMap<>();
        Buffer key = new Buffer();
        int[] byEntry = new int[column.entries.size];
        for (int i = 0; i < rows.length; i++) {
            int entry = column.forms[rows[i]] == Scalars.OTHER ? (int) column.payloads[rows[i]] : -1;
            if (entry >= 0 && byEntry[entry] > 0) {
                codes[i] = byEntry[entry] - 1;
                continue;
            }
            form.write(column.get(rows[i]), key.clear());
            codes[i] = known.computeIfAbsent(new Key(key.toArray()), absent -> known.size());
            if (entry >= 0) {
                byEntry[entry] = codes[i] + 1;
            }
        }
        return known.size();
    }

    private Vector counts(@Nullable PackedColumn column) {
        long[] counts = new long[size];
        for (int i = 0; i < rows.length; i++) {
            counts[groups[i]] += column == null || !column.isNull(rows[i]) ? 1 : 0;
        }
        return new Vector.Numbers(Arrays.stream(counts).mapToObj(Value::of).toList());
    }

    private Sum[] sums(PackedColumn column) {
        Sum[] sums = new Sum[size];
        Arrays.setAll(sums, group -> new Sum(column.type()));
        for (int i = 0; i < rows.length; i++) {
            sums[groups[i]].add(column, rows[i]);
        }
        return sums;
    }

    /** Each group's row with the least value, the greatest, or for a direction of 0 the first that is not NULL. */
    private int[] pick(PackedColumn column, int direction) {
        int[] best = new int[size];
        Arrays.fill(best, -1);
        for (int i = 0; i < rows.length; i++) {
            int held = best[groups[i]];
            if (!column.isNull(rows[i])
                    && (held < 0 || (direction != 0 && column.compare(rows[i], held) * direction > 0))) {
                best[groups[i]] = rows[i];
            }
        }
        return best;
    }
}
