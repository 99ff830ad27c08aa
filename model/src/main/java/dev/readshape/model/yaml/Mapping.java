package dev.readshape.model.yaml;

import dev.readshape.model.error.Location;
import dev.readshape.model.error.ModelException;
import dev.readshape.model.error.Problems;
import dev.readshape.model.error.Suggestions;
import java.util.List;
import java.util.Optional;

/** Named values, in the order written. */
public record Mapping(List<Entry> entries, Location at) implements Yaml {
    /** One {@code name: value} pair. */
    public record Entry(Text name, Yaml value) {}

    public Optional<Yaml> find(String name) {
        return entries.stream()
                .filter(entry -> entry.name().value().equals(name))
                .map(Entry::value)
                .findFirst();
    }

    public Optional<Text> findText(String name) {
        return find(name).map(value -> value.text(name));
    }

    /** The values under a name, or none where it is absent. */
    public List<Text> findTexts(String name) {
        return find(name).map(value -> value.texts(name)).orElse(List.of());
    }

    public Yaml require(String name, String hint) {
        return find(name).orElseThrow(() -> new ModelException(at, "`" + name + "` is missing", hint));
    }

    public Text requireText(String name, String hint) {
        return require(name, hint).text(name);
    }

    /** Notes each name that is not among the known ones. */
    public void allowOnly(Problems problems, String... known) {
        for (Entry entry : entries) {
            String name = entry.name().value();
            if (!List.of(known).contains(name)) {
                boolean cutAtComma =
                        entry.value() instanceof Text text && text.value().isEmpty() && entries.size() > 1;
                problems.add(
                        entry.name().at(),
                        // A URL that has slipped out of its place brings its password along.
                        "unknown option " + name.replaceFirst("(?s).*@", "...@"),
                        Suggestions.hint(name, List.of(known))
                                + (cutAtComma ? " (inside { }, a value with a comma needs quotes)" : ""));
            }
        }
    }
}
