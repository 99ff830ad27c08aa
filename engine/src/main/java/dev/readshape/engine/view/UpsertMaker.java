package dev.readshape.engine.view;

import dev.readshape.plan.Expr;
import dev.readshape.plan.source.Watch;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Row;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import org.jspecify.annotations.Nullable;

/** Turns rows that the stream has read again into deltas that go by {@link IdentityCells}. One thread at a time. */
final class UpsertMaker {
    private final RowFormula[] cells;

    /** Enough for a removal, and never undecided. */
    private final RowFormula[] storedCells;

    private final @Nullable RowFormula where;
    private final Buffer scratch = new Buffer();

    UpsertMaker(RowsView view, Watch watch) {
        cells = view.deltaCells().stream().map(cell -> bind(cell, watch)).toArray(RowFormula[]::new);
        storedCells = view.deltaCells().stream()
                .map(cell -> cell instanceof Expr.ColumnRef
                        ? bind(cell, watch)
                        : new RowFormula(new Expr.Literal(Value.NULL, cell.type()), new int[0]))
                .toArray(RowFormula[]::new);
        Expr condition = view.selection.where;
        where = condition == null ? null : bind(condition, watch);
    }

    /** Whether memory can work an expression out from a row's columns. */
    static boolean canEvaluate(Expr expression) {
        return expression instanceof Expr.ColumnRef
                || (expression instanceof Expr.Fragment fragment
                        && fragment.equivalent() != null
                        && fragment.children().stream().allMatch(Expr.ColumnRef.class::isInstance));
    }

    Delta removal(Row row, long transactionId) {
        return new Delta(transactionId, RowFormula.project(storedCells, row, scratch), null, true);
    }

    Delta upsert(Row row, long transactionId) {
        try {
            return where == null || where.accepts(row)
                    ? new Delta(transactionId, null, RowFormula.project(cells, row, scratch), true)
                    : removal(row, transactionId);
        } catch (Undecided e) {
            return Delta.unknown(transactionId);
        }
    }

    private static RowFormula bind(Expr expression, Watch watch) {
        return RowFormula.bind(expression, RowFormula.of(expression), watch);
    }
}
