package dev.readshape.engine.list;

import dev.readshape.plan.value.Buffer;
import java.util.OptionalLong;

/** The rows that a list query gives, as a JSON array that is produced piece by piece. One thread at a time. */
public interface Answer extends AutoCloseable {
    /** About how much {@link #next} gives at once. */
    int PIECE_BYTES = 64 << 10;

    /**
     * What is known before the first row.
     *
     * @param rows how many follow
     * @param total how many there would be with no limit and no offset; empty unless that was asked for
     */
    record Heading(boolean fromMemory, long offset, long rows, OptionalLong total) {}

    Heading heading();

    /** The heap that it takes of its own, until it is closed. */
    long retainedBytes();

    /** Says that the rest may be read slowly. It throws where too many answers are. */
    default void linger() {}

    /** Appends the next piece, and returns whether more follow. */
    boolean next(Buffer out);

    @Override
    default void close() {}
}
