package dev.readshape.engine.view;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.readshape.plan.Expr;
import dev.readshape.plan.Plan;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.value.Aggregation;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.CellOrder;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Row;
import dev.readshape.plan.value.TypeRules;
import dev.readshape.plan.value.Undecided;
import dev.readshape.plan.value.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Holds one row for each key: the number of its rows, then the state of each aggregate over them. */
public final class TotalsView extends TableView {
    /** Gives an aggregate's value from a group's row. */
    @FunctionalInterface
    public interface Result {
        Value of(Expr.Inputs cells);
    }

    /** Its state starts at cell {@code at}. */
    private record Measure(AggregateState total, Plan.Call call, int at, CellOrder order) {
        Expr argument() {
            return requireNonNull(call.argument());
        }
    }

    /** By their SQL, so that a sum and an average of the same terms have one state. */
    private final Map<String, Measure> bySql = new HashMap<>();

    private final List<Measure> measures = new ArrayList<>();
    private int width = 1;

    public TotalsView(Selection selection) {
        super(selection);
    }

    public Result hold(Plan.Call call) {
        Expr argument = call.argument();
        if (argument == null) {
            return cells -> cells.get(0);
        }
        Measure measure = bySql.computeIfAbsent(sql(call).toString(), absent -> {
            measures.add(new Measure(AggregateState.of(call), call, width, new CellOrder(argument.type())));
            width += AggregateState.of(call).width;
            return measures.get(measures.size() - 1);
        });
        int at = measure.at();
        if (measure.total() != AggregateState.SUM) {
            return cells -> cells.get(at);
        }
        TypeRules rules = argument.type().rules();
        return cells -> call.function() == Aggregation.AVG && cells.get(at + 1).isExactNumber()
                ? rules.average(cells.get(at + 1), cells.get(at).asLong())
                : cells.get(at + 1);
    }

    /** A sum's least scale is only a bound. */
    @Override
    public Optional<Boolean> agree(byte[] first, byte[] second) {
        if (Group.isEmpty(first) || Group.isEmpty(second)) {
            return super.agree(first, second);
        }
        Row one = new Row(first, Group.FIRST_ROW, width);
        Row other = new Row(second, Group.FIRST_ROW, width);
        return Optional.of(one.get(0).equals(other.get(0))
                && measures.stream()
                        .allMatch(measure -> IntStream.range(
                                        measure.at(), measure.at() + Math.min(2, measure.total().width))
                                .allMatch(cell -> one.get(cell).equals(other.get(cell)))));
    }

    @Override
    public String identity() {
        return "totals " + selection.identity();
    }

    @Override
    public String definition() {
        return super.definition() + selectList();
    }

    @Override
    View union(List<View> alike) {
        TotalsView union = new TotalsView(selection);
        sorted(
                        alike.stream()
                                .flatMap(view -> ((TotalsView) view).measures.stream())
                                .map(Measure::call),
                        call -> sql(call).toString())
                .forEach(union::hold);
        return heldAlike(union);
    }

    @Override
    public String toString() {
        return "the totals of " + selection;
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
        List<ColumnType> types = new ArrayList<>(List.of(ColumnType.BIGINT));
        measures.forEach(measure -> types.addAll(
                measure.total() == AggregateState.SUM
                        ? List.of(ColumnType.BIGINT, ColumnType.NUMERIC, ColumnType.BIGINT)
                        : List.of(measure.call().type())));
        return types;
    }

    @Override
    List<Expr> deltaCells() {
        return measures.stream().map(Measure::argument).toList();
    }

    @Override
    boolean isIncremental() {
        return dialect.streamsRows()
                && measures.stream()
                        .allMatch(measure ->
                                measure.total() != AggregateState.OPAQUE && formula(measure.argument()) != null);
    }

    @Override
    Sql keyedQuery(List<Key> keys) {
        // To group the rows, SQLite sorts them all, which costs more than the totals themselves.
        return keys.size() == 1
                ? selection.fromKeys(keys).within("SELECT 0, " + selectList(), " HAVING count(*) > 0")
                : selection.fromKeys(keys).within("SELECT k.n, " + selectList(), " GROUP BY k.n");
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

    private List<String> sql(Plan.Call call) {
        Expr argument = requireNonNull(call.argument());
        return AggregateState.of(call).sql(call.function(), selection.sql(argument), argument.type());
    }

    private String selectList() {
        List<String> cells = new ArrayList<>(List.of("count(*)"));
        measures.forEach(measure -> cells.addAll(sql(measure.call())));
        List<ColumnType> types = cellTypes();
        return IntStream.range(0, width)
                .mapToObj(i -> dialect.selectable(cells.get(i), types.get(i)))
                .collect(joining(", "));
    }
}
