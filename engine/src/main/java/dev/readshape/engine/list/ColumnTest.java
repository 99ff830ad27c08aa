package dev.readshape.engine.list;

import dev.readshape.plan.Expr;
import dev.readshape.plan.value.Scalars;
import dev.readshape.plan.value.Value;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** A condition over a column. It decides each distinct text once, and compares numbers and times as plain longs. */
final class ColumnTest implements IntPredicate {
    private static final byte UNKNOWN = 0;
    private static final byte PASSES = 1;
    private static final byte FAILS = 2;

    private final Expr condition;

    /** The value that the condition compares with; null where it does anything else. */
    private final @Nullable Value operand;

    private final PackedColumn column;
    private final byte[] byEntry;
    private final boolean passesNull;
    /** For each form, the greatest payload that is not above the operand; and whether it equals it. */
    private final long[] floors = new long[Scalars.FORMS];

    private final boolean[] exact = new boolean[Scalars.FORMS];
    private final byte[] hasFloor = new byte[Scalars.FORMS];
    private final boolean[] bySign = new boolean[3];

    ColumnTest(Expr condition, ListTable table) {
        this.condition = condition;
        Expr leaf = condition;
        while (!(leaf instanceof Expr.Input)) {
            leaf = leaf.children().get(0);
        }
        column = table.column(ListQuery.index(leaf));
        byEntry = new byte[column.entries.size];
        passesNull = condition.accepts(only -> Value.NULL);
        ColumnBound bound = ColumnBound.of(condition);
        operand = bound != null && bound.values().size() == 1 ? bound.values().get(0) : null;
        for (int sign = -1; bound != null && sign <= 1; sign++) {
            bySign[sign + 1] = bound.accepts(sign);
        }
    }

    /** Moves those of the first rows that pass to the front, and returns how many they are. */
    int narrow(int[] rows, int count) {
        byte usual = column.usualForm(rows, 0, count);
        int quickForm = usual != Scalars.NULL && usual != Scalars.OTHER && hasFloor(usual) ? usual : -1;
        byte[] forms = column.forms;
        long[] payloads = column.payloads;
        long floor = floors[usual];
        int below = bySign[0] ? 1 : 0;
        int atFloor = bySign[exact[usual] ? 1 : 0] ? 1 : 0;
        int above = bySign[2] ? 1 : 0;
        int kept = 0;
        for (int i = 0; i < count; i++) {
            int row = rows[i];
            rows[kept] = row;
            if (forms[row] == quickForm) {
                long payload = payloads[row];
                kept += payload == floor ? atFloor : payload > floor ? above : below;
            } else if (test(row)) {
                kept++;
            }
        }
        return kept;
    }

    @Override
    public boolean test(int row) {
        byte form = column.forms[row];
        long payload = column.payloads[row];
        if (hasFloor[form] == PASSES) {
            long floor = floors[form];
            return bySign[payload > floor ? 2 : payload == floor && exact[form] ? 1 : 0];
        }
        if (form == Scalars.OTHER) {
            if (byEntry[(int) payload] == UNKNOWN) {
                byEntry[(int) payload] = condition.accepts(only -> column.get(row)) ? PASSES : FAILS;
            }
            return byEntry[(int) payload] == PASSES;
        }
        if (form == Scalars.NULL) {
            return passesNull;
        }
        return hasFloor(form) ? test(row) : condition.accepts(only -> column.get(row));
    }

    private boolean hasFloor(byte form) {
        if (hasFloor[form] == UNKNOWN) {
            hasFloor[form] = operand != null && findFloor(form, operand) ? PASSES : FAILS;
        }
        return hasFloor[form] == PASSES;
    }

    private boolean findFloor(byte form, Value operand) {
        boolean number = operand.isExactNumber() || operand.isReal();
        if (Scalars.isExact(form) && number) {
            BigDecimal scaled = operand.asDecimal().movePointRight(Scalars.scale(form));
            BigDecimal floor = scaled.setScale(0, RoundingMode.FLOOR);
            floors[form] = floor.longValue();
            exact[form] = floor.compareTo(scaled) == 0;
            return floor.toBigInteger().bitLength() < Long.SIZE;
        }
        Value alike = form == Scalars.REAL && number ? Value.of(operand.asDouble()) : operand;
        if (Scalars.form(alike) != form || (number && alike.asDecimal().compareTo(operand.asDecimal()) != 0)) {
            return false;
        }
        floors[form] = Scalars.payload(alike, form);
        exact[form] = true;
        return true;
    }
}
