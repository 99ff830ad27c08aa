package dev.readshape.sql;

import dev.readshape.plan.Expr;
import dev.readshape.plan.PlanVariables;
import dev.readshape.plan.QueryPlan;
import dev.readshape.plan.Unsupported;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.source.Description;
import dev.readshape.plan.sql.Statement;
import dev.readshape.plan.value.ColumnType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Gives a query the best strategy that is exact for it. */
public final class QueryCompiler {
    private QueryCompiler() {}

    /** Throws a {@link Statement.Refusal} for a statement that the database refuses. */
    public static CompiledQuery compile(Statement statement, Catalog catalog) {
        return compile(statement, catalog.describe(statement), catalog);
    }

    static CompiledQuery compile(Statement statement, Description description, Catalog catalog) {
        String unfollowed = description.tables().stream()
                .filter(table -> table.unsupported() != null)
                .findFirst()
                .map(table -> "%s, whose changes cannot be followed: %s".formatted(table, table.unsupported()))
                .orElse(description.unstable());
        if (unfollowed != null) {
            return passed(description, unfollowed);
        }
        CompiledQuery compiled;
        try {
            compiled = plan(statement, new Compilation(catalog, description));
        } catch (Unsupported | Unbound e) {
            compiled = overWholeTables(new Compilation(catalog, description), String.valueOf(e.getMessage()));
        }
        return compiled.strategy() == Strategy.CACHED && description.clock() == Description.ClockUse.TIME
                ? passed(
                        description,
                        PresentTime.CONSTRUCT.equals(compiled.reason())
                                ? PresentTime.CONSTRUCT
                                : compiled.reason() + ", and the present time")
                : compiled;
    }

    private static CompiledQuery plan(Statement statement, Compilation query) {
        MaskedSql sql = new MaskedSql(statement, query.semantics.grammar());
        BoundSelect rows = new SelectBinder(Scope.empty(query, sql)).bind(sql.select());
        List<ColumnType> types = query.description.types();
        Unbound.unless(rows.columns().size() == types.size(), "columns that memory cannot count");
        Optimizer planner = new Optimizer(query);
        QueryPlan plan = Rewriter.expressions(planner.plan(rows.plan()), PresentTime::enclose);
        List<Expr> outputs = new ArrayList<>();
        for (Expr column : rows.columns()) {
            Expr output = PresentTime.enclose(
                    planner.plan(column instanceof Expr.Literal ? query.semantics.typed(column) : column));
            ColumnType wanted = types.get(outputs.size());
            query.require(!PresentTime.isExposed(output), PresentTime.CONSTRUCT);
            query.require(
                    query.isLenient() || output.type().kind() == wanted.kind(), "a value of type " + wanted.sql());
            outputs.add(output);
        }
        query.require(!PresentTime.isExposed(plan), PresentTime.CONSTRUCT);
        return query.obstacle() == null
                ? new CompiledQuery(
                        query.description,
                        Strategy.MAINTAINED,
                        null,
                        Rewriter.expressions(plan, expr -> withInvariants(expr, query)),
                        outputs.stream()
                                .map(output -> withInvariants(output, query))
                                .toList(),
                        query.variableCount())
                : new CompiledQuery(
                        query.description,
                        Strategy.CACHED,
                        query.obstacle(),
                        withEveryScan(plan, outputs, query),
                        outputs,
                        query.variableCount());
    }

    /** Marks the largest operations that read no row. A subquery remembers its result anyway. */
    private static Expr withInvariants(Expr expr, Compilation query) {
        boolean isInvariant = !expr.children().isEmpty()
                && !Conditions.hasSubplan(expr)
                && PlanVariables.readBy(expr).stream().allMatch(query::isParameter);
        return isInvariant ? new Expr.Invariant(expr) : Rewriter.parts(expr, part -> withInvariants(part, query));
    }

    /** A subquery may have been lost with an expression that memory does not know. The answer then depends on all of its rows. */
    private static QueryPlan withEveryScan(QueryPlan plan, List<Expr> outputs, Compilation query) {
        Set<Map<Integer, Expr>> planned = Collections.newSetFromMap(new IdentityHashMap<>());
        PlanVariables.allSteps(plan, outputs).forEach(step -> {
            if (step instanceof QueryPlan.Scan scan) {
                planned.add(scan.cells());
            }
        });
        return query.scans.stream()
                .filter(scan -> !planned.contains(scan.cells()))
                .<QueryPlan>map(scan -> scan)
                .reduce(plan, (found, lost) -> new QueryPlan.Join(found, lost, true));
    }

    /** An answer that depends on every column of every table that the database says it reads. */
    private static CompiledQuery overWholeTables(Compilation query, String reason) {
        List<QueryPlan> scans = new ArrayList<>();
        for (Table table : query.description.tables()) {
            Map<Integer, Expr> cells = new TreeMap<>();
            table.columns().forEach(column -> query.cell(cells, new Expr.ColumnRef(column)));
            scans.add(new QueryPlan.Scan(table, cells, List.of(), List.of(), null, null));
        }
        return new CompiledQuery(
                query.description,
                Strategy.CACHED,
                reason,
                new QueryPlan.Union(scans),
                List.of(),
                query.variableCount());
    }

    private static CompiledQuery passed(Description description, String reason) {
        return new CompiledQuery(
                description,
                Strategy.PASSED,
                reason,
                new QueryPlan.OneRow(),
                List.of(),
                description.parameters().size());
    }
}
