package dev.readshape.engine.view;

import static java.util.Objects.requireNonNull;

import dev.readshape.plan.Expr;
import dev.readshape.plan.source.Change;
import dev.readshape.plan.source.Watch;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Row;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * Turns rows that the stream has read again into deltas that go by {@link IdentityCells}. For a view that cannot take
 * those, it only marks the groups. One thread at a time.
 */
public final class UpsertMaker {
    private final DeltaMaker keys;
    private final boolean upserts;
    private final List<Function<Row, Value>> cells;
    /** Enough for a removal, and never undecided. */
    private final List<Function<Row, Value>> storedCells;

    private final Function<Row, Boolean> where;
    private final Buffer scratch = new Buffer();

    public UpsertMaker(View view, DeltaMaker keys, Watch watch) {
        this.keys = keys;
        RowsView rows = view instanceof RowsView some && some.takesUpserts() ? some : null;
        upserts = rows != null;
        List<Expr> held = rows == null ? List.of() : rows.deltaCells();
        cells = held.stream().map(cell -> bind(cell, watch)).toList();
        storedCells = held.stream()
                .<Function<Row, Value>>map(
                        cell -> cell instanceof Expr.ColumnRef ? bind(cell, watch) : row -> Value.NULL)
                .toList();
        Expr condition = rows == null ? null : rows.selection.where;
        if (condition == null) {
            where = row -> true;
        } else {
            Expr formula = formula(condition);
            Function<Row, Expr.Inputs> inputs = inputs(condition, watch);
            where = row -> formula.accepts(inputs.apply(row));
        }
    }

    /** Whether memory can work an expression out from a row's columns. */
    static boolean canEvaluate(Expr expression) {
        return expression instanceof Expr.ColumnRef
                || (expression instanceof Expr.Fragment fragment
                        && fragment.equivalent() != null
                        && fragment.children().stream().allMatch(Expr.ColumnRef.class::isInstance));
    }

    /** It throws {@link Undecided} as a {@link DeltaMaker} does. */
    public void make(Change.Reread change, long transactionId, BiConsumer<Key, Delta> deltas) {
        if (!upserts) {
            keys.touch(change.logged(), transactionId, deltas);
            return;
        }
        Delta removal = new Delta(transactionId, project(storedCells, change.logged()), null, true);
        keys.touch(change.logged(), transactionId, (key, unknown) -> deltas.accept(key, removal));
        Row row = change.current();
        if (row != null) {
            Delta upsert = upsert(row, transactionId);
            keys.touch(row, transactionId, (key, unknown) -> deltas.accept(key, upsert));
        }
    }

    private Delta upsert(Row row, long transactionId) {
        try {
            return where.apply(row)
                    ? new Delta(transactionId, null, project(cells, row), true)
                    : new Delta(transactionId, project(storedCells, row), null, true);
        } catch (Undecided e) {
            return Delta.unknown(transactionId);
        }
    }

    private byte[] project(List<Function<Row, Value>> values, Row row) {
        scratch.clear();
        values.forEach(value -> value.apply(row).writeTo(scratch));
        return scratch.toArray();
    }

    private static Function<Row, Value> bind(Expr expression, Watch watch) {
        Expr formula = formula(expression);
        Function<Row, Expr.Inputs> inputs = inputs(expression, watch);
        return row -> formula.evaluate(inputs.apply(row));
    }

    private static Expr formula(Expr expression) {
        return expression instanceof Expr.Fragment fragment
                ? requireNonNull(fragment.equivalent())
                : new Expr.Input(0, expression.type());
    }

    private static Function<Row, Expr.Inputs> inputs(Expr expression, Watch watch) {
        int[] places = (expression instanceof Expr.Fragment ? expression.children() : List.of(expression))
                .stream()
                        .mapToInt(input -> watch.indexOf(((Expr.ColumnRef) input).column()))
                        .toArray();
        return row -> input -> row.get(places[input]);
    }
}
