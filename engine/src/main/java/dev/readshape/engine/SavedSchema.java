package dev.readshape.engine;

import dev.readshape.engine.follow.Binding;
import dev.readshape.engine.follow.ShapeSet;
import dev.readshape.engine.follow.Supervisor;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.plan.source.Source;
import dev.readshape.plan.value.Digest;
import dev.readshape.plan.work.AtomicFile;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What lets a server start while its source is down: the schema that the served model was bound to, and when the shapes on disk were
 * last current. Both are derived, so a file that cannot be read or written costs nothing else.
 */
final class SavedSchema {
    private static final System.Logger LOG = System.getLogger(SavedSchema.class.getName());

    /** Saving the time takes a sync of the disk. An older one only overstates the age after a crash. */
    static final Duration TIME_PERIOD = Duration.ofSeconds(10);

    /** What was saved, and why it is needed. */
    record Found(Source.Recalled source, Instant currentAt, ReadshapeException outage) {}

    private record Served(ModelSpec model, ShapeSet shapes) {}

    private final Path schemaFile;
    private final Path timeFile;
    private final Source source;
    private final EngineOptions options;

    private volatile @Nullable Served served;
    private Supervisor.@Nullable Placement savedPlacement;
    private @Nullable Instant savedTime;
    private boolean failing;

    SavedSchema(Source source, EngineOptions options) {
        schemaFile = options.dataFolder().resolve("schema");
        timeFile = options.dataFolder().resolve("current-at");
        this.source = source;
        this.options = options;
    }

    /** Throws the outage unless this very model was served from this source. */
    Found recall(ModelSpec model, ReadshapeException outage) {
        try {
            String saved = Files.readString(schemaFile);
            Instant currentAt = Instant.parse(Files.readString(timeFile));
            return Optional.of(heading(model))
                    .filter(saved::startsWith)
                    .filter(heading -> currentAt.isBefore(Instant.now())) // Or there is no telling the age.
                    .flatMap(heading -> source.recall(saved.substring(heading.length()), outage))
                    .map(recalled -> new Found(recalled, currentAt, outage))
                    .orElseThrow(() -> outage);
        } catch (IOException | DateTimeException e) {
            throw outage;
        }
    }

    /** Only a model that every feature has accepted may be served again unchecked. */
    void noteServed(ModelSpec model, ShapeSet shapes) {
        served = new Served(model, shapes);
    }

    /**
     * Saves the time once it has moved on by the least step. {@code syncShapes} puts all that memory holds on disk, and says whether
     * it could.
     */
    synchronized void save(
            Supervisor.Placement placement, Instant currentAt, Duration leastStep, BooleanSupplier syncShapes) {
        Served now = served;
        Binding binding = placement.binding();
        if (now == null || !binding.shapes().equals(now.shapes()) || !binding.isRecorded()) {
            return;
        }
        try {
            if (!placement.equals(savedPlacement)) {
                AtomicFile.write(
                        schemaFile,
                        heading(now.model()) + binding.save(placement.inspection(), source.dialect(), options.clock()));
                savedPlacement = placement;
            }
            boolean hasMoved = savedTime == null
                    || Duration.between(savedTime, currentAt).abs().compareTo(leastStep) > 0;
            if (hasMoved && syncShapes.getAsBoolean()) {
                AtomicFile.write(timeFile, currentAt.toString());
                savedTime = currentAt;
            }
            failing = false;
        } catch (IOException | ReadshapeException e) {
            if (!failing) {
                LOG.log(Level.WARNING, "cannot save the schema, so a restart would need the source: " + e.getMessage());
            }
            failing = true;
        }
    }

    private String heading(ModelSpec model) {
        return Digest.of(List.of(DataFolder.digest(model), source.scope(), options.instance())
                        .toString()) + "\n";
    }
}
