package dev.readshape.engine.layout;

import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.RowEncoder;

/** The parts for a plan's outputs. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Projection(Part[] parts) {
    void encode(Cursor cursor, int row, boolean first, RowEncoder encoder, Buffer out) {
        encoder.beginRow(first, out);
        for (int column = 0; column < parts.length; column++) {
            parts[column].encode(cursor, row, column, encoder, out);
        }
        encoder.endRow(out);
    }
}
