package dev.readshape.model.spec;

import static java.util.Objects.requireNonNull;

import dev.readshape.model.error.Location;
import dev.readshape.model.error.ModelException;
import dev.readshape.model.error.Problems;
import dev.readshape.model.yaml.Mapping;
import dev.readshape.model.yaml.Text;
import dev.readshape.model.yaml.Variables;
import dev.readshape.model.yaml.YamlFile;
import dev.readshape.plan.source.Source;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A whole model file.
 *
 * @param source the {@code source:} line with its variables unexpanded, since not every command needs it
 * @param proxy null where the model has no such section
 * @param workload left to the planner, which alone gives it meaning
 */
public record ModelSpec(
        Path file,
        @Nullable Text source,
        Variables variables,
        List<ShapeSpec> shapes,
        List<QuerySpec> queries,
        List<CounterSpec> counters,
        List<AppendSpec> appends,
        List<SinkSpec> sinks,
        @Nullable ProxySpec proxy,
        @Nullable Mapping workload) {

    /** Many increments of one column, written to the table seldom. An empty key means the primary key. */
    public record CounterSpec(
            Text name,
            Text table,
            List<Text> key,
            Text column,
            Duration flush,
            int batch,
            boolean durable,
            boolean bypassesRowSecurity) {}

    /** The columns of one table that clients may insert. */
    public record AppendSpec(Text name, Text table, List<Text> fields, boolean bypassesRowSecurity) {}

    /** Documents pushed to another store. The address may hold a password. */
    public record SinkSpec(Text name, String kind, Text address, List<Text> documents) {
        @Override
        public String toString() {
            return kind + " sink " + name;
        }
    }

    public static ModelSpec read(Path file, Map<String, String> environment) {
        Problems problems = new Problems();
        ModelSpec spec = parse(file, YamlFile.read(file), environment, problems);
        problems.throwIfAny();
        return spec;
    }

    /** Leaves out what is wrong and notes why, so that binding can add its own problems. */
    public static ModelSpec parse(Path file, Mapping root, Map<String, String> environment, Problems problems) {
        return new ModelParser(new Variables(environment), problems).model(file, root);
    }

    /** As {@link #parse}, for what its file holds now. What is open cannot move, so another {@code source} is a problem. */
    public ModelSpec readAgain(Problems problems) {
        ModelSpec next = parse(file, YamlFile.read(file), variables.environment(), problems);
        if (!new Problems().attempt(this::sourceUrl).equals(new Problems().attempt(next::sourceUrl))) {
            problems.add(
                    next.source == null ? new Location(file.toString(), 1) : next.source.at(),
                    "`source` has changed, which a reload cannot follow",
                    "put it back, or restart the server");
        }
        return next;
    }

    /** The folder that relative paths start from. */
    public Path folder() {
        return requireNonNull(file.toAbsolutePath().getParent());
    }

    /** The source's URL, which may hold a password. */
    public String sourceUrl() {
        if (source == null) {
            throw new ModelException(
                    new Location(file.toString(), 1),
                    "`source` is missing",
                    "add `source: postgresql://user@host:5432/db` or `source: sqlite:app.db`");
        }
        return variables.expand(source).value().strip();
    }

    /** Its source, not yet connected, or the one at a URL that is given in its place. A path in that starts from the working folder. */
    public Source sourceOr(@Nullable String url) {
        return url == null
                ? Source.at(sourceUrl(), folder())
                : Source.at(url, Path.of("").toAbsolutePath());
    }

    @Override
    public String toString() {
        return "model " + file;
    }
}
