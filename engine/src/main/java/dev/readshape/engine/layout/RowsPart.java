package dev.readshape.engine.layout;

import dev.readshape.engine.value.Buffer;
import dev.readshape.engine.value.CellJson;
import dev.readshape.engine.value.Value;
import dev.readshape.engine.view.Group;
import org.jspecify.annotations.Nullable;

/**
 * A {@code one} or a {@code many}.
 *
 * @param filter a {@code where} that reads the enclosing row, and so is tested here rather than when rows change
 */
record RowsPart(
        Link link, boolean many, int limit, @Nullable Filter filter, Part body) implements Part {
    /** A test of a related row against the enclosing one. */
    @FunctionalInterface
    interface Filter {
        boolean accepts(Cursor cursor, int row, int parentRow);
    }

    @Override
    public void write(Cursor cursor, int row, Buffer out) {
        if (many) {
            writeRows(cursor, row, 0, limit, out);
            return;
        }
        int mark = cursor.bytes.length();
        int related = cursor.pushRow(link.view().width());
        if (seekFirst(cursor, related, row)) {
            body.write(cursor, related, out);
        } else {
            out.put(CellJson.NULL);
        }
        cursor.pop(related, mark);
    }

    @Override
    public Value value(Cursor cursor, int row) {
        int mark = cursor.bytes.length();
        int related = cursor.pushRow(link.view().width());
        Value value = seekFirst(cursor, related, row) ? body.value(cursor, related) : Value.NULL;
        cursor.pop(related, mark);
        return value;
    }

    /** Writes an array of rows. It counts as a miss if the group is cut before they end. */
    void writeRows(Cursor cursor, int row, int offset, int count, Buffer out) {
        int width = link.view().width();
        int mark = cursor.bytes.length();
        int related = cursor.pushRow(width);
        int group = link.open(cursor, row);
        out.put('[');
        if (group != Groups.MISSING) {
            int end = cursor.bytes.length();
            int toSkip = offset == 0 ? 0 : offset - cursor.groups.skippedRows(link.view());
            int written = 0;
            for (int at = group + Group.FIRST_ROW; at < end && written < count; ) {
                at = cursor.seek(related, width, at);
                if (accepts(cursor, related, row) && toSkip-- <= 0) {
                    body.write(cursor, related, written++ == 0 ? out : out.put(','));
                    cursor.checkSize(out);
                }
            }
            cursor.misses += written < count && cursor.bytes.array()[group] == Group.CUT ? 1 : 0;
        }
        out.put(']');
        cursor.pop(related, mark);
    }

    private boolean seekFirst(Cursor cursor, int related, int row) {
        int group = link.open(cursor, row);
        int end = group == Groups.MISSING ? 0 : cursor.bytes.length();
        for (int at = group + Group.FIRST_ROW; at < end; ) {
            at = cursor.seek(related, link.view().width(), at);
            if (accepts(cursor, related, row)) {
                return true;
            }
        }
        return false;
    }

    private boolean accepts(Cursor cursor, int related, int row) {
        return filter == null || filter.accepts(cursor, related, row);
    }
}
