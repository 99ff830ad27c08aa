package dev.readshape.engine.layout;

import dev.readshape.engine.value.Buffer;
import dev.readshape.engine.value.CellJson;
import dev.readshape.engine.value.Value;
import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.TotalsView;

/** A compiled field. It renders itself for a row of a {@link Cursor}. */
interface Part {
    /** The value of a plain-valued field. It means nothing if a group was missing. */
    Value value(Cursor cursor, int row);

    default void write(Cursor cursor, int row, Buffer out) {
        value(cursor, row).writeJson(out);
    }

    /** A cell of the row itself. */
    record Cell(int index) implements Part {
        @Override
        public Value value(Cursor cursor, int row) {
            return cursor.value(row, index);
        }

        @Override
        public void write(Cursor cursor, int row, Buffer out) {
            CellJson.write(cursor.bytes.array(), cursor.offset(row, index), out);
        }
    }

    /** A field with a {@code default}. */
    record OrElse(Part field, Value fallback) implements Part {
        @Override
        public Value value(Cursor cursor, int row) {
            Value value = field.value(cursor, row);
            return value.isNull() ? fallback : value;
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
