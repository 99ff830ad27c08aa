package dev.readshape.sql;

import dev.readshape.plan.Expr;
import dev.readshape.plan.Plan;
import dev.readshape.plan.QueryPlan;
import java.util.ArrayList;
import java.util.List;

/** The aggregates and the windows of one {@code SELECT}, gathered while its expressions are bound. */
final class Block {
    /** A window function, before it has its input. */
    record Windowed(List<Expr> partition, List<Plan.Order> order, QueryPlan.WindowFunction function) {}

    final List<QueryPlan.Call> calls = new ArrayList<>();
    final List<Windowed> windows = new ArrayList<>();

    /** The rows that it runs over. */
    final QueryPlan from;

    /** Those of its {@code WINDOW} clause. */
    final List<net.sf.jsqlparser.expression.WindowDefinition> namedWindows;

    /** Whether an expression that memory does not know could be an aggregate or a window too. */
    boolean hasOpaque;

    Block(QueryPlan from, List<net.sf.jsqlparser.expression.WindowDefinition> namedWindows) {
        this.from = from;
        this.namedWindows = namedWindows;
    }
}
