package dev.readshape.engine.layout;

import dev.readshape.engine.view.Group;
import dev.readshape.engine.view.View;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Cells;
import dev.readshape.plan.value.Value;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The scratch space for rendering, reused so that a read allocates nothing. The groups on the path from the root lie
 * stacked in one buffer, and a row is an index into a stack of its cells' offsets. One thread at a time.
 */
public final class Cursor {
    final Buffer bytes = new Buffer();
    Groups groups = (view, buffer, keyFrom) -> Groups.MISSING;
    /** How many groups were missing. Rendering carries on past one, to find all that it can. */
    int misses;

    private int[] cells = new int[64];
    private int rowsTop;
    private long outputLimit;

    /** The group that was linked to last, whose bytes still lie past the buffer's end once it has been popped. */
    private @Nullable View lastView;

    private int[] lastKeyCells = {};
    private int lastRowOffset;
    private int lastGroup;
    private int lastEnd;

    /** Takes how much the output holds already. */
    void start(Groups from, int written) {
        groups = from;
        misses = 0;
        forget();
        rowsTop = 0;
        outputLimit = (long) written + Group.MOST_BYTES;
        bytes.clear();
    }

    /** Loads the group of the key that ends the buffer. Returns where it starts, or {@link Groups#MISSING}. */
    int open(View view, int keyFrom) {
        return opened(groups.copy(view, bytes, keyFrom));
    }

    /** As {@link #open}, for the group that a page is cut from. */
    int openPage(View view, int keyFrom) {
        return opened(groups.copyPage(view, bytes, keyFrom));
    }

    private int opened(int group) {
        forget();
        if (group == Groups.MISSING) {
            misses++;
        } else if (bytes.array()[group] == Group.TOO_LARGE) {
            throw new TooLargeException();
        }
        return group;
    }

    /** As {@link #open}, for the group that a row links to. */
    int openFrom(int row, View view, int[] keyCells, int keyFrom) {
        int group = open(view, keyFrom);
        lastView = group == Groups.MISSING ? null : view;
        lastKeyCells = keyCells;
        lastRowOffset = cells[row];
        lastGroup = group;
        lastEnd = bytes.length();
        return group;
    }

    /** Neighbouring fields often read one group. Returns it again, or {@link Groups#MISSING} if another came between. */
    int reopen(int row, View view, int[] keyCells) {
        if (!view.equals(lastView) || cells[row] != lastRowOffset || !Arrays.equals(keyCells, lastKeyCells)) {
            forget();
            return Groups.MISSING;
        }
        bytes.extend(lastEnd - bytes.length());
        return lastGroup;
    }

    void forget() {
        lastView = null;
    }

    /** Whether a group that was just opened has a first row. */
    boolean hasRow(int group) {
        return group != Groups.MISSING && group + Group.FIRST_ROW < bytes.length();
    }

    int pushRow(int width) {
        int row = rowsTop;
        rowsTop += width;
        if (rowsTop > cells.length) {
            cells = Arrays.copyOf(cells, rowsTop * 2);
        }
        return row;
    }

    /** Points a row at the cells that start at an offset, and returns where they end. */
    int seek(int row, int width, int offset) {
        int at = offset;
        for (int i = 0; i < width; i++) {
            cells[row + i] = at;
            at = Cells.end(bytes.array(), at);
        }
        return at;
    }

    /** Drops a row, those above it, and the bytes from a mark on. */
    void pop(int row, int mark) {
        rowsTop = row;
        bytes.truncate(mark);
    }

    int offset(int row, int cell) {
        return cells[row + cell];
    }

    Value value(int row, int cell) {
        return Value.copyOf(bytes.array(), offset(row, cell));
    }

    void checkSize(Buffer out) {
        if (out.length() > outputLimit) {
            throw new TooLargeException();
        }
    }
}
