package dev.readshape.engine.view;

import static java.util.Objects.requireNonNull;

import dev.readshape.plan.Plan;
import dev.readshape.plan.value.Aggregation;
import dev.readshape.plan.value.CellOrder;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;

/** One aggregate's running state: a few cells in a {@link TotalsView}'s row, all NULL or zero over no rows. */
enum AggregateState {
    /** The number of values that are not NULL. */
    COUNT(1),
    /** That count, their exact sum, and a lower bound on their scales. */
    SUM(3),
    MIN(1),
    MAX(1),
    /** The database's own result, which no delta can change. */
    OPAQUE(1);

    private static final Value ZERO = Value.of(0);

    final int width;

    AggregateState(int width) {
        this.width = width;
    }

    static AggregateState of(Plan.Call call) {
        return switch (call.function()) {
            case COUNT -> COUNT;
            case SUM, AVG -> requireNonNull(call.argument()).type().kind().isExactNumber() ? SUM : OPAQUE;
            case MIN -> MIN;
            case MAX -> MAX;
        };
    }

    /** The SQL for each cell. */
    List<String> sql(Aggregation function, String argument, ColumnType type) {
        if (this != SUM) {
            return List.of(function.sql(argument, type));
        }
        return List.of(
                "count(%s)".formatted(argument),
                "sum(%s)".formatted(argument),
                type.kind().isInteger() ? "0" : "min(scale(%s))".formatted(argument));
    }

    void start(Value[] cells, int at) {
        Arrays.fill(cells, at, at + width, Value.NULL);
        if (this == COUNT || this == SUM) {
            cells[at] = ZERO;
        }
    }

    /** Either value may be NULL, which no aggregate counts. Throws {@link Undecided} where the state is not enough. */
    void replace(Value[] cells, int at, Value removed, Value added, CellOrder order) {
        if (removed.equals(added)) {
            return;
        }
        if (this == MIN || this == MAX) {
            replaceExtreme(cells, at, removed, added, order);
            return;
        }
        if (this == SUM) {
            replaceSummand(cells, at, removed, added);
        }
        cells[at] = Value.of(cells[at].asLong() + (added.isNull() ? 0 : 1) - (removed.isNull() ? 0 : 1));
    }

    private void replaceExtreme(Value[] cells, int at, Value removed, Value added, CellOrder order) {
        Aggregation function = this == MIN ? Aggregation.MIN : Aggregation.MAX;
        if (!added.isNull() && (cells[at].isNull() || function.prefers(order.compare(added, cells[at])))) {
            cells[at] = added;
        } else if (!removed.isNull() && (cells[at].isNull() || order.equal(removed, cells[at]))) {
            throw new Undecided();
        }
    }

    private static void replaceSummand(Value[] cells, int at, Value removed, Value added) {
        if (removed.isNonFinite() || added.isNonFinite() || cells[at + 1].isNonFinite()) {
            throw new Undecided();
        }
        boolean noneLeft = cells[at].asLong() == (removed.isNull() ? 0 : 1);
        BigDecimal sum = noneLeft ? BigDecimal.ZERO : cells[at + 1].asDecimal();
        long leastScale = noneLeft ? Long.MAX_VALUE : cells[at + 2].asLong();
        if (!removed.isNull() && !noneLeft) {
            // A sum shows as many places as its longest term, which may be the one that is leaving.
            if (removed.asDecimal().scale() == sum.scale() && leastScale < sum.scale()) {
                throw new Undecided();
            }
            sum = sum.subtract(removed.asDecimal());
        }
        if (!added.isNull()) {
            sum = sum.add(added.asDecimal());
            leastScale = Math.min(leastScale, added.asDecimal().scale());
        }
        boolean empty = noneLeft && added.isNull();
        cells[at + 1] = empty ? Value.NULL : Value.of(sum);
        cells[at + 2] = empty ? Value.NULL : Value.of(leastScale);
    }
}
