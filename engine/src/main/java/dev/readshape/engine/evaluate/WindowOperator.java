package dev.readshape.engine.evaluate;

import dev.readshape.plan.QueryPlan;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Runs a {@link QueryPlan.Window}. */
final class WindowOperator extends BlockingOperator {
    private final Operator input;
    private final Partitioner partition;
    private final ValueOrder order;
    private final QueryPlan.WindowFunction function;
    private final @Nullable Accumulator aggregate;

    /** Where the function's value stands in a row. */
    private final int result;

    /** The variables, in ascending order, cover the function's own and those that it reads. */
    WindowOperator(QueryPlan.Window window, Operator input, int[] variables, Memo<List<Value[]>> rows) {
        super(variables, rows);
        this.input = input;
        partition = new Partitioner(window.partition());
        order = new ValueOrder(window.order());
        function = window.function();
        aggregate = function instanceof QueryPlan.Call call ? new Accumulator(call) : null;
        result = Arrays.binarySearch(variables, function.variable());
    }

    @Override
    List<Value[]> gather(Evaluation frame) {
        Map<Key, List<FirstRows.Entry>> partitions = new LinkedHashMap<>();
        input.run(
                frame,
                () -> partitions
                        .computeIfAbsent(partition.key(frame), absent -> new ArrayList<>())
                        .add(new FirstRows.Entry(order.place(frame), frame.save(variables))));
        List<Value[]> rows = new ArrayList<>();
        for (List<FirstRows.Entry> entries : partitions.values()) {
            entries.sort(Comparator.comparing(FirstRows.Entry::place, order));
            fill(entries, frame);
            entries.forEach(entry -> rows.add(entry.row()));
        }
        return rows;
    }

    /** Goes through a partition by its runs of rows that tie. */
    private void fill(List<FirstRows.Entry> entries, Evaluation frame) {
        Accumulator.State soFar = aggregate == null ? null : aggregate.start();
        for (int from = 0, to = 0, run = 1; from < entries.size(); from = to, run++) {
            for (;
                    to < entries.size()
                            && order.compare(
                                            entries.get(from).place(),
                                            entries.get(to).place())
                                    == 0;
                    to++) {
                if (soFar != null) {
                    frame.restore(variables, entries.get(to).row());
                    soFar.add(frame);
                }
            }
            frame.visit(soFar == null ? 0 : to);
            Value total = soFar == null ? null : soFar.result();
            for (int i = from; i < to; i++) {
                entries.get(i).row()[result] = total != null
                        ? total
                        : function instanceof QueryPlan.Rank rank
                                ? Value.of(
                                        switch (rank.kind()) {
                                            case ROW_NUMBER -> i + 1;
                                            case RANK -> from + 1;
                                            case DENSE_RANK -> run;
                                        })
                                : neighbour((QueryPlan.Neighbour) function, entries, i, frame);
            }
        }
    }

    private Value neighbour(QueryPlan.Neighbour neighbour, List<FirstRows.Entry> entries, int index, Evaluation frame) {
        int other = index + neighbour.distance();
        boolean exists = other >= 0 && other < entries.size();
        frame.restore(variables, entries.get(exists ? other : index).row());
        return (exists ? neighbour.value() : neighbour.otherwise()).evaluate(frame);
    }
}
