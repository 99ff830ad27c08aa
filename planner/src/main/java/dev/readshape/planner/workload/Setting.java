package dev.readshape.planner.workload;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.error.Suggestions;
import dev.readshape.model.yaml.Mapping;
import dev.readshape.model.yaml.Text;
import dev.readshape.model.yaml.Yaml;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A value to try in place of the one at a dotted path of a model. */
public record Setting(String path, String value) {
    private static final int MOST_COMBINATIONS = 64;
    private static final String KEEP_COLUMN = "\\s+after\\s";

    /** Every combination of values, for variations written as {@code path=a,b}. No variations give none. */
    public static List<List<Setting>> combinations(List<String> variations) {
        List<List<Setting>> combinations = List.of(List.of());
        for (String variation : variations) {
            if (!variation.matches("[^=]+=[^,]+(,[^,]++)*+")) {
                throw wrong("cannot read --vary " + variation, "write it as --vary documents.tracking.keep=30d,90d");
            }
            String[] sides = variation.split("=", 2);
            List<Setting> choices = Arrays.stream(sides[1].split(",", -1))
                    .map(value -> new Setting(sides[0], value.strip()))
                    .toList();
            if ((long) combinations.size() * choices.size() > MOST_COMBINATIONS) {
                throw wrong(
                        "--vary asks for more than %d combinations".formatted(MOST_COMBINATIONS),
                        "try fewer values at a time");
            }
            combinations = combinations.stream()
                    .flatMap(earlier -> choices.stream()
                            .map(choice -> Stream.concat(earlier.stream(), Stream.of(choice))
                                    .toList()))
                    .toList();
        }
        return variations.isEmpty() ? List.of() : combinations;
    }

    /** The model with this value in it. Only the path's last step, or {@code limits}, may be new. */
    public Mapping applyTo(Mapping model) {
        return replace(model, path).mapping(path);
    }

    private Yaml replace(Yaml node, String rest) {
        if (node instanceof Yaml.Sequence fields) {
            List<Yaml> items = new ArrayList<>(fields.values());
            int holder = IntStream.range(0, items.size())
                    .filter(i -> items.get(i) instanceof Mapping item
                            && step(item, rest).isPresent())
                    .findFirst()
                    .orElseThrow(() -> unknown(rest, "name a field that has options, as in fields.steps.limit"));
            items.set(holder, replace(items.get(holder), rest));
            return new Yaml.Sequence(items, node.at());
        }
        if (!(node instanceof Mapping mapping)) {
            throw unknown(rest, "end the path at a value");
        }
        Mapping.Entry old = step(mapping, rest).orElseGet(() -> added(mapping, rest));
        String name = old.name().value();
        Yaml replaced = name.equals(rest)
                ? valueFor(name, old.value())
                : replace(old.value(), rest.substring(name.length() + 1));
        List<Mapping.Entry> entries = new ArrayList<>(mapping.entries());
        int at = entries.indexOf(old);
        entries.remove(old);
        entries.add(at < 0 ? entries.size() : at, new Mapping.Entry(old.name(), replaced));
        return new Mapping(entries, mapping.at());
    }

    /** A name may itself hold dots, as that of a table in a schema does. */
    private static Optional<Mapping.Entry> step(Mapping mapping, String rest) {
        return mapping.entries().stream()
                .filter(entry -> (rest + ".").startsWith(entry.name() + "."))
                .max(Comparator.comparingInt(entry -> entry.name().value().length()));
    }

    private Mapping.Entry added(Mapping mapping, String rest) {
        String name = rest.split("\\.", -1)[0];
        if (!name.equals(rest) && !name.equals("limits")) {
            throw unknown(
                    rest,
                    Suggestions.hint(
                            name,
                            mapping.entries().stream()
                                    .map(entry -> entry.name().value())
                                    .toList()));
        }
        return new Mapping.Entry(new Text(name, mapping.at(), false), new Mapping(List.of(), mapping.at()));
    }

    /** A bare duration for {@code keep} goes by the column that the model names. */
    private Text valueFor(String name, Yaml old) {
        String[] kept =
                name.equals("keep") && old instanceof Text text ? text.value().split(KEEP_COLUMN, 2) : new String[0];
        return new Text(
                kept.length == 2 && value.split(KEEP_COLUMN, 2).length == 1 ? value + " after " + kept[1] : value,
                old.at(),
                false);
    }

    private ReadshapeException unknown(String rest, String hint) {
        return wrong("--vary %s: the model has no %s there".formatted(path, rest), hint);
    }

    private static ReadshapeException wrong(String message, String hint) {
        return new ReadshapeException(ErrorCode.INVALID_ARGUMENT, message, hint);
    }
}
