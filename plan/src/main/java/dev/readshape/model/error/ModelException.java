package dev.readshape.model.error;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** Everything that is wrong with a model, in the order of its lines. */
public final class ModelException extends ReadshapeException {
    private final List<Problem> problems;

    public ModelException(Location at, String message, String hint) {
        this(List.of(new Problem(at, message, hint)));
    }

    ModelException(List<Problem> problems) {
        super(
                ErrorCode.INVALID_MODEL,
                problems.stream().map(Problem::toString).collect(joining("\n")),
                "correct the model and try again");
        this.problems = problems;
    }

    public List<Problem> problems() {
        return problems;
    }
}
