package dev.readshape.sql;

import dev.readshape.plan.Expr;
import dev.readshape.plan.PlanVariables;
import dev.readshape.plan.QueryPlan;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A bound {@code SELECT}: its columns are worked out for each row of the plan. */
record BoundSelect(QueryPlan plan, List<String> names, List<Expr> columns) {
    BoundSelect over(QueryPlan other) {
        return new BoundSelect(other, names, columns);
    }

    /** The same, with each column a variable that the plan sets. */
    BoundSelect asVariables(Compilation query) {
        BitSet own = PlanVariables.setBy(plan);
        Map<Integer, Expr> values = new TreeMap<>();
        List<Expr> variables = new ArrayList<>();
        for (Expr column : columns) {
            if (column instanceof Expr.Input input && own.get(input.index())) {
                variables.add(column);
            } else {
                Expr value = column instanceof Expr.Literal ? query.semantics.typed(column) : column;
                Expr.Input variable = query.newVariable(value.type(), List.of(value));
                values.put(variable.index(), value);
                variables.add(variable);
            }
        }
        return new BoundSelect(values.isEmpty() ? plan : new QueryPlan.Assign(plan, values), names, variables);
    }

    /** The same with its first columns under other names. */
    BoundSelect renamed(List<String> first) {
        return new BoundSelect(
                plan,
                Stream.concat(first.stream(), names.stream().skip(first.size())).toList(),
                columns);
    }
}
