package dev.readshape.sql;

import dev.readshape.plan.Expr;
import dev.readshape.plan.QueryPlan;
import dev.readshape.plan.Variables;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A bound {@code SELECT}: its columns are worked out for each row of the plan. */
record Rows(QueryPlan plan, List<String> names, List<Expr> columns) {
    Rows over(QueryPlan other) {
        return new Rows(other, names, columns);
    }

    /** The same, with each column a variable that the plan sets. */
    Rows asVariables(Compilation query) {
        BitSet own = Variables.setBy(plan);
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
        return new Rows(values.isEmpty() ? plan : new QueryPlan.Assign(plan, values), names, variables);
    }

    /** The same with its first columns under other names. */
    Rows renamed(List<String> first) {
        return new Rows(
                plan,
                Stream.concat(first.stream(), names.stream().skip(first.size())).toList(),
                columns);
    }
}
