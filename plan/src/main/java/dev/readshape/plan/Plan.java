package dev.readshape.plan;

import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.value.Aggregation;
import dev.readshape.plan.value.ColumnType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A query: rows, and how they come about. Every front end compiles to this tree, and the engine knows no other form of a
 * read. Up to the first {@link Project} or {@link Aggregate}, expressions name a table's columns; after it, {@linkplain
 * Expr.Input inputs}.
 */
public sealed interface Plan {
    /** For a limit. */
    int UNLIMITED = Integer.MAX_VALUE;

    /** A table's rows whose key columns equal the values, which are parameters or the enclosing row's columns. */
    record Lookup(Table table, List<Column> key, List<Expr> values) implements Plan {
        /** The rows whose key equals some columns of the enclosing row. */
        public static Lookup joining(Table table, List<Column> key, List<Column> outer) {
            return new Lookup(
                    table, key, outer.stream().<Expr>map(Expr.OuterRef::new).toList());
        }
    }

    /** Each of a table's rows whose key equals the {@code linked} columns of at least one of the links. */
    record SemiJoin(Table table, List<Column> key, Lookup links, List<Column> linked) implements Plan {}

    /** The rows for which the condition is true. */
    record Filter(Plan input, Expr condition) implements Plan {}

    /** Some values of each row. */
    record Project(Plan input, List<Output> outputs) implements Plan {
        public List<String> names() {
            return outputs.stream().map(Output::name).toList();
        }

        public List<ColumnType> types() {
            return outputs.stream().map(output -> output.value().type()).toList();
        }
    }

    /** A row for each group: what it is grouped by, then the calls. With nothing to group by, there is always one row. */
    record Aggregate(Plan input, List<Expr> groupBy, List<Call> calls) implements Plan {}

    /** The rows in order, from an offset and up to a limit. */
    record TopN(Plan input, List<Order> order, int offset, int limit) implements Plan {}

    /** A named value of a {@link Project}. */
    record Output(String name, Expr value) {}

    /** An aggregate function. A count of rows has no argument. */
    record Call(Aggregation function, @Nullable Expr argument, ColumnType type) {}

    /** One term of an order. */
    record Order(Expr value, boolean descending, boolean nullsFirst) {
        /** Compares two rows, of which at least one has NULL here. */
        public int compareNulls(boolean firstIsNull, boolean secondIsNull) {
            return firstIsNull == secondIsNull ? 0 : firstIsNull == nullsFirst ? -1 : 1;
        }

        /** Compares two rows, given how their values compare. */
        public int compareValues(int sign) {
            return descending ? -sign : sign;
        }
    }
}
