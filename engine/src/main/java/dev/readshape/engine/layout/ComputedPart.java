package dev.readshape.engine.layout;

import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.MemoView;
import dev.readshape.plan.Expr;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * SQL as the user wrote it, worked out when it is read.
 *
 * @param formula null where only the database can work it out
 * @param memo the database's results, for that case and for inputs that the formula leaves undecided
 */
record ComputedPart(List<Part> inputs, @Nullable Expr formula, MemoView memo) implements Part {
    @Override
    public Value value(Cursor cursor, int row) {
        int missesBefore = cursor.misses;
        Value[] values = new Value[inputs.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = inputs.get(i).value(cursor, row);
        }
        if (cursor.misses > missesBefore) {
            return Value.NULL;
        }
        try {
            return formula == null ? recall(cursor, values) : formula.evaluate(input -> values[input]);
        } catch (Undecided e) {
            return recall(cursor, values);
        }
    }

    private Value recall(Cursor cursor, Value[] values) {
        int mark = cursor.bytes.length();
        for (Value value : values) {
            value.writeTo(cursor.bytes);
        }
        int group = cursor.open(memo, mark);
        Value value = cursor.hasRow(group) ? Value.copyOf(cursor.bytes.array(), group + Group.FIRST_ROW) : Value.NULL;
        cursor.bytes.truncate(mark);
        return value;
    }
}
