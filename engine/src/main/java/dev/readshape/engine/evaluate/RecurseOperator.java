package dev.readshape.engine.evaluate;

import dev.readshape.plan.Expr;
import dev.readshape.plan.QueryPlan;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Runs a {@link QueryPlan.Recurse}, level by level. */
final class RecurseOperator extends BlockingOperator {
    static final int MOST_LEVELS = 1000;

    private final Operator start;
    private final Operator step;
    private final int[] previous;
    private final @Nullable Partitioner distinct;

    RecurseOperator(QueryPlan.Recurse recurse, Operator start, Operator step, Memo<List<Value[]>> rows) {
        super(recurse.columns().stream().mapToInt(Expr.Input::index).toArray(), rows);
        this.start = start;
        this.step = step;
        previous = recurse.previous().stream().mapToInt(Integer::intValue).toArray();
        distinct = recurse.distinct() ? new Partitioner(recurse.columns()) : null;
    }

    @Override
    List<Value[]> gather(Evaluation frame) {
        List<Value[]> rows = new ArrayList<>();
        Map<Key, Partitioner.Part<Boolean>> seen = new HashMap<>();
        Next add = () -> {
            frame.visit(1);
            if (distinct == null || distinct.isFirst(seen, frame)) {
                rows.add(frame.save(variables));
            }
            return true;
        };
        start.run(frame, add);
        for (int level = 0, done = 0; done < rows.size(); level++) {
            Undecided.unless(level < MOST_LEVELS);
            for (int end = rows.size(); done < end; done++) {
                frame.restore(previous, rows.get(done));
                step.run(frame, add);
            }
        }
        return rows;
    }
}
