package dev.readshape.model.spec;

import dev.readshape.model.error.Problems;
import dev.readshape.model.error.Suggestions;
import dev.readshape.model.yaml.Mapping;
import dev.readshape.model.yaml.Text;
import dev.readshape.model.yaml.Yaml;
import dev.readshape.plan.value.Aggregation;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads {@code fields:} lists. A wrong field is noted and left out. */
final class FieldParser {
    private static final List<String> KINDS = List.of("one", "many", "count", "sum", "min", "max", "avg", "sql");

    private final Problems problems;

    FieldParser(Problems problems) {
        this.problems = problems;
    }

    List<FieldSpec> fields(Yaml list) {
        List<Mapping.Entry> entries = new ArrayList<>();
        for (Yaml item : list.items()) {
            if (item instanceof Mapping mapping) {
                entries.addAll(mapping.entries());
            } else {
                problems.attempt(() -> item.text("fields"))
                        .ifPresent(name -> entries.add(new Mapping.Entry(name, name)));
            }
        }
        if (list.items().isEmpty()) {
            problems.add(list.at(), "`fields` is empty", "name at least one column");
        }
        Set<String> names = new HashSet<>();
        return problems.attemptEach(entries, entry -> {
            if (!names.add(entry.name().value())) {
                throw entry.name()
                        .problem("the field %s is given twice".formatted(entry.name()), "rename one: `other: column`");
            }
            return field(entry.name(), entry.value());
        });
    }

    static List<SortSpec> order(Mapping options) {
        return options.findTexts("order").stream()
                .flatMap(terms -> SortSpec.parse(terms).stream())
                .toList();
    }

    private FieldSpec field(Text name, Yaml definition) {
        if (!(definition instanceof Mapping options)) {
            return new FieldSpec.Stored(name, definition.text(name.value()));
        }
        String kind = kind(name, options);
        Text subject = options.requireText(kind, "");
        Text fallback = options.findText("default")
                .filter(text -> !text.isBare("null", "~"))
                .map(text ->
                        text.isBare("true", "false") ? text.with(text.value().toLowerCase(Locale.ROOT)) : text)
                .orElse(null);
        return switch (kind) {
            case "sql" -> {
                options.allowOnly(problems, "sql", "default");
                yield new FieldSpec.Computed(name, subject, fallback);
            }
            case "one", "many" -> nested(name, kind, subject, options, fallback);
            default -> aggregate(name, Aggregation.valueOf(kind.toUpperCase(Locale.ROOT)), subject, options, fallback);
        };
    }

    private static String kind(Text name, Mapping options) {
        List<String> kinds =
                KINDS.stream().filter(kind -> options.find(kind).isPresent()).toList();
        if (kinds.size() > 1) {
            throw name.problem(
                    "the field %s is both %s and %s".formatted(name, kinds.get(0), kinds.get(1)),
                    "give each a field of its own");
        }
        if (kinds.isEmpty()) {
            String first = options.entries().isEmpty()
                    ? ""
                    : options.entries().get(0).name().value();
            throw name.problem(
                    "the field %s starts with `%s`, which is no kind of field".formatted(name, first),
                    Suggestions.hint(first, KINDS));
        }
        return kinds.get(0);
    }

    private FieldSpec nested(Text name, String kind, Text table, Mapping options, @Nullable Text fallback) {
        boolean many = kind.equals("many");
        options.allowOnly(
                problems, kind, "join", "through", "where", "order", "fields", "value", many ? "limit" : "default");
        Optional<Yaml> value = options.find("value");
        Optional<Yaml> fields = options.find("fields");
        if (value.isPresent() == fields.isPresent()) {
            throw name.problem(
                    "the field %s needs either `fields` or `value`".formatted(name),
                    "write `fields: [a, b]` for objects, or `value: a` for plain values");
        }
        int limit = options.findText("limit")
                .flatMap(text -> problems.attempt(() -> text.as("limit", Units::count)))
                .orElse(Integer.MAX_VALUE);
        return new FieldSpec.Nested(
                name,
                many,
                relation(table, options),
                order(options),
                many ? limit : 1,
                value.map(only -> List.of(field(name, only))).orElseGet(() -> fields(fields.orElseThrow())),
                value.isPresent(),
                many ? null : fallback);
    }

    private FieldSpec aggregate(
            Text name, Aggregation function, Text subject, Mapping options, @Nullable Text fallback) {
        options.allowOnly(problems, function.id(), "join", "through", "where", "of", "default");
        Text of = options.findText("of").orElse(null);
        if (of != null || function == Aggregation.COUNT) {
            return new FieldSpec.Aggregate(name, function, relation(subject, options), null, of, fallback);
        }
        int dot = subject.value().lastIndexOf('.');
        if (dot < 0) {
            throw subject.problem(
                    "%s needs a column of %s".formatted(function.id(), subject),
                    "write `%s: %s.column`, or add `of: expression`".formatted(function.id(), subject));
        }
        Text table = subject.with(subject.value().substring(0, dot));
        Text column = subject.with(subject.value().substring(dot + 1));
        return new FieldSpec.Aggregate(name, function, relation(table, options), column, null, fallback);
    }

    private static FieldSpec.RelationSpec relation(Text table, Mapping options) {
        List<FieldSpec.JoinSpec> join = options.find("join").stream()
                .flatMap(pairs -> pairs.mapping("join").entries().stream())
                .map(pair -> new FieldSpec.JoinSpec(
                        pair.name(), pair.value().text(pair.name().value())))
                .toList();
        return new FieldSpec.RelationSpec(
                table,
                join,
                options.findText("through").orElse(null),
                options.findText("where").orElse(null));
    }
}
