package dev.readshape.engine.list;

/**
 * How long the arrays of a table are. They have spare room, so that a version which only adds rows can fill that in
 * place: earlier versions share the arrays, and never look past their own rows.
 */
final class ArrayGrowth {
    private ArrayGrowth() {}

    /** The length to move to from one that is too short. */
    static int grown(int length, int needed) {
        return Math.max(needed + spare(needed), 2 * length);
    }

    /** The length to keep once the arrays are filled. */
    static int settled(int length, int used) {
        return length > used + 2 * spare(used) ? used + spare(used) : length;
    }

    private static int spare(int used) {
        return 4 + used / 16;
    }
}
