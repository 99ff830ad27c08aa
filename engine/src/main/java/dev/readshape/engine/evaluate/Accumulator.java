package dev.readshape.engine.evaluate;

import dev.readshape.plan.Expr;
import dev.readshape.plan.QueryPlan;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Value;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Works out one call of an aggregate function. */
final class Accumulator {
    private final QueryPlan.Call call;
    private final Expr[] arguments;
    private final ValueOrder order;
    private final Partitioner distinct;

    /** What it has taken of one group's rows. */
    final class State {
        private final List<Value[]> rows = new ArrayList<>();
        private final List<Value[]> places = new ArrayList<>();
        private final Map<Key, Partitioner.Part<Boolean>> seen = new HashMap<>();

        void add(Evaluation frame) {
            if ((call.filter() == null || call.filter().accepts(frame))
                    && (!call.distinct() || distinct.isFirst(seen, frame))) {
                rows.add(frame.evaluate(arguments));
                if (order.length() > 0) {
                    places.add(order.place(frame));
                }
            }
        }

        Value result() {
            return call.function()
                    .fold()
                    .apply(
                            places.size() < 2
                                    ? rows
                                    : IntStream.range(0, rows.size())
                                            .boxed()
                                            .sorted(Comparator.comparing(places::get, order))
                                            .map(rows::get)
                                            .toList());
        }
    }

    Accumulator(QueryPlan.Call call) {
        this.call = call;
        arguments = call.function().arguments().toArray(Expr[]::new);
        order = new ValueOrder(call.order());
        distinct = new Partitioner(call.function().arguments());
    }

    int variable() {
        return call.variable();
    }

    State start() {
        return new State();
    }
}
