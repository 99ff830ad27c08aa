package dev.readshape.cli;

import dev.readshape.engine.CheckedModel;
import dev.readshape.engine.source.Source;
import dev.readshape.model.error.ModelException;
import dev.readshape.model.error.Problems;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.model.yaml.YamlFile;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that name a model and its source, which every command takes. */
final class ModelOptions {
    @Option(
            names = {"-m", "--model"},
            paramLabel = "FILE",
            description = "The model (default: readshape.yaml).")
    private Path file = Path.of("readshape.yaml");

    @Option(names = "--source", paramLabel = "URL", description = "The database, in place of the model's `source`.")
    private @Nullable String sourceUrl;

    /** A model with an open connection to its source. */
    record Opened(ModelSpec spec, Source source) implements AutoCloseable {
        /** Throws all that is wrong with the model. */
        CheckedModel check() {
            return CheckedModel.of(spec, new Problems(), source, source.catalog());
        }

        @Override
        public void close() {
            source.close();
        }
    }

    /** Where the file has mistakes, it still tries to bind the rest, so that the user hears of all at once. */
    Opened open() {
        Problems problems = new Problems();
        ModelSpec spec = ModelSpec.parse(file, YamlFile.read(file), System.getenv(), problems);
        if (problems.isEmpty()) {
            return new Opened(spec, connect(spec));
        }
        try (Source source = connect(spec)) {
            CheckedModel.of(spec, problems, source, source.catalog());
        } catch (ModelException e) {
            problems.addAll(e);
        } catch (ReadshapeException e) {
            // The model's own mistakes come first.
        }
        throw problems.toException();
    }

    private Source connect(ModelSpec spec) {
        return sourceUrl == null
                ? Source.open(spec)
                : Source.open(sourceUrl, Path.of("").toAbsolutePath());
    }
}
