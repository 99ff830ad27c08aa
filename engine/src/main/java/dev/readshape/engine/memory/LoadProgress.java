package dev.readshape.engine.memory;

import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Value;
import dev.readshape.prevalence.Input;
import dev.readshape.prevalence.Output;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * How far a view's load has got. Threads take turns to cut the next chunk, and then read their chunks side by side. It
 * needs the writers' lock.
 */
public final class LoadProgress {
    /** The rows after one value of a column, up to another. NULL is the table's start, or its end. */
    public static final class Chunk {
        private final Value end;
        private boolean read;
        private boolean closed;

        private Chunk(Value end) {
            this.end = end;
        }

        /** By the thread that cut it, once its groups are stored. */
        public void markRead() {
            read = true;
        }
    }

    private final Deque<Chunk> open = new ArrayDeque<>();
    private String column = "";
    /** Every row up to here is loaded, so it is where a restart carries on. */
    private Value reached = Value.NULL;

    private boolean scanned;
    private boolean partial;
    private boolean claimed;

    LoadProgress(boolean partial) {
        this.partial = partial;
    }

    /** Takes the turn to cut a chunk, or to finish. Returns false if it is taken, or there is nothing to do in it. */
    public boolean claim() {
        boolean free =
                !claimed && (scanned || open.isEmpty() || !open.getLast().end.isNull());
        claimed |= free;
        return free;
    }

    public void unclaim() {
        claimed = false;
    }

    /** Where the next chunk starts. An end that was found by another column means nothing. */
    public Value nextStart(String byColumn) {
        if (!column.equals(byColumn)) {
            column = byColumn;
            reached = Value.NULL;
            open.clear();
        }
        return open.isEmpty() ? reached : open.getLast().end;
    }

    /** Adds the next chunk, and ends the turn. It counts for nothing if the one before has failed meanwhile. */
    public Chunk cut(Value start, Value end) {
        Chunk chunk = new Chunk(end);
        if (start.equals(nextStart(column))) {
            open.add(chunk);
        }
        claimed = false;
        return chunk;
    }

    /** Counts a chunk that was read. One that was not is read again, and so are those after it. */
    public void close(Chunk chunk) {
        chunk.closed = true;
        while (!chunk.read && open.contains(chunk)) {
            open.removeLast();
        }
        while (!open.isEmpty() && open.getFirst().closed) {
            reached = open.removeFirst().end;
            scanned |= reached.isNull();
        }
    }

    /** Ends the load early, so that the keys it did not reach are read on demand. */
    public void giveUp() {
        scanned = true;
        partial = true;
    }

    /** Whether nothing more may be added. */
    public boolean isScanned() {
        return scanned;
    }

    boolean isPartial() {
        return partial;
    }

    void writeTo(Output out) {
        out.writeString(column);
        out.writeBytes(Key.of(reached).bytes());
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
