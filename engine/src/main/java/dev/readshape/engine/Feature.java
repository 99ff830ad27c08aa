package dev.readshape.engine;

import dev.readshape.engine.fetch.Verification;
import dev.readshape.engine.fetch.VerifyProgress;
import dev.readshape.engine.follow.OwnTable;
import dev.readshape.model.Shape;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.plan.source.Capture;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.source.Dialect;
import dev.readshape.plan.source.Source;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** A part of the product that stands on the documents. It is opened after them, and closed before them. */
public interface Feature extends AutoCloseable {
    /** How the engine comes to have a feature, of which it knows nothing else. Found by {@link ServiceLoader}. */
    interface Provider {
        /** The word for it in a model. */
        String section();

        /** It serves nothing until it is {@linkplain #prepare given a model}. */
        Feature open(Engine engine);

        /** The shapes that the engine must hold for it, by name. */
        default Map<String, Function<Catalog, Shape>> shapes(ModelSpec model, String instance, Dialect dialect) {
            return Map.of();
        }

        /** A table of its own, which its {@link #shapes} read. */
        default Optional<OwnTable> table(Source source, String instance) {
            return Optional.empty();
        }

        /** Its part of {@code setup}, once capture is in place. */
        default Capture.Report setup(ModelSpec model, Source source, String instance, boolean dryRun) {
            return Capture.Report.NOTHING;
        }

        /** Throws if {@code teardown} would lose something that has yet to reach the source. */
        default void requireNothingOwed(Source source, String instance, Path dataFolder) {}

        /** Its part of {@code teardown}, once capture has gone. */
        default Capture.Report teardown(ModelSpec model, Source source, String instance, boolean dryRun) {
            return Capture.Report.NOTHING;
        }
    }

    /** Throws if it can tell, without changing anything, that it must refuse a model. */
    default void check(ModelSpec model) {}

    /**
     * Gets ready for a model, the first included, while it goes on serving the one before. It may throw to refuse. Then comes
     * {@link #commit}, unless the model is given up, and in any case {@link #release} or {@link #close}. No two of them overlap.
     */
    void prepare(NextModel next);

    /** Whether what it has prepared can answer at once. It throws to refuse the model. */
    default boolean isPrepared() {
        return true;
    }

    /** Runs {@code swap}, which switches the shapes, and then serves what it has prepared. It may throw only before that. */
    void commit(Runnable swap);

    /** Lets go of all that the served model does not use. */
    void release();

    /** For each shape that it answers without the engine's views, whether that is broken. It never blocks. */
    default List<Boolean> brokenShapes() {
        return List.of();
    }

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
    default List<Verification> verify(boolean repair, VerifyProgress progress) {
        return List.of();
    }

    @Override
    default void close() {}
}
