package dev.readshape;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.readshape.engine.Engine;
import dev.readshape.engine.EngineOptions;
import dev.readshape.engine.Installation;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.plan.source.Capture;
import dev.readshape.plan.source.Source;
import java.nio.file.Path;
import java.time.Clock;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The settings with which a model is set up and opened. Each has the meaning that it has on the command line. */
public final class Builder {
    private final Path file;
    private final Map<String, String> variables = new HashMap<>(System.getenv());
    private String instance = Capture.DEFAULT_INSTANCE;
    private boolean unboundedLog;
    private boolean mends = true;
    private @Nullable String sourceUrl;
    private @Nullable Path dataFolder;
    private @Nullable Long memoryBytes;
    private Json json = new Json(null);

    Builder(Path file) {
        this.file = file;
    }

    /** The database, in place of the model's {@code source}. */
    public Builder source(String url) {
        sourceUrl = url;
        return this;
    }

    /** A value for <code>${NAME}</code> in the model, which beats the environment's. */
    public Builder variable(String name, String value) {
        variables.put(name, value);
        return this;
    }

    /** Tells apart instances that share a source. Each running copy of an application needs its own. */
    public Builder name(String name) {
        instance = EngineOptions.checkInstance(name);
        return this;
    }

    /** The folder for the journal, checkpoints and search indexes. Default: {@code .readshape} beside the model. */
    public Builder dataFolder(Path folder) {
        dataFolder = folder;
        return this;
    }

    /**
     * The most that shapes may take, outside the heap. Default: half of the direct memory that the JVM has left, and at
     * most a quarter of the machine's memory.
     */
    public Builder memoryBytes(long budget) {
        memoryBytes = budget;
        return this;
    }

    /** Binds documents and rows with the application's own mapper. */
    public Builder mapper(ObjectMapper mapper) {
        json = new Json(mapper);
        return this;
    }

    /** Lets {@link #setup} go ahead although PostgreSQL's {@code max_slot_wal_keep_size} is unlimited. */
    public Builder allowUnboundedLog() {
        unboundedLog = true;
        return this;
    }

    /** Leaves capture that has broken until {@link #setup} is run, instead of restoring it. */
    public Builder noMend() {
        mends = false;
        return this;
    }

    /** Adds what change capture needs to the source, now, with the settings so far. Repeating it changes nothing. */
    public Builder setup() {
        ModelSpec model = read();
        try (Source source = model.sourceOr(sourceUrl).connected()) {
            Installation.setup(model, source, instance, new Capture.SetupOptions(false, unboundedLog));
        }
        return this;
    }

    /** Undoes {@link #setup}. It refuses while a counter has increments that the source lacks. */
    public void teardown() {
        ModelSpec model = read();
        try (Source source = model.sourceOr(sourceUrl).connected()) {
            Path folder = EngineOptions.dataFolder(dataFolder, model, instance);
            Installation.teardown(model, source, instance, folder, new Installation.TeardownOptions(false, false));
        }
    }

    /** Starts following a source that has been set up. It returns while the shapes are still loading. */
    public Readshape open() {
        ModelSpec model = read();
        long budget = memoryBytes == null ? DirectMemory.usualBudget() : DirectMemory.check(memoryBytes);
        Path folder = EngineOptions.dataFolder(dataFolder, model, instance);
        EngineOptions options = new EngineOptions(instance, folder, budget, Clock.systemUTC(), mends);
        Source source = model.sourceOr(sourceUrl);
        try {
            return new Readshape(Engine.start(model, source, options), json);
        } catch (RuntimeException e) {
            source.close();
            throw e;
        }
    }

    private ModelSpec read() {
        return ModelSpec.read(file, variables);
    }
}
