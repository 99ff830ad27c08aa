package dev.readshape.plan.value;

import static java.util.stream.Collectors.joining;

import java.util.stream.IntStream;

/** A run of cells with each one's place worked out. */
public final class Row {
    private final byte[] bytes;
    private final int[] starts;

    public Row(byte[] bytes, int from, int width) {
        this.bytes = bytes;
        this.starts = new int[width + 1];
        starts[0] = from;
        for (int i = 0; i < width; i++) {
            starts[i + 1] = Cells.end(bytes, starts[i]);
        }
    }

    public Value get(int cell) {
        return new Value(bytes, starts[cell]);
    }

    public int width() {
        return starts.length - 1;
    }

    /** Where the row ends in its array. */
    public int end() {
        return starts[width()];
    }

    /** Appends the cells from one index up to another. */
    public void copy(int fromCell, int toCell, Buffer out) {
        out.put(bytes, starts[fromCell], starts[toCell]);
    }

    /** Whether the given cells are identical in both rows. */
    public boolean agrees(Row other, int[] cells) {
        for (int cell : cells) {
            if (!Cells.identical(bytes, starts[cell], other.bytes, other.starts[cell])) {
                return false;
            }
        }
        return true;
    }

    @Override
    public String toString() {
        return IntStream.range(0, width()).mapToObj(i -> get(i).json()).collect(joining(",", "[", "]"));
    }
}
