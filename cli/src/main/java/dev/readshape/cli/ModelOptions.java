package dev.readshape.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.engine.CheckedModel;
import dev.readshape.model.error.ModelException;
import dev.readshape.model.error.Problems;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.model.yaml.Mapping;
import dev.readshape.model.yaml.YamlFile;
import dev.readshape.plan.source.Source;
import dev.readshape.planner.workload.Workload;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that name a model and its source, which every command takes. */
final class ModelOptions {
    private static final Path USUAL_FILE = Path.of("readshape.yaml");

    /** What stands in for a model that is not there. */
    private static final byte[] PROXY_ALONE = "proxy: {tables: all}".getBytes(UTF_8);

    @Option(
            names = {"-m", "--model"},
            paramLabel = "FILE",
            description = "The model (default: readshape.yaml).")
    private Path file = USUAL_FILE;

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

    /** The same, but with {@code --source} and no model file, the model is a proxy over all tables. */
    Opened openForProxy() {
        return connected(findForProxy());
    }

    /** Whether there is a {@code --source}, and no model file. */
    boolean hasOnlySource() {
        return sourceUrl != null && file.equals(USUAL_FILE) && !Files.exists(file);
    }

    Opened open() {
        return connected(find());
    }

    /** As {@link #openForProxy}, with a source that may be down. */
    Opened findForProxy() {
        if (!hasOnlySource()) {
            return find();
        }
        ModelSpec spec = parse(YamlFile.parse(file.toString(), PROXY_ALONE));
        return new Opened(spec, spec.sourceOr(sourceUrl));
    }

    /** As {@link #open}, with a source that may be down. Where the file has mistakes, it binds the rest, to report all at once. */
    Opened find() {
        Problems problems = new Problems();
        ModelSpec spec = parse(read(), problems);
        if (problems.isEmpty()) {
            return new Opened(spec, spec.sourceOr(sourceUrl));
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

    Mapping read() {
        return YamlFile.read(file);
    }

    /** Throws all that is wrong with the model as written, without asking the source. */
    ModelSpec parse(Mapping tree) {
        Problems problems = new Problems();
        ModelSpec spec = parse(tree, problems);
        problems.throwIfAny();
        return spec;
    }

    Optional<String> sourceOption() {
        return Optional.ofNullable(sourceUrl);
    }

    /** Why there is not even an address to try, if there is none. */
    Optional<String> whyNoSource(ModelSpec spec) {
        Problems problems = new Problems();
        if (sourceUrl != null || problems.attempt(spec::sourceUrl).isPresent()) {
            return Optional.empty();
        }
        return Optional.of(
                spec.source() == null
                        ? "the model names no source"
                        : problems.toException().problems().get(0).message());
    }

    /** The model is read only for its source, and not at all where that is given. */
    Source connect() {
        return sourceUrl == null
                ? connect(ModelSpec.parse(file, read(), System.getenv(), new Problems()))
                : connect(sourceUrl);
    }

    Source connect(ModelSpec spec) {
        return spec.sourceOr(sourceUrl).connected();
    }

    /** A path on the command line starts from the working folder. */
    static Source connect(String url) {
        return Source.open(url, Path.of("").toAbsolutePath());
    }

    private static Opened connected(Opened opened) {
        return new Opened(opened.spec(), opened.source().connected());
    }

    private ModelSpec parse(Mapping tree, Problems problems) {
        ModelSpec spec = ModelSpec.parse(file, tree, System.getenv(), problems);
        Workload.parse(spec, problems);
        return spec;
    }
}
