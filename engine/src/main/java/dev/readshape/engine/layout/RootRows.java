package dev.readshape.engine.layout;

import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.RowsView;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Value;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Reads a shape's root rows as columns: its fields, and after them any hidden ones that a list is ordered by. */
public final class RootRows {
    /** The row that a visitor has been given. It is valid during the visit. */
    public final class Visit {
        private final Cursor cursor;

        private int from;
        private int to;

        private Visit(Cursor cursor) {
            this.cursor = cursor;
        }

        /** A hash of the row's own cells. */
        public long hash(long seed) {
            return Key.hash(cursor.bytes.array(), from, to, seed);
        }

        /** An object or an array comes as its JSON. */
        public Value get(int column) {
            return parts.get(column).value(cursor, 0);
        }

        /** Reads every column, taking the groups from elsewhere. */
        public void readThrough(Groups groups) {
            Groups own = cursor.groups;
            cursor.groups = groups;
            cursor.forget();
            IntStream.range(0, parts.size()).forEach(this::get);
            cursor.groups = own;
        }
    }

    private final RowsView root;
    private final List<Part> parts;

    RootRows(RowsView root, List<Part> parts) {
        this.root = root;
        this.parts = parts;
    }

    /** Visits the rows of one key. Returns false if any group was missing, in which case the values mean nothing. */
    public boolean forEach(Cursor cursor, Groups groups, Key key, Consumer<Visit> visitor) {
        Visit visit = new Visit(cursor);
        cursor.start(groups, 0);
        cursor.bytes.put(key.bytes());
        int group = cursor.open(root, 0);
        int row = cursor.pushRow(root.width());
        int end = group == Groups.MISSING ? 0 : cursor.bytes.length();
        for (visit.from = group + Group.FIRST_ROW; visit.from < end; visit.from = visit.to) {
            visit.to = cursor.seek(row, root.width(), visit.from);
            visitor.accept(visit);
        }
        return cursor.misses == 0;
    }
}
