package dev.readshape.plan.value;

/** Writes rows in one wire format. Evaluation hands it each row's columns in order.  */
public interface RowEncoder {
    void beginRow(boolean first, Buffer out);

    /** Writes a column from the cell at an offset. */
    void cell(int column, byte[] cells, int at, Buffer out);

    /** The same from a {@linkplain Scalars scalar}. */
    default void scalar(int column, byte form, long payload, Buffer out) {
        Scalars.value(form, payload).encode(column, this, out);
    }

    /** Comes before a column whose JSON the caller appends itself. Returns what {@link #endJson} needs. */
    int beginJson(int column, Buffer out);

    default void endJson(int begun, Buffer out) {}

    void endRow(Buffer out);

    /** Comes after the last row. */
    void end(boolean empty, Buffer out);
}
