package dev.readshape.plan.source;

/** The committed changes to the watched tables, in commit order. */
public interface ChangeStream extends AutoCloseable {
    /**
     * Waits for the next transaction. One thread only.
     *
     * @throws GapException if the stream turns out not to continue from where it was asked to
     */
    Transaction next();

    /**
     * Returns an offset such that, once a position reaches it, every commit that finished before this call has been
     * delivered. The stream will reach it with no further writes. Any thread.
     */
    long mark();

    /** Lets the source discard the changes up to here. Any thread. */
    void confirm(Position position);

    /** Any thread; makes a waiting {@link #next} throw. */
    @Override
    void close();
}
