package dev.readshape.engine.evaluate;

import dev.readshape.plan.value.Value;
import java.util.List;

/** A step that takes all of its input before it gives a row. Within a loop it is run again only when a variable that it reads has changed. */
abstract class BlockingOperator implements Operator {
    /** The variables that make up each of its rows. */
    final int[] variables;

    private final Memo<List<Value[]>> rows;

    BlockingOperator(int[] variables, Memo<List<Value[]>> rows) {
        this.variables = variables;
        this.rows = rows;
    }

    abstract List<Value[]> gather(Evaluation frame);

    @Override
    public final boolean run(Evaluation frame, Next next) {
        for (Value[] row : rows.get(frame, this::gather)) {
            frame.visit(1);
            frame.restore(variables, row);
            if (!next.take()) {
                return false;
            }
        }
        return true;
    }
}
