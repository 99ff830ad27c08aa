package dev.readshape.plan.source;

/** Which transactions a {@link SnapshotRead} sees. One can be in the stream before any snapshot sees it. */
@FunctionalInterface
public interface Snapshot {
    boolean sees(long transactionId);
}
