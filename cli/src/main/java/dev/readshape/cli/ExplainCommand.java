package dev.readshape.cli;

import static java.util.stream.Collectors.joining;

import dev.readshape.engine.Explanation;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.Location;
import dev.readshape.model.error.Problems;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.error.Suggestions;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.model.spec.QuerySpec;
import dev.readshape.model.yaml.Text;
import dev.readshape.plan.source.Source;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "explain",
        description =
                "Shows how a query is answered: its strategy, plan, views and missing indexes. It needs no server.")
final class ExplainCommand implements Callable<Integer> {
    @Parameters(
            paramLabel = "QUERY",
            arity = "0..1",
            description = "One of the model's queries (default: all of them).")
    private @Nullable String name;

    @Option(
            names = "--sql",
            paramLabel = "SELECT",
            description = "Explain this statement. With --source, it needs no model.")
    private @Nullable String sql;

    @Mixin
    private ModelOptions model = new ModelOptions();

    @Mixin
    private Printer printer = new Printer();

    @Override
    public Integer call() {
        if (sql != null && name != null) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT,
                    "explain takes a name or --sql, not both",
                    "put the statement in quotes");
        }
        if (sql != null) {
            explainStatement(sql);
            return Main.DONE;
        }
        try (ModelOptions.Opened opened = model.open()) {
            if (name == null) {
                explainAll(opened);
            } else {
                print(Explanation.of(find(opened.spec(), name), opened.source()));
            }
        }
        return Main.DONE;
    }

    private void explainStatement(String statement) {
        Text text = new Text(statement, new Location("--sql", 1), true);
        try (Source source = model.connect()) {
            print(Explanation.of(
                    new QuerySpec(text.with("the statement"), text, false, List.of(), false, null, false), source));
        }
    }

    private void explainAll(ModelOptions.Opened opened) {
        Map<String, Explanation> all = new LinkedHashMap<>();
        Problems.mapAll(
                        queries(opened.spec()),
                        query -> Map.entry(query.name().value(), Explanation.of(query, opened.source())))
                .forEach(each -> all.put(each.getKey(), each.getValue()));
        printer.print(
                all,
                () -> all.entrySet().stream()
                        .map(each ->
                                each.getKey() + "\n" + describe(each.getValue()).indent(2))
                        .collect(joining("\n")));
    }

    private void print(Explanation explanation) {
        printer.print(explanation, () -> describe(explanation));
    }

    private static QuerySpec find(ModelSpec spec, String name) {
        List<QuerySpec> queries = queries(spec);
        List<String> names = queries.stream().map(query -> query.name().value()).toList();
        if (!names.contains(name)) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT, "the model has no query " + name, Suggestions.hint(name, names));
        }
        return queries.get(names.indexOf(name));
    }

    private static List<QuerySpec> queries(ModelSpec spec) {
        if (spec.queries().isEmpty()) {
            throw new ReadshapeException(
                    ErrorCode.INVALID_ARGUMENT,
                    "the model has no queries",
                    "add one under `queries`, or give a statement with --sql");
        }
        return spec.queries();
    }

    private static String describe(Explanation explanation) {
        return field("strategy", List.of(explanation.strategy()))
                + field(
                        "reason",
                        Stream.ofNullable(explanation.reason())
                                .map(reason -> "it uses " + reason)
                                .toList())
                + field("plan", explanation.plan())
                + field("views", explanation.views())
                + field("indexes", explanation.indexes());
    }

    /** The label stands beside the first line. With no lines, there is none. */
    private static String field(String label, List<String> lines) {
        return IntStream.range(0, lines.size())
                .mapToObj(i -> "%-10s%s\n".formatted(i == 0 ? label : "", lines.get(i)))
                .collect(joining());
    }
}
