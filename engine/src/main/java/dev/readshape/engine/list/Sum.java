package dev.readshape.engine.list;

import dev.readshape.engine.value.Decimals;
import dev.readshape.engine.value.Scalars;
import dev.readshape.engine.value.Undecided;
import dev.readshape.engine.value.Value;
import java.math.BigDecimal;
import java.util.Arrays;

/** Adds up one group's values as the database would, or throws {@link Undecided}. */
final class Sum {
    /** Below this, SQLite gives the same result whether it adds integers as such or as doubles. */
    private static final double MOST_EXACT_DOUBLE = 0x1p52;

    private final PackedColumn column;
    private final int[] rows;
    private final int from;
    private final int to;
    private final boolean dynamic;

    /** A running total for each number of places. What would overflow one goes to {@code large}. */
    private final long[] byScale = new long[Scalars.REAL - Scalars.INTEGER];

    private int largestScale;
    private BigDecimal large = BigDecimal.ZERO;

    /** The sizes of the integers that were added one by one. The others are too small to matter. */
    private double largeSizes;

    private boolean sawReal;
    private int count;

    Sum(PackedColumn column, int[] rows, int from, int to) {
        this.column = column;
        this.rows = rows;
        this.from = from;
        this.to = to;
        dynamic = column.type().kind().isDynamic();
        if (!dynamic && !column.type().kind().isExactNumber()) {
            throw new Undecided();
        }
        addAll();
        if (dynamic && largeSizes >= MOST_EXACT_DOUBLE / 2) {
            throw new Undecided(); // SQLite may overflow on the way, or round.
        }
    }

    Value total() {
        if (count == 0) {
            return Value.NULL;
        }
        return sawReal ? Value.of(realTotal()) : Value.of(exactTotal());
    }

    Value average() {
        if (count == 0) {
            return Value.NULL;
        }
        return dynamic
                ? Value.of((sawReal ? realTotal() : exactTotal().doubleValue()) / count)
                : Value.of(Decimals.divide(exactTotal(), BigDecimal.valueOf(count)));
    }

    /** Numbers of one scale that fit an {@code int} cannot overflow a total, so they need no check each. */
    private void addAll() {
        byte usual = column.usualForm(rows, from, to);
        int quickForm = Scalars.isExact(usual) ? usual : -1;
        byte[] forms = column.forms;
        long[] payloads = column.payloads;
        long quickTotal = 0;
        int quickCount = 0;
        for (int i = from; i < to; i++) {
            long payload = payloads[rows[i]];
            if (forms[rows[i]] == quickForm && payload == (int) payload) {
                quickTotal += payload;
                quickCount++;
            } else {
                add(rows[i]);
            }
        }
        if (quickCount > 0) {
            addExact(Scalars.scale(usual), quickTotal);
            count += quickCount;
        }
    }

    private void add(int row) {
        byte form = column.forms[row];
        if (Scalars.isExact(form)) {
            addExact(Scalars.scale(form), column.payloads[row]);
            largeSizes += Math.abs((double) column.payloads[row]);
        } else if (form == Scalars.REAL) {
            sawReal = true;
        } else if (form == Scalars.NULL) {
            return;
        } else if (column.get(row).isExactNumber()) {
            large = large.add(column.get(row).asDecimal());
        } else {
            throw new Undecided();
        }
        count++;
    }

    private void addExact(int scale, long unscaled) {
        long total = byScale[scale] + unscaled;
        if (((byScale[scale] ^ total) & (unscaled ^ total)) >= 0) {
            byScale[scale] = total;
        } else {
            large = large.add(BigDecimal.valueOf(unscaled, scale));
        }
        largestScale = Math.max(largestScale, scale);
    }

    private BigDecimal exactTotal() {
        BigDecimal total = large;
        for (int scale = 0; scale <= largestScale; scale++) {
            total = total.add(BigDecimal.valueOf(byScale[scale], scale));
        }
        return total;
    }

    /** From the least term to the greatest, and compensated as SQLite's own sum is. */
    private double realTotal() {
        double[] terms = new double[count];
        for (int i = from, next = 0; i < to; i++) {
            long payload = column.payloads[rows[i]];
            if (!column.isNull(rows[i])) {
                terms[next++] = column.forms[rows[i]] == Scalars.REAL ? Scalars.real(payload) : (double) payload;
            }
        }
        Arrays.sort(terms);
        double sum = 0;
        double error = 0;
        for (double term : terms) {
            double next = sum + term;
            error += Math.abs(sum) > Math.abs(term) ? (sum - next) + term : (term - next) + sum;
            sum = next;
        }
        if (!Double.isFinite(sum + error)) {
            throw new Undecided();
        }
        return sum + error;
    }
}
