package dev.readshape.engine;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.model.error.Suggestions;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * What serves each entry of one section of the model, and beside it what is staged for the next model. Any thread may look
 * up what is served. The rest is for the thread that changes the model.
 */
public final class NamedParts<T> {
    private final String kind;
    private final Set<T> open = new LinkedHashSet<>();
    private Map<String, T> staged = new LinkedHashMap<>();
    private volatile Map<String, T> byName = Map.of();
    private volatile List<T> served = List.of();

    /** The kind is for errors, as in "there is no list x". */
    public NamedParts(String kind) {
        this.kind = kind;
    }

    public T get(String name) {
        T found = byName.get(name);
        if (found == null) {
            throw new ReadshapeException(
                    ErrorCode.NOT_FOUND,
                    "there is no %s %s".formatted(kind, name),
                    Suggestions.hint(name, byName.keySet()));
        }
        return found;
    }

    public Optional<T> find(String name) {
        return Optional.ofNullable(byName.get(name));
    }

    /** In the model's order. It is the same list until the model changes. */
    public List<T> all() {
        return served;
    }

    /** Stages the part that is served under this name if that can stay, and otherwise a new one. */
    public T stage(String name, Predicate<T> canStay, Supplier<T> maker) {
        T part = staged.computeIfAbsent(
                name, absent -> find(name).filter(canStay).orElseGet(maker));
        open.add(part);
        return part;
    }

    public T stage(String name, Supplier<T> maker) {
        return stage(name, part -> true, maker);
    }

    /** Those that are served, and that a {@link #commit} would drop. */
    public List<T> leaving() {
        return served.stream().filter(part -> !staged.containsValue(part)).toList();
    }

    /** Those that are served, staged, or still to be {@linkplain #release released}. */
    public List<T> open() {
        return List.copyOf(open);
    }

    /** Serves exactly what is staged. */
    public void commit() {
        byName = staged;
        served = List.copyOf(staged.values());
        staged = new LinkedHashMap<>();
    }

    /** Forgets the parts that are not served, and returns them to be closed. */
    public List<T> release() {
        List<T> unused = open.stream().filter(part -> !served.contains(part)).toList();
        unused.forEach(open::remove);
        staged.clear();
        return unused;
    }
}
