package dev.readshape.sql;

import dev.readshape.plan.Expr;
import dev.readshape.plan.QueryPlan;
import dev.readshape.plan.Semantics;
import dev.readshape.plan.Unsupported;
import dev.readshape.plan.value.ColumnType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.sf.jsqlparser.statement.select.ExceptOp;
import net.sf.jsqlparser.statement.select.IntersectOp;
import net.sf.jsqlparser.statement.select.SetOperation;
import net.sf.jsqlparser.statement.select.UnionOp;

/** Binds {@code UNION}, {@code INTERSECT} and {@code EXCEPT}. */
final class SetOperations {
    private final Compilation query;
    private final Semantics semantics;

    SetOperations(Compilation query) {
        this.query = query;
        semantics = query.semantics;
    }

    /** In the standard, {@code INTERSECT} binds more tightly than the others. */
    BoundSelect bind(List<BoundSelect> operands, List<SetOperation> operations) {
        if (operations.isEmpty()) {
            return operands.get(0);
        }
        int last = operations.size() - 1;
        int at = IntStream.iterate(last, i -> i >= 0, i -> i - 1)
                .filter(i -> query.isLenient() || !(operations.get(i) instanceof IntersectOp))
                .findFirst()
                .orElse(last);
        BoundSelect left = bind(operands.subList(0, at + 1), operations.subList(0, at));
        BoundSelect right = bind(operands.subList(at + 1, last + 2), operations.subList(at + 1, last + 1));
        SetOperation operation = operations.get(at);
        if (operation instanceof UnionOp && operation.isAll()) {
            return unionAll(List.of(left, right));
        }
        Unbound.unless(!operation.isAll(), operation.toString());
        BoundSelect rows = operation instanceof UnionOp
                ? unionAll(List.of(left, right))
                : compared(left, right, operation instanceof ExceptOp);
        query.requireEquality(rows.columns(), operation + " of");
        return operation instanceof UnionOp ? rows.over(new QueryPlan.Distinct(rows.plan(), rows.columns())) : rows;
    }

    BoundSelect unionAll(List<BoundSelect> branches) {
        List<Expr.Input> columns = new ArrayList<>();
        for (int i = 0; i < branches.get(0).columns().size(); i++) {
            int column = i;
            List<Expr> choices = branches.stream()
                    .map(branch -> branch.columns().get(column))
                    .toList();
            columns.add(query.newVariable(united(choices), choices));
        }
        return new BoundSelect(
                new QueryPlan.Union(branches.stream()
                        .map(branch -> assigned(branch, columns))
                        .toList()),
                branches.get(0).names(),
                List.copyOf(columns));
    }

    /** A plan that sets these variables to a branch's columns. */
    QueryPlan assigned(BoundSelect branch, List<Expr.Input> columns) {
        Unbound.unless(branch.columns().size() == columns.size(), "a UNION whose columns memory cannot count");
        Map<Integer, Expr> values = new TreeMap<>();
        for (int i = 0; i < columns.size(); i++) {
            Expr value = branch.columns().get(i);
            ColumnType type = columns.get(i).type();
            values.put(
                    columns.get(i).index(),
                    type.equals(Expr.Opaque.TYPE) || value.type().equals(Expr.Opaque.TYPE)
                            ? value
                            : semantics.coerce(value, type));
        }
        return new QueryPlan.Assign(branch.plan(), values);
    }

    private ColumnType united(List<Expr> choices) {
        try {
            return semantics.united(choices.stream().map(TermBinder::known).toList());
        } catch (Unsupported e) {
            query.require(false, e.construct());
            return Expr.Opaque.TYPE;
        }
    }

    /** Groups the rows of both sides, and counts those of each. */
    private BoundSelect compared(BoundSelect left, BoundSelect right, boolean except) {
        BoundSelect both = unionAll(List.of(marked(left, true), marked(right, false)));
        List<Expr> columns = both.columns().subList(1, both.columns().size());
        List<QueryPlan.Call> counts = new ArrayList<>();
        List<Expr> tests = new ArrayList<>();
        for (Expr side :
                List.of(both.columns().get(0), new Expr.Not(both.columns().get(0)))) {
            Expr.Input count = query.newVariable(semantics.countType());
            tests.add(semantics.compare(
                    except && !counts.isEmpty() ? Expr.Comparison.Operator.EQUAL : Expr.Comparison.Operator.GREATER,
                    count,
                    semantics.number("0")));
            counts.add(
                    new QueryPlan.Call(count.index(), semantics.aggregate("count", List.of()), false, side, List.of()));
        }
        return new BoundSelect(
                Conditions.filter(new QueryPlan.Group(both.plan(), columns, counts), tests), left.names(), columns);
    }

    private BoundSelect marked(BoundSelect rows, boolean isLeft) {
        return new BoundSelect(
                rows.plan(),
                rows.names(),
                Stream.concat(Stream.of(semantics.truth(isLeft)), rows.columns().stream())
                        .toList());
    }
}
