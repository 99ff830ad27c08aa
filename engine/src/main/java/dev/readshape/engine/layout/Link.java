package dev.readshape.engine.layout;

import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.TableView;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Cells;
import dev.readshape.plan.value.KeyForm;

/** The way from a row to its group in another view. */
final class Link {
    private final TableView view;
    private final KeyForm[] forms;
    /** The row's cells that make up the key: the join values, then those that the view's {@code where} reads. */
    private final int[] keyCells;

    Link(TableView view, int[] keyCells) {
        this.view = view;
        this.forms = view.selection().forms().toArray(KeyForm[]::new);
        this.keyCells = keyCells;
    }

    TableView view() {
        return view;
    }

    /** As {@link Cursor#open}. A NULL join value gives an empty group. */
    int open(Cursor cursor, int row) {
        int reopened = cursor.reopen(row, view, keyCells);
        if (reopened != Groups.MISSING) {
            return reopened;
        }
        int keyFrom = cursor.bytes.length();
        return writeKey(cursor, row) ? cursor.openFrom(row, view, keyCells, keyFrom) : cursor.bytes.length() - 1;
    }

    /** The same for the group that a page is cut from. */
    int openPage(Cursor cursor, int row) {
        int keyFrom = cursor.bytes.length();
        return writeKey(cursor, row) ? cursor.openPage(view, keyFrom) : cursor.bytes.length() - 1;
    }

    /** On meeting a NULL join value, it writes an empty group instead and returns false. */
    private boolean writeKey(Cursor cursor, int row) {
        Buffer bytes = cursor.bytes;
        for (int i = 0; i < keyCells.length; i++) {
            int at = cursor.offset(row, keyCells[i]);
            if (i < forms.length && Cells.isNull(bytes.array(), at)) {
                bytes.put(Group.WHOLE);
                return false;
            }
            (i < forms.length ? forms[i] : KeyForm.VERBATIM).write(bytes.array(), at, bytes);
        }
        return true;
    }
}
