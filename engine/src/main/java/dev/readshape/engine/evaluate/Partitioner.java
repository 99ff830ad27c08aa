package dev.readshape.engine.evaluate;

import dev.readshape.plan.Expr;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.KeyForm;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Sorts rows by which of their values are equal, with NULL equal to NULL. */
final class Partitioner {
    /** What is kept for one list of values. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Part<T>(Value[] values, T content) {}

    private final Expr[] exprs;
    private final KeyForm[] forms;

    Partitioner(List<? extends Expr> exprs) {
        this.exprs = exprs.toArray(Expr[]::new);
        forms = exprs.stream().map(value -> KeyForm.of(value.type())).toArray(KeyForm[]::new);
    }

    /** The same for rows whose values are equal. */
    Key key(Evaluation frame) {
        return key(frame.evaluate(exprs), frame);
    }

    /**
     * Notes the frame's row, and returns what was kept for an earlier one with equal values; null for the first.
     * Values can be equal and look different, as 1.0 and 1.00 do. Only the database knows which of them it would show.
     */
    <T> @Nullable T putIfAbsent(Map<Key, Part<T>> parts, Evaluation frame, Supplier<T> content) {
        Value[] values = frame.evaluate(exprs);
        Key key = key(values, frame);
        Part<T> known = parts.get(key);
        if (known == null) {
            parts.put(key, new Part<>(values, content.get()));
            return null;
        }
        Undecided.unless(Arrays.equals(known.values(), values));
        return known.content();
    }

    /** Notes the frame's row, and returns whether it is the first with its values. */
    boolean isFirst(Map<Key, Part<Boolean>> seen, Evaluation frame) {
        return putIfAbsent(seen, frame, () -> true) == null;
    }

    private Key key(Value[] values, Evaluation frame) {
        Buffer key = frame.newKey();
        for (int i = 0; i < values.length; i++) {
            forms[i].write(values[i], key);
        }
        return new Key(key.toArray());
    }
}
