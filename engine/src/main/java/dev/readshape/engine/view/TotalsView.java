package dev.readshape.engine.view;

import static java.util.stream.Collectors.joining;

import dev.readshape.engine.expression.Formula;
import dev.readshape.engine.source.Dialect;
import dev.readshape.engine.source.Sql;
import dev.readshape.engine.value.Buffer;
import dev.readshape.engine.value.CellOrder;
import dev.readshape.engine.value.Decimals;
import dev.readshape.engine.value.Key;
import dev.readshape.engine.value.Row;
import dev.readshape.engine.value.Undecided;
import dev.readshape.engine.value.Value;
import dev.readshape.model.Field;
import dev.readshape.model.catalog.ColumnType;
import dev.readshape.model.catalog.ValueKind;
import dev.readshape.model.spec.Aggregation;
import dev.readshape.model.sql.Expression;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Holds one row for each key: the number of its rows, then the state of each aggregate over them. */
public final class TotalsView extends TableView {
    /** Gives an aggregate's value from a group's row. */
    @FunctionalInterface
    public interface Result {
        Value of(Formula.Inputs cells);
    }

    /** Its state starts at cell {@code at}. */
    private record Measure(
            Total total, Aggregation function, Expression argument, ColumnType type, int at, CellOrder order) {}

    private static final ColumnType COUNT = ColumnType.of("bigint", ValueKind.BIGINT);
    private static final ColumnType EXACT = ColumnType.of("numeric", ValueKind.DECIMAL);

    private final List<Measure> measures = new ArrayList<>();
    private int width = 1;

    public TotalsView(int id, Selection selection, Dialect dialect) {
        super(id, selection, dialect);
    }

    public Result hold(Field.Aggregate field) {
        Expression argument = field.argument();
        if (argument == null) {
            return cells -> cells.get(0);
        }
        Total total = Total.of(field.function(), argument.type());
        int at = width;
        width += total.width;
        measures.add(new Measure(total, field.function(), argument, field.type(), at, new CellOrder(argument.type())));
        if (total != Total.SUM) {
            return cells -> cells.get(at);
        }
        if (field.function() == Aggregation.SUM) {
            return cells -> cells.get(at + 1);
        }
        return cells -> cells.get(at + 1).isExactNumber()
                ? Value.of(Decimals.divide(
                        cells.get(at + 1).asDecimal(), cells.get(at).asDecimal()))
                : cells.get(at + 1);
    }

    @Override
    public int width() {
        return width;
    }

    @Override
    public byte[] apply(byte[] group, List<Delta> deltas) {
        Value[] cells = new Value[width];
        long rows = 0;
        if (Group.isEmpty(group)) {
            start(cells);
        } else {
            Arrays.setAll(cells, new Row(group, Group.FIRST_ROW, width)::get);
            rows = cells[0].asLong();
        }
        try {
            for (Delta delta : deltas) {
                rows = apply(delta, cells, rows);
            }
        } catch (Undecided e) {
            return Group.of(Group.STALE);
        }
        Buffer out = new Buffer().put(Group.WHOLE);
        cells[0] = Value.of(rows);
        for (int i = 0; rows > 0 && i < width; i++) {
            cells[i].writeTo(out);
        }
        return out.toArray();
    }

    @Override
    List<ColumnType> cellTypes() {
        List<ColumnType> types = new ArrayList<>(List.of(COUNT));
        measures.forEach(measure ->
                types.addAll(measure.total() == Total.SUM ? List.of(COUNT, EXACT, COUNT) : List.of(measure.type())));
        return types;
    }

    @Override
    List<Expression> deltaCells() {
        return measures.stream().map(Measure::argument).toList();
    }

    @Override
    boolean isIncremental() {
        return dialect.streamsRows()
                && measures.stream()
                        .allMatch(measure -> measure.total() != Total.OPAQUE && isDerivable(measure.argument()));
    }

    @Override
    Sql keyedQuery(List<Key> keys) {
        return selection.fromKeys(keys).within("SELECT k.n, " + selectList(), " GROUP BY k.n");
    }

    @Override
    Sql rangeQuery(Sql range) {
        return selection
                .fromRange(range)
                .within(
                        "SELECT " + selectableRangeKey() + selectList(),
                        " GROUP BY " + String.join(", ", selection.rangeKey()));
    }

    /** Returns the new number of rows. */
    private long apply(Delta delta, Value[] cells, long rows) {
        long remaining = rows - (delta.removed() == null ? 0 : 1);
        if (delta.isUnknown() || remaining < 0) {
            throw new Undecided();
        }
        if (remaining == 0) {
            start(cells);
        }
        Row removed = delta.removed() == null || remaining == 0 ? null : new Row(delta.removed(), 0, measures.size());
        Row added = delta.added() == null ? null : new Row(delta.added(), 0, measures.size());
        for (int i = 0; i < measures.size(); i++) {
            Measure measure = measures.get(i);
            measure.total().replace(cells, measure.at(), cell(removed, i), cell(added, i), measure.order());
        }
        return remaining + (added == null ? 0 : 1);
    }

    private void start(Value[] cells) {
        measures.forEach(measure -> measure.total().start(cells, measure.at()));
    }

    private static Value cell(@Nullable Row row, int index) {
        return row == null ? Value.NULL : row.get(index);
    }

    private String selectList() {
        List<String> cells = new ArrayList<>(List.of("count(*)"));
        for (Measure measure : measures) {
            Expression argument = measure.argument();
            cells.addAll(measure.total().sql(measure.function(), selection.sql(argument), argument.type()));
        }
        List<ColumnType> types = cellTypes();
        return IntStream.range(0, width)
                .mapToObj(i -> dialect.selectable(cells.get(i), types.get(i)))
                .collect(joining(", "));
    }
}
