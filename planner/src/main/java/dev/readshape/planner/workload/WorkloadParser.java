package dev.readshape.planner.workload;

import static java.util.Objects.requireNonNullElse;

import dev.readshape.model.error.Location;
import dev.readshape.model.error.Problems;
import dev.readshape.model.error.Suggestions;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.model.yaml.Mapping;
import dev.readshape.model.yaml.Text;
import dev.readshape.planner.figure.Figure;
import dev.readshape.planner.figure.Unit;
import dev.readshape.planner.workload.Workload.Keeping;
import dev.readshape.planner.workload.Workload.Limits;
import dev.readshape.planner.workload.Workload.StreamSpec;
import dev.readshape.planner.workload.Workload.TableLoad;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the sections of a workload. A wrong entry is noted and left out. */
final class WorkloadParser {
    private static final int MOST_ENTRIES = 300;

    private final ModelSpec model;
    private final Problems problems;
    private final Mapping root;

    WorkloadParser(ModelSpec model, Problems problems) {
        this.model = model;
        this.problems = problems;
        this.root = requireNonNullElse(
                model.workload(),
                new Mapping(List.of(), new Location(model.file().toString(), 1)));
    }

    Workload workload() {
        root.allowOnly(problems, "tables", "patterns", "streams", "sinks", "limits");
        Map<String, Keeping> sinks = new HashMap<>();
        section("sinks", options -> Map.entry(options.owner().value(), sink(options)))
                .forEach(sink -> sinks.put(sink.getKey(), sink.getValue()));
        List<StreamSpec> streams = section("streams", this::stream);
        return new Workload(
                section("tables", this::table),
                section("patterns", options -> new PatternParser(model, options).pattern()),
                // A stream that was left out would look unknown to its hubs.
                streams.size() < mapping("streams").entries().size()
                        ? List.of()
                        : problems.attempt(() -> StreamOrder.of(streams)).orElse(List.of()),
                sinks,
                limits());
    }

    private Mapping mapping(String section) {
        return root.find(section)
                .flatMap(value -> problems.attempt(() -> value.mapping(section)))
                .orElse(new Mapping(List.of(), root.at()));
    }

    private <T> List<T> section(String section, Function<Options, T> parser) {
        Mapping mapping = mapping(section);
        if (mapping.entries().size() > MOST_ENTRIES) {
            problems.add(
                    mapping.at(),
                    "the workload has more than %d %s".formatted(MOST_ENTRIES, section),
                    "keep those that carry the load");
            return List.of();
        }
        return problems.attemptEach(
                mapping.entries(),
                entry -> parser.apply(new Options(
                        entry.name(), entry.value().mapping(entry.name().value()), problems)));
    }

    private TableLoad table(Options options) {
        options.mapping().allowOnly(problems, "rows", "inserts", "updates", "bytes", "retain");
        return new TableLoad(
                options.owner(),
                options.amount("rows"),
                options.rate("inserts", Unit.PER_DAY),
                options.rate("updates", Unit.PER_DAY),
                options.bytes("bytes"),
                options.duration("retain"));
    }

    private StreamSpec stream(Options options) {
        if (options.has("from")) {
            options.mapping().allowOnly(problems, "from", "retain", "replicas");
            return new StreamSpec(options.owner(), null, options.mapping().findTexts("from"), keeping(options));
        }
        options.mapping().allowOnly(problems, "entities", "changes", "bytes", "retain", "replicas", "from");
        options.require(
                "write an origin as {entities: 1000, changes: 1/d, bytes: 100, retain: 7d}, and a hub as {from: [a, b]}",
                "entities",
                "changes",
                "bytes",
                "retain");
        Workload.Origin origin = new Workload.Origin(
                requireNonNullElse(options.amount("entities"), Figure.ZERO),
                requireNonNullElse(options.rate("changes", Unit.PER_SECOND), Figure.ZERO),
                requireNonNullElse(options.bytes("bytes"), Figure.ZERO));
        return new StreamSpec(options.owner(), origin, List.of(), keeping(options));
    }

    private Keeping sink(Options options) {
        List<String> names =
                model.sinks().stream().map(sink -> sink.name().value()).toList();
        if (!names.contains(options.owner().value())) {
            throw options.owner()
                    .problem(
                            "the model has no sink " + options.owner(),
                            Suggestions.hint(options.owner().value(), names));
        }
        options.mapping().allowOnly(problems, "retain", "replicas");
        return keeping(options);
    }

    private static Keeping keeping(Options options) {
        return new Keeping(options.duration("retain"), options.count("replicas"));
    }

    private Limits limits() {
        Options options = new Options(new Text("limit on", root.at(), false), mapping("limits"), problems);
        options.mapping().allowOnly(problems, "reads", "writes", "records", "storage", "memory");
        return new Limits(
                limit(options.rate("reads", Unit.PER_SECOND), "reads", 20_000, Unit.PER_SECOND),
                limit(options.rate("writes", Unit.PER_SECOND), "writes", 10_000, Unit.PER_SECOND),
                limit(options.rate("records", Unit.PER_SECOND), "records", 500_000, Unit.PER_SECOND),
                limit(options.bytes("storage"), "storage", 4e12, Unit.BYTES),
                limit(options.bytes("memory"), "memory", 64e9, Unit.BYTES));
    }

    private Figure limit(@Nullable Figure given, String name, double fallback, Unit unit) {
        if (given != null && given.value() == 0) {
            problems.add(
                    mapping("limits").requireText(name, "").at(),
                    "the limit on %s cannot be zero".formatted(name),
                    "write a positive rate, such as 5000/s");
        }
        return requireNonNullElse(
                given, Figure.assumed("limit on " + name, fallback, unit, "the default of workload.limits." + name));
    }
}
