package dev.readshape.engine.layout;

import static java.util.Objects.requireNonNull;

import dev.readshape.engine.view.KeepWindow;
import dev.readshape.engine.view.MemoView;
import dev.readshape.engine.view.RowsView;
import dev.readshape.engine.view.Selection;
import dev.readshape.engine.view.TableView;
import dev.readshape.engine.view.TotalsView;
import dev.readshape.engine.view.View;
import dev.readshape.plan.Expr;
import dev.readshape.plan.Plan;
import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.source.Dialect;
import dev.readshape.plan.value.Aggregation;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Digest;
import dev.readshape.plan.value.JsonEncoder;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.value.ValueKind;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Cuts a plan into views, and compiles its expressions into the parts that read them. */
final class LayoutCompiler {
    /** Rows with no cell would take no bytes, and so could not be told from none. */
    private static final Expr ANY_CELL = new Expr.Fragment(
            List.of("1"), List.of(), List.of(), ColumnType.INTEGER, new Expr.Literal(Value.of(1), ColumnType.INTEGER));

    /** By the path that leads to each. Fields of one row that want the same rows have one view. */
    final Map<String, View> views = new LinkedHashMap<>();

    /** Each comes after its parent. */
    final Set<Node> nodes = new LinkedHashSet<>();

    /** Whether an ordinary read needs groups that no load lists. */
    boolean needsWarming;

    private final Dialect dialect;
    private final ViewSet.Choice choice;

    /** The path to the rows whose fields are being compiled. */
    private String path = "";

    LayoutCompiler(Dialect dialect, ViewSet.Choice choice) {
        this.dialect = dialect;
        this.choice = choice;
    }

    Node root(Plan rows, RowsView.Use use, @Nullable KeepWindow window) {
        RowsView view = choose(path, new RowsView(new Selection(rows, dialect), List.of(), use, window));
        view.holdAtLeast(use == RowsView.Use.PARTITION ? Plan.UNLIMITED : 1);
        return add(new Node(view, null, List.of(), true));
    }

    Part[] parts(Node row, Plan.Project plan) {
        Part[] parts =
                plan.outputs().stream().map(output -> part(row, output.value())).toArray(Part[]::new);
        if (row.view().width() == 0) {
            hold(row, ANY_CELL);
        }
        return parts;
    }

    private Part part(Node row, Expr value) {
        if (value instanceof Expr.ColumnRef) {
            return new Part.Cell(hold(row, value));
        }
        if (value instanceof Expr.Literal) {
            return new Part.Operation(value, List.of());
        }
        if (value instanceof Expr.Fragment fragment) {
            return computed(row, fragment);
        }
        if (value instanceof Expr.Nest nest) {
            return rows(row, nest.rows(), new JsonEncoder(nest.rows().names(), nest.many(), nest.bare()));
        }
        if (value instanceof Expr.Subquery subquery) {
            return subquery.plan() instanceof Plan.Aggregate totals
                    ? totalled(row, totals)
                    : rows(row, (Plan.Project) subquery.plan(), null);
        }
        List<Expr> choices = ((Expr.Coalesce) value).children();
        List<Expr> inputs = IntStream.range(0, choices.size())
                .<Expr>mapToObj(i -> new Expr.Input(i, value.type()))
                .toList();
        return new Part.Operation(
                new Expr.Coalesce(inputs, value.type()),
                choices.stream().map(each -> part(row, each)).toList());
    }

    private Part totalled(Node row, Plan.Aggregate totals) {
        Selection selection = new Selection(totals.input(), dialect);
        TotalsView empty = new TotalsView(selection);
        TotalsView view = choose(pathTo(empty), empty);
        add(child(row, selection, view));
        needsWarming |= !view.isEnumerable();
        Plan.Call call = totals.calls().get(0);
        return new Part.Totalled(
                link(row, selection, view),
                view.hold(call),
                call.function() == Aggregation.COUNT ? Value.of(0) : Value.NULL);
    }

    /** It is held in place of its arguments where no delta could work it out anyway, and where they may be far larger than it is. */
    private Part computed(Node row, Expr.Fragment fragment) {
        List<Expr> arguments = fragment.children();
        Expr formula =
                arguments.stream().allMatch(argument -> argument.type().kind().survivesJson())
                        ? fragment.equivalent()
                        : null;
        if (!arguments.isEmpty()
                && arguments.stream().allMatch(Expr.ColumnRef.class::isInstance)
                && (formula == null
                        || !dialect.streamsRows()
                        || arguments.stream().anyMatch(LayoutCompiler::mayBeLarge))) {
            return new Part.Cell(hold(row, fragment));
        }
        needsWarming |= formula == null;
        MemoView memo = new MemoView(fragment, dialect);
        return new ComputedPart(
                arguments.stream().map(argument -> part(row, asKey(argument))).toList(),
                formula,
                choose(memo.identity(), memo));
    }

    private RowsPart rows(Node row, Plan.Project plan, @Nullable JsonEncoder json) {
        Plan.TopN top = (Plan.TopN) plan.input();
        boolean warming = needsWarming;
        RowsPart byDatabase = rows(row, plan, top.input(), null, null, json);
        if (top.input() instanceof Plan.Filter filter
                && filter.condition() instanceof Expr.Fragment condition
                && condition.equivalent() != null
                && !condition.find(Expr.OuterRef.class).isEmpty()) {
            needsWarming = warming;
            return rows(row, plan, filter.input(), condition, byDatabase, json);
        }
        return byDatabase;
    }

    private RowsPart rows(
            Node row,
            Plan.Project plan,
            Plan held,
            Expr.@Nullable Fragment condition,
            @Nullable RowsPart otherwise,
            @Nullable JsonEncoder json) {
        Plan.TopN top = (Plan.TopN) plan.input();
        Selection selection = new Selection(held, dialect);
        RowsView empty = new RowsView(selection, top.order(), RowsView.Use.LOOKUP, null);
        RowsView view = choose(pathTo(empty), empty);
        Node related = add(child(row, selection, view));
        needsWarming |= !view.isEnumerable();
        view.holdAtLeast(condition == null ? top.limit() : Plan.UNLIMITED);
        String above = path;
        path = pathTo(empty);
        Projection body = new Projection(parts(related, plan));
        path = above;
        return new RowsPart(
                link(row, selection, view),
                top.limit(),
                condition == null ? null : filter(related, condition),
                otherwise,
                body,
                json);
    }

    private static RowsPart.Filter filter(Node related, Expr.Fragment condition) {
        List<Expr> inputs = condition.children();
        boolean[] fromParent = new boolean[inputs.size()];
        int[] cells = new int[inputs.size()];
        for (int i = 0; i < cells.length; i++) {
            fromParent[i] = inputs.get(i) instanceof Expr.OuterRef;
            cells[i] = inputs.get(i) instanceof Expr.OuterRef outer
                    ? hold(requireNonNull(related.parent()), new Expr.ColumnRef(outer.column()))
                    : hold(related, inputs.get(i));
        }
        Expr formula = requireNonNull(condition.equivalent());
        return (cursor, row, parentRow) -> formula.accepts(
                i -> new Value(cursor.bytes.array(), cursor.offset(fromParent[i] ? parentRow : row, cells[i])));
    }

    private static Node child(Node parent, Selection selection, TableView view) {
        Selection above = parent.view().selection();
        List<Column> joined = selection.joinedColumns();
        return new Node(
                view,
                parent,
                joined,
                parent.owned() && above.ownsItsRows() && above.table().isUnique(joined));
    }

    private static Link link(Node parent, Selection selection, TableView view) {
        return new Link(
                view,
                selection.keyColumns().stream()
                        .mapToInt(column -> hold(parent, asKey(new Expr.ColumnRef(column))))
                        .toArray());
    }

    /** A value in the form in which it can go back to the database. */
    private static Expr asKey(Expr value) {
        return value.type().kind().survivesJson()
                ? value
                : Expr.Fragment.around("CAST(", value, " AS text)", ColumnType.TEXT);
    }

    private static boolean mayBeLarge(Expr value) {
        return EnumSet.of(ValueKind.TEXT, ValueKind.BYTES, ValueKind.JSON)
                .contains(value.type().kind());
    }

    private static int hold(Node row, Expr value) {
        return ((RowsView) row.view()).hold(value);
    }

    private Node add(Node node) {
        nodes.add(node);
        return node;
    }

    private String pathTo(TableView view) {
        return Digest.of(path + view.identity() + view.selection().keyColumns());
    }

    @SuppressWarnings("unchecked") // The views at one path are of one class.
    private <V extends View> V choose(String at, V empty) {
        return (V) views.computeIfAbsent(at, absent -> choice.at(at, empty));
    }
}
