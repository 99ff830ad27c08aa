package dev.readshape.engine.view;

import dev.readshape.plan.Expr;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.source.Watch;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Row;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An expression over the rows of a {@link Watch}.
 *
 * @param formula null where it cannot be worked out from them
 * @param cells the place in a row of each of the formula's inputs
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record RowFormula(@Nullable Expr formula, int[] cells) {
    /** Takes the expression with what {@link #of(Expr)} gives for it, or with null. */
    static RowFormula bind(Expr expression, @Nullable Expr formula, Watch watch) {
        // Two names for one column are two inputs.
        List<Column> inputs = formula == null || expression.children().isEmpty()
                ? expression.columns()
                : expression.children().stream()
                        .flatMap(input -> input.columns().stream())
                        .toList();
        return new RowFormula(formula, cells(inputs, watch));
    }

    /** A column as an input, or a fragment over its arguments. */
    static @Nullable Expr of(Expr expression) {
        return expression instanceof Expr.Fragment fragment
                ? fragment.equivalent()
                : new Expr.Input(0, expression.type());
    }

    static int[] cells(List<Column> columns, Watch watch) {
        return columns.stream().mapToInt(watch::indexOf).toArray();
    }

    /** Writes the formulas' values for a row, one after another. */
    static byte[] project(RowFormula[] formulas, Row row, Buffer scratch) {
        scratch.clear();
        for (RowFormula formula : formulas) {
            formula.evaluate(row).writeTo(scratch);
        }
        return scratch.toArray();
    }

    Value evaluate(Row row) {
        return formulaOrThrow().evaluate(input -> row.get(cells[input]));
    }

    boolean accepts(Row row) {
        return formulaOrThrow().accepts(input -> row.get(cells[input]));
    }

    private Expr formulaOrThrow() {
        if (formula == null) {
            throw new Undecided();
        }
        return formula;
    }
}
