package dev.readshape.engine;

import dev.readshape.engine.fetch.Verification;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A part of the product that stands on the documents. It is opened after them, and closed before them. */
public interface Feature extends AutoCloseable {
    /** One entry for each of its shapes. */
    default List<Status.ShapeStatus> status() {
        return List.of();
    }

    /** Whether its first load is done. */
    default boolean isReady() {
        return true;
    }

    /** Completes once it shows every change that the documents show now. It must not wait for a failed source. */
    default CompletableFuture<Boolean> sync() {
        return CompletableFuture.completedFuture(true);
    }

    /** Compares what it keeps with the source. It blocks. */
    default List<Verification> verify(boolean repair) {
        return List.of();
    }

    @Override
    default void close() {}
}
