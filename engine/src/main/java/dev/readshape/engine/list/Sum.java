package dev.readshape.engine.list;

import dev.readshape.plan.value.Scalars;
import dev.readshape.plan.value.TypeRules;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.value.ValueKind;
import java.math.BigDecimal;
import java.util.Arrays;

/** Adds up one group's values as the database would, or throws {@link Undecided}. */
final class Sum {
    private final PackedColumn column;
    private final int[] rows;
    private final int from;
    private final int to;
    private final TypeRules rules;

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
        rules = column.type().rules();
        if (column.type().kind() == ValueKind.FLOAT) {
            throw new Undecided(); // They are held as decimals.
        }
        addAll();
        if (!rules.sumsExactly(largeSizes)) {
            throw new Undecided();
        }
    }

    Value total() {
        if (count == 0) {
            return Value.NULL;
        }
        return sawReal ? Value.of(rules.sum(sortedTerms())).requireFinite() : Value.of(exactTotal());
    }

    Value average() {
        return count == 0 ? Value.NULL : rules.average(total(), count);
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

    private double[] sortedTerms() {
        double[] terms = new double[count];
        for (int i = from, next = 0; i < to; i++) {
            long payload = column.payloads[rows[i]];
            if (!column.isNull(rows[i])) {
                terms[next++] = column.forms[rows[i]] == Scalars.REAL ? Scalars.real(payload) : (double) payload;
            }
        }
        Arrays.sort(terms);
        return terms;
    }
}
