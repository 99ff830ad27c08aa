package dev.readshape.proxy.adopt;

import static java.util.Objects.requireNonNullElse;

import dev.readshape.model.NamedQuery;
import dev.readshape.plan.Expr;
import dev.readshape.plan.PlanVariables;
import dev.readshape.plan.QueryPlan;
import dev.readshape.plan.source.Description;
import dev.readshape.plan.value.ValueKind;
import dev.readshape.sql.CompiledQuery;
import java.util.EnumSet;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the kinds of value that a query converts or calculates with, and not only compares and passes on. Memory does that under
 * Readshape's own settings, which a session with another time zone, say, would not. It may find too many.
 */
final class ConvertedKinds {
    /** What was worked out from constants alone has left no trace in the plan. */
    private static final Pattern CONSTANT =
            Pattern.compile("(?i)'|\\b(to_timestamp|make_\\w+|float[48]?|real|double)\\b");

    private static final Pattern STYLED = Pattern.compile(
            "(?i)\\b(date|time|timestamp|timestamptz|zone|timezone|interval|to_\\w+|make_\\w+|float[48]?|real|double|bytea|decode)\\b");

    private final Set<ValueKind> kinds = EnumSet.noneOf(ValueKind.class);

    private ConvertedKinds() {}

    static Set<ValueKind> of(NamedQuery query) {
        ConvertedKinds found = new ConvertedKinds();
        CompiledQuery compiled = query.compiled();
        String sql = query.statement() + " " + compiled.description().views().values();
        if (CONSTANT.matcher(sql).find() && STYLED.matcher(sql).find()) {
            found.addAll();
        }
        if (compiled.description().clock() != Description.ClockUse.NONE) {
            found.kinds.add(ValueKind.TIMESTAMP_TZ);
        }
        found.walk(compiled.plan());
        compiled.outputs().forEach(found::walk);
        return found.kinds;
    }

    private void walk(QueryPlan plan) {
        PlanVariables.steps(plan).forEach(step -> {
            step.expressions().forEach(this::walk);
            if (step instanceof QueryPlan.Scan scan) {
                Stream.of(scan.cells().values().stream(), scan.key().stream(), Stream.ofNullable(scan.where()))
                        .<Expr>flatMap(exprs -> exprs)
                        .forEach(this::walk);
                IntStream.range(0, scan.key().size())
                        .forEach(part ->
                                compare(scan.key().get(part), scan.values().get(part)));
            } else if (step instanceof QueryPlan.Group group) {
                group.calls().forEach(this::aggregate);
            } else if (step instanceof QueryPlan.Window window && window.function() instanceof QueryPlan.Call call) {
                aggregate(call);
            }
        });
    }

    private void walk(Expr expr) {
        expr.children().forEach(this::walk);
        if (expr instanceof Expr.Subplan subplan) {
            walk(subplan.plan());
            walk(subplan.result());
        } else if (expr instanceof Expr.Fragment fragment) {
            fragment(fragment);
        } else if (expr instanceof Expr.Comparison comparison) {
            compare(comparison.left(), comparison.right());
        } else if (expr instanceof Expr.Apply
                || expr instanceof Expr.In
                || (expr instanceof Expr.Literal literal && !literal.value().isNull())) {
            add(expr);
            expr.children().forEach(this::add);
        }
    }

    /** What the source works out may go by way of any kind. */
    private void fragment(Expr.Fragment fragment) {
        Expr equivalent = fragment.equivalent();
        if (equivalent != null) {
            walk(equivalent);
        } else if (Stream.concat(Stream.of(fragment), fragment.children().stream())
                        .allMatch(ConvertedKinds::isStyleless)
                && !STYLED.matcher(String.join(" ", fragment.text())).find()) {
            add(fragment);
        } else {
            addAll();
        }
    }

    private static boolean isStyleless(Expr expr) {
        ValueKind kind = kindOf(expr);
        return kind.isExactNumber()
                || Set.of(ValueKind.TEXT, ValueKind.BOOLEAN, ValueKind.UUID, ValueKind.ENUM, ValueKind.JSON)
                        .contains(kind);
    }

    private void compare(Expr left, Expr right) {
        if (kindOf(left) != kindOf(right)) {
            add(left);
            add(right);
        }
    }

    private void aggregate(QueryPlan.Call call) {
        if (call.function().total() == null) {
            call.function().arguments().forEach(this::add);
        }
    }

    private void add(Expr expr) {
        kinds.add(kindOf(expr));
    }

    private void addAll() {
        kinds.addAll(EnumSet.allOf(ValueKind.class));
    }

    private static ValueKind kindOf(Expr expr) {
        return requireNonNullElse(expr.type().element(), expr.type()).kind();
    }
}
