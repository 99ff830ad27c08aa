package dev.readshape.engine.evaluate;

import dev.readshape.engine.layout.TooLargeException;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.RowEncoder;
import dev.readshape.plan.value.Value;

/** Writes one answer's rows. A query for one row writes nothing where it has none. */
public final class AnswerWriter {
    private final RowEncoder encoder;
    private final boolean one;
    private final Buffer out;
    private final int start;

    AnswerWriter(RowEncoder encoder, boolean one, Buffer out) {
        this.encoder = encoder;
        this.one = one;
        this.out = out;
        start = out.length();
    }

    /** Returns whether more rows are wanted. */
    public boolean add(Value[] row) {
        encoder.beginRow(out.length() == start, out);
        for (int column = 0; column < row.length; column++) {
            row[column].encode(column, encoder, out);
        }
        encoder.endRow(out);
        TooLargeException.check(out.length() - start);
        return !one;
    }

    public void finish() {
        if (!one) {
            encoder.end(out.length() == start, out);
        }
    }
}
