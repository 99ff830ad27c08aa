package dev.readshape.engine.evaluate;

import dev.readshape.plan.QueryPlan;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Value;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Runs a {@link QueryPlan.Group} over its input's rows. */
final class GroupOperator extends BlockingOperator {
    /** One group's first row, and what its calls have taken. */
    private final class Totals {
        final Value[] row;
        final Accumulator.State[] states = new Accumulator.State[calls.length];

        Totals(Value[] row) {
            this.row = row;
            Arrays.setAll(states, i -> calls[i].start());
        }

        Totals add(Evaluation frame) {
            for (Accumulator.State state : states) {
                state.add(frame);
            }
            return this;
        }

        Value[] finish(Evaluation frame) {
            frame.restore(variables, row);
            for (int i = 0; i < calls.length; i++) {
                frame.values[calls[i].variable()] = states[i].result();
            }
            return frame.save(variables);
        }
    }

    private final Operator input;
    private final @Nullable Partitioner by;
    private final Accumulator[] calls;

    GroupOperator(QueryPlan.Group group, Operator input, int[] variables, Memo<List<Value[]>> rows) {
        super(variables, rows);
        this.input = input;
        by = group.by().isEmpty() ? null : new Partitioner(group.by());
        calls = group.calls().stream().map(Accumulator::new).toArray(Accumulator[]::new);
    }

    @Override
    List<Value[]> gather(Evaluation frame) {
        Partitioner partitioner = by;
        if (partitioner == null) {
            Totals all = new Totals(frame.save(variables));
            input.run(frame, () -> {
                all.add(frame);
                return true;
            });
            return Collections.singletonList(all.finish(frame));
        }
        Map<Key, Partitioner.Part<Totals>> groups = new LinkedHashMap<>();
        input.run(frame, () -> {
            Totals known = partitioner.putIfAbsent(groups, frame, () -> new Totals(frame.save(variables)).add(frame));
            if (known != null) {
                known.add(frame);
            }
            return true;
        });
        return groups.values().stream()
                .map(group -> group.content().finish(frame))
                .toList();
    }
}
