package dev.readshape.engine.layout;

import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.TotalsView;
import dev.readshape.plan.Expr;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.RowEncoder;
import dev.readshape.plan.value.Value;
import java.util.List;

/** A compiled expression. It works itself out for a row of a {@link Cursor}. */
interface Part {
    /** The value of a plain expression. It means nothing if a group was missing. */
    Value value(Cursor cursor, int row);

    /** Hands the value to an encoder, as a column of the current row. */
    default void encode(Cursor cursor, int row, int column, RowEncoder encoder, Buffer out) {
        value(cursor, row).encode(column, encoder, out);
    }

    /** A cell of the row itself. */
    record Cell(int index) implements Part {
        @Override
        public Value value(Cursor cursor, int row) {
            return cursor.value(row, index);
        }

        @Override
        public void encode(Cursor cursor, int row, int column, RowEncoder encoder, Buffer out) {
            encoder.cell(column, cursor.bytes.array(), cursor.offset(row, index), out);
        }
    }

    /** An operation that memory can always carry out. An operand is worked out only if it is needed. */
    record Operation(Expr formula, List<Part> operands) implements Part {
        @Override
        public Value value(Cursor cursor, int row) {
            return formula.evaluate(input -> operands.get(input).value(cursor, row));
        }
    }

    /** An aggregate. */
    record Totalled(Link link, TotalsView.Result result, Value overNoRows) implements Part {
        @Override
        public Value value(Cursor cursor, int row) {
            int width = link.view().width();
            int mark = cursor.bytes.length();
            int totals = cursor.pushRow(width);
            int group = link.open(cursor, row);
            Value value = overNoRows;
            if (cursor.hasRow(group)) {
                cursor.seek(totals, width, group + Group.FIRST_ROW);
                value = result.of(cell -> cursor.value(totals, cell));
            }
            cursor.pop(totals, mark);
            return value;
        }
    }
}
