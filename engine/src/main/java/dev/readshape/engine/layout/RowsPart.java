package dev.readshape.engine.layout;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.RowsView;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.JsonEncoder;
import dev.readshape.plan.value.RowEncoder;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a subquery.
 *
 * @param filter a condition that reads the enclosing row, and so is tested here rather than when rows change
 * @param otherwise the same rows from groups that the database has filtered, for where memory cannot test that condition
 * @param json null where only the first row's value is wanted
 */
record RowsPart(
        Link link,
        int limit,
        @Nullable Filter filter,
        @Nullable RowsPart otherwise,
        Projection body,
        @Nullable JsonEncoder json)
        implements Part {
    /** A test of a related row against the enclosing one. */
    @FunctionalInterface
    interface Filter {
        boolean accepts(Cursor cursor, int row, int parentRow);
    }

    @Override
    public Value value(Cursor cursor, int row) {
        if (json != null) {
            Buffer out = new Buffer();
            write(cursor, row, null, out);
            return Value.ofJson(out);
        }
        int width = link.view().width();
        int mark = cursor.bytes.length();
        int related = cursor.pushRow(width);
        Value value = Value.NULL;
        try {
            int group = link.open(cursor, row);
            int end = group == Groups.MISSING ? 0 : cursor.bytes.length();
            for (int at = group + Group.FIRST_ROW; at < end; ) {
                at = cursor.seek(related, width, at);
                if (accepts(cursor, related, row)) {
                    value = body.parts()[0].value(cursor, related);
                    break;
                }
            }
        } catch (Undecided | TooLargeException e) {
            cursor.pop(related, mark);
            return otherwiseOr(e).value(cursor, row);
        }
        cursor.pop(related, mark);
        return value;
    }

    @Override
    public void encode(Cursor cursor, int row, int column, RowEncoder encoder, Buffer out) {
        if (json == null) {
            value(cursor, row).encode(column, encoder, out);
            return;
        }
        int begun = encoder.beginJson(column, out);
        write(cursor, row, null, out);
        encoder.endJson(begun, out);
    }

    /** The view that the database cuts a page from. */
    RowsView pagedView() {
        return (RowsView) requireNonNullElse(otherwise, this).link.view();
    }

    /** Writes the rows, or a page of them, as JSON. It counts as a miss if the group is cut before they end. */
    void write(Cursor cursor, int row, Layout.@Nullable Page page, Buffer out) {
        int count = page == null ? limit : page.limit();
        JsonEncoder encoder = requireNonNull(json);
        int width = link.view().width();
        int mark = cursor.bytes.length();
        int related = cursor.pushRow(width);
        int start = out.length();
        int written = 0;
        try {
            int group = page == null ? link.open(cursor, row) : link.openPage(cursor, row);
            if (group != Groups.MISSING) {
                int end = cursor.bytes.length();
                int toSkip = page == null ? 0 : page.offset() - cursor.groups.skippedRows(link.view());
                for (int at = group + Group.FIRST_ROW; at < end && written < count; ) {
                    at = cursor.seek(related, width, at);
                    if (accepts(cursor, related, row) && toSkip-- <= 0) {
                        body.encode(cursor, related, written++ == 0, encoder, out);
                        cursor.checkSize(out);
                    }
                }
                cursor.misses += written < count && cursor.bytes.array()[group] == Group.CUT ? 1 : 0;
            }
            encoder.end(written == 0, out);
        } catch (Undecided | TooLargeException e) {
            cursor.pop(related, mark);
            out.truncate(start);
            otherwiseOr(e).write(cursor, row, page, out);
        }
        cursor.pop(related, mark);
    }

    private RowsPart otherwiseOr(RuntimeException failure) {
        if (otherwise == null) {
            throw failure;
        }
        return otherwise;
    }

    private boolean accepts(Cursor cursor, int related, int row) {
        return filter == null || filter.accepts(cursor, related, row);
    }
}
