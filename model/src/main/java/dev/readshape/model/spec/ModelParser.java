package dev.readshape.model.spec;

import dev.readshape.model.error.ModelException;
import dev.readshape.model.error.Problems;
import dev.readshape.model.spec.ModelSpec.AppendSpec;
import dev.readshape.model.spec.ModelSpec.CounterSpec;
import dev.readshape.model.spec.ModelSpec.SinkSpec;
import dev.readshape.model.yaml.Mapping;
import dev.readshape.model.yaml.Text;
import dev.readshape.model.yaml.Variables;
import dev.readshape.model.yaml.Yaml;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the sections of a model. A wrong entry is noted and left out. */
final class ModelParser {
    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_][\\p{L}\\p{M}\\p{N}_-]{0,62}");
    private static final Pattern KEEP = Pattern.compile("(.*?\\S)\\s++after\\s++(.+)");
    private static final List<String> SINK_KINDS = List.of("redis", "mongodb", "kafka", "postgres");
    private static final String ACCESS = "access";
    private static final String ROW_SECURITY = "row_security";
    private static final Duration DEFAULT_FLUSH = Duration.ofSeconds(5);

    private final Variables variables;
    private final Problems problems;
    private final Set<String> shapeNames = new HashSet<>();

    ModelParser(Variables variables, Problems problems) {
        this.variables = variables;
        this.problems = problems;
    }

    ModelSpec model(Path file, Mapping root) {
        root.allowOnly(
                problems,
                "source",
                "documents",
                "lists",
                "queries",
                "counters",
                "appends",
                "sinks",
                "proxy",
                "workload");
        List<ShapeSpec> shapes = new ArrayList<>(section(root, "documents", this::document));
        shapes.addAll(section(root, "lists", this::list));
        return new ModelSpec(
                file,
                root.find("source")
                        .flatMap(url -> problems.attempt(() -> url.text("source")))
                        .orElse(null),
                variables,
                List.copyOf(shapes),
                entries(root, "queries", this::query),
                section(root, "counters", this::counter),
                section(root, "appends", this::append),
                section(root, "sinks", this::sink),
                expanded(root, "proxy")
                        .flatMap(options -> problems.attempt(() -> proxy(options)))
                        .orElse(null),
                expanded(root, "workload").orElse(null));
    }

    private ProxySpec proxy(Mapping options) {
        options.allowOnly(problems, "tables", "consistency");
        Yaml tables = options.require("tables", "write `tables: all`, or list the tables");
        boolean isAll = tables instanceof Text word && word.value().equals("all");
        if (tables.items().isEmpty()) {
            throw new ModelException(tables.at(), "the proxy has no tables", "write `tables: all`, or list some");
        }
        return new ProxySpec(
                isAll ? List.of() : tables.texts("tables"),
                option(options, "consistency", text -> text.oneOf("consistency", "stream", "fresh"))
                        .map("fresh"::equals)
                        .orElse(null));
    }

    private Optional<Mapping> expanded(Mapping root, String section) {
        return root.find(section)
                .flatMap(value -> problems.attempt(() -> variables.expand(value).mapping(section)));
    }

    private <T> List<T> section(Mapping root, String section, BiFunction<Text, Mapping, T> parser) {
        return entries(root, section, (name, value) -> parser.apply(name, value.mapping(name.value())));
    }

    private <T> List<T> entries(Mapping root, String section, BiFunction<Text, Yaml, T> parser) {
        return problems.attemptEach(
                expanded(root, section).map(Mapping::entries).orElse(List.of()), entry -> {
                    Text name = entry.name();
                    if (!NAME.matcher(name.value()).matches()) {
                        problems.add(name.at(), name + " cannot be a name", "use up to 63 letters, digits, _ and -");
                    }
                    return parser.apply(name, entry.value());
                });
    }

    private ShapeSpec document(Text name, Mapping options) {
        options.allowOnly(problems, "from", "key", "where", "keep", "load", "fields", "search", ACCESS, ROW_SECURITY);
        return shape(ShapeKind.DOCUMENT, name, options, "key");
    }

    private ShapeSpec list(Text name, Mapping options) {
        options.allowOnly(
                problems, "from", "partition", "key", "where", "order", "keep", "load", "fields", ACCESS, ROW_SECURITY);
        return shape(ShapeKind.LIST, name, options, "partition");
    }

    private ShapeSpec shape(ShapeKind kind, Text name, Mapping options, String keyOption) {
        claim(name);
        Problems own = new Problems();
        Optional<Text> table = own.attempt(() -> options.requireText("from", "name the table with `from: table`"));
        Optional<List<FieldSpec>> fields = own.attempt(() -> new FieldParser(problems)
                .fields(options.require("fields", "list the columns to serve under `fields`")));
        Optional<List<Text>> key = own.attempt(() -> options.findTexts(keyOption));
        Optional<List<Text>> rowKey = own.attempt(() -> kind == ShapeKind.LIST ? options.findTexts("key") : List.of());
        Optional<Text> where = option(options, "where", text -> text);
        Optional<List<SortSpec>> order = problems.attempt(() -> FieldParser.order(options));
        Optional<ShapeSpec.KeepSpec> keep = option(options, "keep", ModelParser::keep);
        boolean onDemand = loadsOnDemand(options);
        Optional<List<Text>> search = problems.attempt(() -> options.findTexts("search"));
        boolean bypass = bypassesRowSecurity(options);
        own.throwIfAny();
        return new ShapeSpec(
                kind,
                name,
                table.orElseThrow(),
                key.orElseThrow(),
                rowKey.orElseThrow(),
                where.orElse(null),
                order.orElse(List.of()),
                keep.orElse(null),
                onDemand,
                fields.orElseThrow(),
                search.orElse(List.of()),
                access(options),
                bypass);
    }

    private QuerySpec query(Text name, Yaml value) {
        claim(name);
        if (!(value instanceof Mapping options)) {
            return new QuerySpec(name, value.text(name.value()), false, List.of(), false, null, false);
        }
        options.allowOnly(problems, "sql", "one", "defaults", "load", ACCESS, ROW_SECURITY);
        List<Mapping.Entry> defaults = options.find("defaults")
                .map(found -> found.mapping("defaults").entries())
                .orElse(List.of());
        return new QuerySpec(
                name,
                options.requireText("sql", "give the SELECT under `sql`"),
                option(options, "one", text -> text.isTrue("one")).orElse(false),
                problems.attemptEach(
                        defaults,
                        entry -> new QuerySpec.Default(
                                entry.name(),
                                entry.value().items().stream()
                                        .map(item -> item.text(entry.name().value()))
                                        .toList(),
                                entry.value() instanceof Yaml.Sequence)),
                loadsOnDemand(options),
                access(options),
                bypassesRowSecurity(options));
    }

    private @Nullable AccessSpec access(Mapping options) {
        return options.find(ACCESS)
                .flatMap(value -> problems.attempt(() -> accessOf(value)))
                .orElse(null);
    }

    private static AccessSpec accessOf(Yaml value) {
        if (value instanceof Text word && word.value().equals("public")) {
            return new AccessSpec(List.of());
        }
        if (value instanceof Mapping matches && !matches.entries().isEmpty()) {
            return new AccessSpec(Problems.mapAll(
                    matches.entries(),
                    entry -> new AccessSpec.Match(
                            entry.name(), entry.value().text(entry.name().value()))));
        }
        throw new ModelException(
                value.at(),
                "cannot read `access`",
                "write `access: public`, or the claim for each name, as in `access: {user_id: sub}`");
    }

    private boolean loadsOnDemand(Mapping options) {
        return option(options, "load", text -> text.oneOf("load", "all", "on-demand"))
                .equals(Optional.of("on-demand"));
    }

    private static ShapeSpec.KeepSpec keep(Text text) {
        Matcher keep = KEEP.matcher(text.value().strip());
        if (!keep.matches()) {
            throw text.problem("cannot read `keep: %s`".formatted(text), "write it as `keep: 30d after created_at`");
        }
        return new ShapeSpec.KeepSpec(text.with(keep.group(1)).as("keep", Units::duration), text.with(keep.group(2)));
    }

    private CounterSpec counter(Text name, Mapping options) {
        claim(name);
        options.allowOnly(problems, "table", "key", "column", "flush", "batch", "durable", ROW_SECURITY);
        return new CounterSpec(
                name,
                options.requireText("table", "name the table that holds the count"),
                options.findTexts("key"),
                options.requireText("column", "name the column that holds the count"),
                option(options, "flush", text -> text.as("flush", Units::duration))
                        .orElse(DEFAULT_FLUSH),
                option(options, "batch", text -> text.as("batch", Units::count)).orElse(Integer.MAX_VALUE),
                option(options, "durable", text -> text.isTrue("durable")).orElse(true),
                bypassesRowSecurity(options));
    }

    private AppendSpec append(Text name, Mapping options) {
        options.allowOnly(problems, "table", "fields", ROW_SECURITY);
        return new AppendSpec(
                name,
                options.requireText("table", "name the table that clients may add rows to"),
                options.require("fields", "list the columns that clients may set")
                        .texts("fields"),
                bypassesRowSecurity(options));
    }

    private boolean bypassesRowSecurity(Mapping options) {
        return option(options, ROW_SECURITY, text -> text.oneOf(ROW_SECURITY, "bypass"))
                .isPresent();
    }

    private SinkSpec sink(Text name, Mapping options) {
        options.allowOnly(
                problems,
                Stream.concat(SINK_KINDS.stream(), Stream.of("documents")).toArray(String[]::new));
        List<String> kinds = SINK_KINDS.stream()
                .filter(kind -> options.find(kind).isPresent())
                .toList();
        if (kinds.size() != 1) {
            throw name.problem(
                    "the sink %s needs exactly one address".formatted(name),
                    "give one of: " + String.join(", ", SINK_KINDS));
        }
        return new SinkSpec(
                name,
                kinds.get(0),
                options.requireText(kinds.get(0), ""),
                options.require("documents", "list the documents to push").texts("documents"));
    }

    private <T> Optional<T> option(Mapping options, String name, Function<Text, T> parser) {
        return options.find(name).flatMap(value -> problems.attempt(() -> parser.apply(value.text(name))));
    }

    private void claim(Text name) {
        if (!shapeNames.add(name.value())) {
            problems.add(
                    name.at(),
                    "two shapes are called " + name,
                    "documents, lists, queries and counters share their names: rename one");
        }
    }
}
