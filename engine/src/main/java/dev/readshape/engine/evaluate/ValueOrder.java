package dev.readshape.engine.evaluate;

import dev.readshape.plan.Expr;
import dev.readshape.plan.Plan;
import dev.readshape.plan.value.CellOrder;
import dev.readshape.plan.value.Value;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** An order over lists of values, one for each term. */
final class ValueOrder implements Comparator<Value[]> {
    private final Plan.Order[] terms;
    private final Expr[] exprs;
    private final CellOrder[] cells;

    ValueOrder(List<Plan.Order> terms) {
        this.terms = terms.toArray(Plan.Order[]::new);
        exprs = terms.stream().map(Plan.Order::value).toArray(Expr[]::new);
        cells = Stream.of(exprs).map(value -> CellOrder.ofBuilt(value.type())).toArray(CellOrder[]::new);
    }

    int length() {
        return terms.length;
    }

    /** The place of the frame's row. */
    Value[] place(Evaluation frame) {
        return frame.evaluate(exprs);
    }

    /** It goes by as many terms as the first has. */
    @Override
    public int compare(Value[] a, Value[] b) {
        int sign = 0;
        for (int i = 0; sign == 0 && i < a.length; i++) {
            sign = a[i].isNull() || b[i].isNull()
                    ? terms[i].compareNulls(a[i].isNull(), b[i].isNull())
                    : terms[i].compareValues(cells[i].compare(a[i], b[i]));
        }
        return sign;
    }
}
