package dev.readshape.sql;

import dev.readshape.plan.Expr;
import dev.readshape.plan.QueryPlan;
import dev.readshape.plan.value.ColumnType;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import net.sf.jsqlparser.statement.select.ParenthesedSelect;
import net.sf.jsqlparser.statement.select.Select;
import net.sf.jsqlparser.statement.select.SetOperation;
import net.sf.jsqlparser.statement.select.SetOperationList;
import net.sf.jsqlparser.statement.select.UnionOp;
import net.sf.jsqlparser.statement.select.WithItem;
import org.jspecify.annotations.Nullable;

/** Binds the tables of a {@code WITH}. */
final class CommonTables {
    private static final String OTHER_RECURSION = "a form of recursion that memory does not know";

    private final WithItem<?> item;
    private final Compilation query;
    private final MaskedSql sql;
    private final String name;
    private final List<String> columnNames;

    /** What the name stands for within its own definition. */
    private @Nullable BoundSelect previous;

    private boolean isBinding;
    private int selfUses;

    private CommonTables(WithItem<?> item, Scope outer) {
        this.item = item;
        query = outer.query();
        sql = outer.sql();
        name = sql.name(item.getAliasName());
        columnNames = Stream.ofNullable(item.getWithItemList())
                .flatMap(List::stream)
                .map(column -> sql.name(column.toString()))
                .toList();
    }

    /** The scope with these tables in it. With {@code RECURSIVE}, which SQLite takes for granted, each sees them all. */
    static Scope bind(@Nullable List<WithItem<?>> items, Scope outer) {
        if (items == null) {
            return outer;
        }
        boolean recursive = outer.query().isLenient() || items.stream().anyMatch(WithItem::isRecursive);
        List<Scope.Named> tables = new ArrayList<>();
        Scope all = new Scope(outer.query(), outer.sql(), outer, List.of(), tables);
        for (WithItem<?> item : items) {
            CommonTables table = new CommonTables(item, outer);
            Scope seen = recursive ? all : new Scope(outer.query(), outer.sql(), outer, List.of(), List.copyOf(tables));
            tables.add(new Scope.Named(table.name, () -> table.use(seen)));
        }
        return all;
    }

    private BoundSelect use(Scope scope) {
        if (isBinding) {
            selfUses++;
            return Optional.ofNullable(previous).orElseThrow(() -> new Unbound(OTHER_RECURSION));
        }
        Unbound.unless(item.getSearchClause() == null && item.getCycleClause() == null, "SEARCH or CYCLE");
        isBinding = true;
        Select body = item.getSelect();
        while (body instanceof ParenthesedSelect nested && isBare(nested)) {
            body = nested.getSelect();
        }
        BoundSelect rows = body instanceof SetOperationList union
                        && isBare(union)
                        && union.getOperation(union.getOperations().size() - 1) instanceof UnionOp
                ? union(union, scope)
                : new SelectBinder(scope).bind(body);
        isBinding = false;
        return rows.renamed(columnNames);
    }

    private static boolean isBare(Select select) {
        return Stream.of(
                        select.getWithItemsList(),
                        select.getOrderByElements(),
                        select.getLimit(),
                        select.getOffset(),
                        select.getFetch())
                .allMatch(Objects::isNull);
    }

    /** Only the last branch may read the table itself. */
    private BoundSelect union(SetOperationList union, Scope scope) {
        SetOperations operations = new SetOperations(query);
        int last = union.getOperations().size();
        SetOperation operation = union.getOperation(last - 1);
        BoundSelect start = operations.bind(
                union.getSelects().subList(0, last).stream()
                        .map(new SelectBinder(scope)::bind)
                        .toList(),
                union.getOperations().subList(0, last - 1));
        List<ColumnType> types = start.columns().stream()
                .map(column -> new TermBinder(scope).typed(column).type())
                .toList();
        List<Expr.Input> before = types.stream().map(query::newVariable).toList();
        // It stands for one row, whose variables are set outside it.
        QueryPlan self = new QueryPlan.OneRow();
        previous = new BoundSelect(self, start.names(), List.<Expr>copyOf(before)).renamed(columnNames);
        selfUses = 0;
        BoundSelect step = new SelectBinder(scope).bind(union.getSelect(last));
        previous = null;
        if (selfUses == 0) {
            return operations.bind(List.of(start, step), List.of(operation));
        }
        Unbound.unless(selfUses == 1 && isRowByRow(step.plan(), self), OTHER_RECURSION);
        List<Expr.Input> columns = types.stream().map(query::newVariable).toList();
        for (int i = 0; i < types.size(); i++) {
            List<Expr> choices = List.of(start.columns().get(i), step.columns().get(i));
            query.require(
                    !query.isLenient()
                            || choices.stream().anyMatch(choice -> choice.type().equals(Expr.Opaque.TYPE))
                            || query.semantics.united(choices).collation()
                                    == types.get(i).collation(),
                    "a recursion over text in two collations");
        }
        if (!operation.isAll()) {
            query.requireEquality(columns, "UNION of");
        }
        return new BoundSelect(
                new QueryPlan.Recurse(
                        operations.assigned(start, columns),
                        operations.assigned(step, columns),
                        columns,
                        before.stream().map(Expr.Input::index).toList(),
                        !operation.isAll()),
                start.names(),
                List.copyOf(columns));
    }

    /** Whether running a plan for each row of one of its inputs gives what running it for them all would. */
    @SuppressWarnings("ReferenceEquality") // Any two of its kind are equal.
    private static boolean isRowByRow(QueryPlan plan, QueryPlan input) {
        if (plan instanceof QueryPlan.Join join) {
            return isRowByRow(join.left(), input) || (!join.outer() && isRowByRow(join.right(), input));
        }
        return plan == input
                || ((plan instanceof QueryPlan.Filter || plan instanceof QueryPlan.Assign)
                        && isRowByRow(plan.inputs().get(0), input));
    }
}
