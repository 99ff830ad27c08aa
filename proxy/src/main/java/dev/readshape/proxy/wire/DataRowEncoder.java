package dev.readshape.proxy.wire;

import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Cells;
import dev.readshape.plan.value.RowEncoder;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import dev.readshape.postgres.MessageOutput;
import dev.readshape.postgres.ValueWriters;

/** Writes rows as DataRow messages. One thread. */
public final class DataRowEncoder implements RowEncoder {
    private final ValueWriters.Writer[] columns;
    private int rowStart;

    public DataRowEncoder(ValueWriters.Writer[] columns) {
        this.columns = columns;
    }

    @Override
    public void beginRow(boolean first, Buffer out) {
        rowStart = MessageOutput.begin('D', out);
        MessageOutput.putShort(columns.length, out);
    }

    @Override
    public void cell(int column, byte[] cells, int at, Buffer out) {
        int start = out.extend(Integer.BYTES);
        boolean isNull = Cells.isNull(cells, at);
        if (!isNull) {
            columns[column].write(new Value(cells, at), out);
        }
        MessageOutput.setInt(isNull ? -1 : out.length() - start - Integer.BYTES, start, out);
    }

    @Override
    public int beginJson(int column, Buffer out) {
        throw new Undecided();
    }

    @Override
    public void endRow(Buffer out) {
        MessageOutput.end(rowStart, out);
    }

    @Override
    public void end(boolean empty, Buffer out) {}
}
