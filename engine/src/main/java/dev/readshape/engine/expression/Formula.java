package dev.readshape.engine.expression;

import dev.readshape.engine.value.Undecided;
import dev.readshape.engine.value.Value;
import dev.readshape.model.sql.Expression;
import java.util.Optional;

/**
 * An expression that can be worked out in memory. Even so, some inputs are left to the database, such as those that
 * overflow: evaluation then throws {@link Undecided}.
 */
@FunctionalInterface
public interface Formula {
    /** Gives the value of each of the expression's {@linkplain Expression#references references}, by index. */
    @FunctionalInterface
    interface Inputs {
        Value get(int reference);
    }

    Value evaluate(Inputs inputs);

    /** Whether a {@code WHERE} would let the row through. */
    default boolean accepts(Inputs inputs) {
        return Boolean.TRUE.equals(Logic.truth(evaluate(inputs)));
    }

    /** Empty where the expression goes beyond plain comparisons and exact arithmetic. */
    static Optional<Formula> compile(Expression expression) {
        try {
            return Optional.of(new FormulaParser(expression).parse());
        } catch (Undecided e) {
            return Optional.empty();
        }
    }
}
