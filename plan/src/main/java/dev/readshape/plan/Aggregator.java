package dev.readshape.plan;

import dev.readshape.plan.value.Aggregation;
import dev.readshape.plan.value.CellOrder;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate function with its arguments.
 *
 * @param total what a view of totals knows it as; null where none can keep it
 * @param fold gives the result from the arguments of each row, NULLs included
 */
public record Aggregator(
        String name,
        List<Expr> arguments,
        ColumnType type,
        @Nullable Aggregation total,
        Function<List<Value[]>, Value> fold) {
    /** One of a single argument, which passes over NULLs and gives NULL for no value at all. */
    public static Aggregator ofValues(
            String name,
            Expr argument,
            ColumnType type,
            @Nullable Aggregation total,
            Function<List<Value>, Value> fold) {
        return new Aggregator(name, List.of(argument), type, total, rows -> {
            List<Value> values = present(rows);
            return values.isEmpty() ? Value.NULL : fold.apply(values);
        });
    }

    /** With no argument, it counts rows. */
    public static Aggregator count(List<Expr> arguments, ColumnType type) {
        return new Aggregator(
                "count",
                arguments,
                type,
                Aggregation.COUNT,
                rows -> Value.of(
                        arguments.isEmpty() ? rows.size() : present(rows).size()));
    }

    /** A minimum or a maximum. Of two equal values that are spelled differently, the database may give either. */
    public static Aggregator extreme(Aggregation function, Expr argument, ColumnType type) {
        Unsupported.unless(
                argument.type().hasPlainOrder(), function.id() + "() of " + Unsupported.unordered(argument.type()));
        CellOrder order = new CellOrder(argument.type());
        return ofValues(function.id(), argument, type, function, values -> {
            Value best = values.stream()
                    .reduce((kept, next) -> function.prefers(order.compare(next, kept)) ? next : kept)
                    .orElseThrow();
            Undecided.unless(values.stream().allMatch(value -> value.equals(best) || order.compare(value, best) != 0));
            return best;
        });
    }

    /** The first argument of each row. */
    public static List<Value> first(List<Value[]> rows) {
        return rows.stream().map(row -> row[0]).toList();
    }

    private static List<Value> present(List<Value[]> rows) {
        return rows.stream().map(row -> row[0]).filter(value -> !value.isNull()).toList();
    }
}
