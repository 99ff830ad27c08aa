package dev.readshape.engine.held;

import dev.readshape.engine.value.Buffer;
import dev.readshape.engine.value.Value;
import dev.readshape.prevalence.Input;
import dev.readshape.prevalence.Output;
import java.io.IOException;

/** How far a view's load has got. It needs the writers' lock. */
public final class Load {
    private String column = "";
    private Value reached = Value.NULL;
    private boolean scanned;
    private boolean partial;
    private boolean claimed;

    Load(boolean partial) {
        this.partial = partial;
    }

    /** Returns true to one caller, until it has called {@link #unclaim}. */
    public boolean claim() {
        boolean free = !claimed;
        claimed = true;
        return free;
    }

    public void unclaim() {
        claimed = false;
    }

    /** The value of the column up to which every row is loaded; NULL where none is. */
    public Value reached(String byColumn) {
        return column.equals(byColumn) ? reached : Value.NULL;
    }

    /** Notes the end of a chunk. NULL means that it was the last. */
    public void advance(String byColumn, Value to) {
        column = byColumn;
        reached = to;
        scanned |= to.isNull();
    }

    /** Ends the load early, so that the keys it did not reach are read on demand. */
    public void giveUp() {
        scanned = true;
        partial = true;
    }

    public boolean isScanned() {
        return scanned;
    }

    boolean isPartial() {
        return partial;
    }

    void writeTo(Output out) {
        Buffer cell = new Buffer();
        reached.writeTo(cell);
        out.writeString(column);
        out.writeBytes(cell.toArray());
        out.writeBoolean(scanned);
        out.writeBoolean(partial);
    }

    void readFrom(Input in) throws IOException {
        column = in.readString();
        reached = new Value(in.readBytes(), 0);
        scanned = in.readBoolean();
        partial = in.readBoolean();
    }
}
