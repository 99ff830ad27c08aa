package dev.readshape.plan;

import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.value.Value;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The plan of a query in SQL, as nested loops. Each step gives some <em>variables</em> their values, once for each of its
 * rows. An {@link Expr.Input} names a variable, and may name any that an earlier or an enclosing step has set. The first
 * variables are the query's parameters.
 */
public sealed interface QueryPlan {
    /** The steps that it is made of, in the order in which they start. */
    default List<QueryPlan> inputs() {
        return List.of();
    }

    /** The variables that this step itself sets. */
    default List<Integer> sets() {
        return List.of();
    }

    /** What this step itself works out. */
    default List<Expr> expressions() {
        return List.of();
    }

    /** A step with one input. */
    sealed interface Stage extends QueryPlan {
        QueryPlan input();

        @Override
        default List<QueryPlan> inputs() {
            return List.of(input());
        }
    }

    /** One row, with no variables. */
    record OneRow() implements QueryPlan {}

    /**
     * A table's rows whose key equals some values.
     *
     * @param cells each variable's column, or its fragment over the columns
     * @param key columns, or fragments over them
     * @param where a condition on the row alone, which a view can test as rows change
     * @param head null where the rows may come in any order
     */
    record Scan(
            Table table,
            Map<Integer, Expr> cells,
            List<Expr> key,
            List<Expr> values,
            Expr.@Nullable Fragment where,
            @Nullable Head head)
            implements QueryPlan {
        @Override
        public List<Integer> sets() {
            return List.copyOf(cells.keySet());
        }

        @Override
        public List<Expr> expressions() {
            return values;
        }
    }

    /**
     * Has a scan give its rows in order, so that only the first need be held.
     *
     * @param order over the scan's variables; the leading terms of a {@link Sort}
     * @param mayFallShort whether a read could need more than so many rows
     * @param sort the id of that sort, which stops the scan at the first row that is past its limit
     */
    record Head(List<Plan.Order> order, int rows, boolean mayFallShort, int sort) {}

    /** A row for each element of an array, with its place from 1. */
    record Unnest(Expr source, Function<Value, List<Value>> split, int element, int place) implements QueryPlan {
        @Override
        public List<Integer> sets() {
            return List.of(element, place);
        }

        @Override
        public List<Expr> expressions() {
            return List.of(source);
        }
    }

    record Filter(QueryPlan input, Expr condition) implements Stage {
        @Override
        public List<Expr> expressions() {
            return List.of(condition);
        }
    }

    /** None of the values reads another of these variables. */
    record Assign(QueryPlan input, Map<Integer, Expr> values) implements Stage {
        @Override
        public List<Integer> sets() {
            return List.copyOf(values.keySet());
        }

        @Override
        public List<Expr> expressions() {
            return List.copyOf(values.values());
        }
    }

    /** The right side is run for each row of the left. An outer join keeps, with NULLs, a row that finds none. */
    record Join(QueryPlan left, QueryPlan right, boolean outer) implements QueryPlan {
        @Override
        public List<QueryPlan> inputs() {
            return List.of(left, right);
        }
    }

    /** The rows of each input in turn. */
    record Union(List<QueryPlan> inputs) implements QueryPlan {}

    /** The first row for each list of values. */
    record Distinct(QueryPlan input, List<Expr> values) implements Stage {
        @Override
        public List<Expr> expressions() {
            return values;
        }
    }

    /**
     * The rows in order, from an offset and up to a limit. Either is NULL where there is none.
     *
     * @param id a variable of its own
     */
    record Sort(QueryPlan input, int id, List<Plan.Order> order, Expr offset, Expr limit) implements Stage {
        @Override
        public List<Expr> expressions() {
            return withOrder(List.of(offset, limit), order);
        }
    }

    /** Its input's only row. Only the source can say what a second one leads to. */
    record AtMostOne(QueryPlan input) implements Stage {}

    /** The first row of each group, with the calls' results. With nothing to group by, there is always one row. */
    record Group(QueryPlan input, List<Expr> by, List<Call> calls) implements Stage {
        @Override
        public List<Integer> sets() {
            return calls.stream().map(Call::variable).toList();
        }

        @Override
        public List<Expr> expressions() {
            return Stream.concat(by.stream(), calls.stream().flatMap(call -> call.expressions().stream()))
                    .toList();
        }
    }

    /** Each row, with a function of its partition. Given an order, an aggregate covers the rows up to the row's last peer. */
    record Window(QueryPlan input, List<Expr> partition, List<Plan.Order> order, WindowFunction function)
            implements Stage {
        @Override
        public List<Integer> sets() {
            return List.of(function.variable());
        }

        @Override
        public List<Expr> expressions() {
            return withOrder(
                    Stream.concat(partition.stream(), function.expressions().stream())
                            .toList(),
                    order);
        }
    }

    /**
     * The start's rows, then the step's for each row so far. Both set the columns.
     *
     * @param previous the variables in which the step finds the row that it is run for
     */
    record Recurse(QueryPlan start, QueryPlan step, List<Expr.Input> columns, List<Integer> previous, boolean distinct)
            implements QueryPlan {
        @Override
        public List<QueryPlan> inputs() {
            return List.of(start, step);
        }

        @Override
        public List<Integer> sets() {
            return previous;
        }

        @Override
        public List<Expr> expressions() {
            return List.copyOf(columns);
        }
    }

    /** What a {@link Window} sets its variable to. */
    sealed interface WindowFunction {
        int variable();

        default List<Expr> expressions() {
            return List.of();
        }
    }

    /** The functions that number rows, by their names in SQL. */
    enum Ranking {
        ROW_NUMBER,
        RANK,
        DENSE_RANK
    }

    record Rank(int variable, Ranking kind) implements WindowFunction {}

    /** A value of the row that stands so many places later, as {@code lead} and {@code lag} give it. */
    record Neighbour(int variable, Expr value, int distance, Expr otherwise) implements WindowFunction {
        @Override
        public List<Expr> expressions() {
            return List.of(value, otherwise);
        }
    }

    /** A call of an aggregate function. */
    record Call(
            int variable,
            Aggregator function,
            boolean distinct,
            @Nullable Expr filter,
            List<Plan.Order> order) implements WindowFunction {
        @Override
        public List<Expr> expressions() {
            return withOrder(
                    Stream.concat(function.arguments().stream(), Stream.ofNullable(filter))
                            .toList(),
                    order);
        }
    }

    private static List<Expr> withOrder(List<Expr> values, List<Plan.Order> order) {
        return Stream.concat(values.stream(), order.stream().map(Plan.Order::value))
                .toList();
    }
}
