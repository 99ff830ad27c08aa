package dev.readshape.engine.evaluate;

import dev.readshape.engine.view.Selection;
import dev.readshape.engine.view.View;
import dev.readshape.plan.Expr;
import dev.readshape.plan.Plan;
import dev.readshape.plan.QueryPlan;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.source.Dialect;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.KeyForm;
import dev.readshape.plan.value.Value;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** The way from a frame's variables to the group that a scan reads. */
final class Lookup {
    private final Expr[] values;
    private final ColumnType[] types;
    private final KeyForm[] forms;

    Lookup(QueryPlan.Scan scan, Selection selection) {
        List<Integer> order = keyOrder(scan.key());
        values = order.stream().map(scan.values()::get).toArray(Expr[]::new);
        types = order.stream().map(part -> scan.key().get(part).type()).toArray(ColumnType[]::new);
        forms = selection.forms().toArray(KeyForm[]::new);
    }

    /** The rows of a scan, by some of its key's parts. */
    static Selection selection(QueryPlan.Scan scan, Dialect dialect) {
        List<Column> columns = scan.key().stream()
                .filter(Expr.ColumnRef.class::isInstance)
                .map(part -> part.columns().get(0))
                .toList();
        Plan rows = Plan.Lookup.joining(scan.table(), columns, columns);
        return new Selection(
                scan.where() == null ? rows : new Plan.Filter(rows, scan.where()),
                scan.key().stream()
                        .filter(Expr.Fragment.class::isInstance)
                        .map(Expr.Fragment.class::cast)
                        .toList(),
                dialect);
    }

    /** The values that make up a key, in its order. */
    List<Expr> values() {
        return List.of(values);
    }

    byte[] open(Evaluation frame, View view) {
        // A value may be a subquery, which needs the frame's buffer too.
        Value[] parts = frame.evaluate(values);
        return write(parts, frame.newKey()) ? frame.open(view) : Evaluation.NO_ROWS;
    }

    /** Returns false where no row can have the key. */
    boolean write(Value[] parts, Buffer key) {
        for (int i = 0; i < parts.length; i++) {
            int at = key.length();
            forms[i].write(parts[i], key);
            if (parts[i].isNull() || !types[i].canHold(new Value(key.array(), at))) {
                return false;
            }
        }
        return true;
    }

    /** A view's key has its columns first. */
    private static List<Integer> keyOrder(List<Expr> key) {
        return IntStream.range(0, key.size())
                .boxed()
                .sorted(Comparator.comparing(part -> key.get(part) instanceof Expr.Fragment))
                .toList();
    }
}
