package dev.readshape.model.error;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/** Gathers a model's problems, so that the user hears of all of them at once. */
public final class Problems {
    private final Set<Problem> found = new LinkedHashSet<>();

    public void add(Location at, String message, String hint) {
        found.add(new Problem(at, message, hint));
    }

    public void addAll(ModelException failure) {
        found.addAll(failure.problems());
    }

    /** Runs a step that may throw a {@link ModelException}, which is noted and gives no result. */
    public <T> Optional<T> attempt(Supplier<T> step) {
        try {
            return Optional.of(step.get());
        } catch (ModelException e) {
            addAll(e);
            return Optional.empty();
        }
    }

    /** The results of the steps that succeed. */
    public <A, B> List<B> attemptEach(Collection<A> inputs, Function<A, B> step) {
        List<B> results = new ArrayList<>();
        for (A input : inputs) {
            attempt(() -> step.apply(input)).ifPresent(results::add);
        }
        return List.copyOf(results);
    }

    /** Maps every input, or throws the problems of all that fail. */
    public static <A, B> List<B> mapAll(Collection<A> inputs, Function<A, B> step) {
        Problems problems = new Problems();
        List<B> results = problems.attemptEach(inputs, step);
        problems.throwIfAny();
        return results;
    }

    public boolean isEmpty() {
        return found.isEmpty();
    }

    public ModelException toException() {
        return new ModelException(found.stream()
                .sorted(Comparator.comparingInt(problem -> problem.at().line()))
                .toList());
    }

    public void throwIfAny() {
        if (!isEmpty()) {
            throw toException();
        }
    }
}
