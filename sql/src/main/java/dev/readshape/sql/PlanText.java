package dev.readshape.sql;

import static java.util.stream.Collectors.joining;

import dev.readshape.plan.Expr;
import dev.readshape.plan.Plan;
import dev.readshape.plan.QueryPlan;
import dev.readshape.plan.catalog.Names;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Describes a plan for people, a step to a line. Each step follows the ones whose rows it takes. */
public final class PlanText {
    private final List<String> lines = new ArrayList<>();
    private final Map<Integer, String> names = new HashMap<>();

    /** The subplans that a line has mentioned, and that are still to be described. */
    private final Deque<Map.Entry<Integer, Expr.Subplan>> mentioned = new ArrayDeque<>();

    private int subplans;

    private PlanText() {}

    /** Takes the names of the query's parameters. */
    public static List<String> of(CompiledQuery query, List<String> parameters) {
        PlanText text = new PlanText();
        parameters.forEach(name -> text.names.put(text.names.size(), ":" + name));
        text.step(query.plan(), "");
        query.outputs().stream()
                .filter(Conditions::hasSubplan)
                .forEach(output -> text.line("", "show " + text.of(output)));
        return text.lines;
    }

    private void step(QueryPlan plan, String indent) {
        if (plan instanceof QueryPlan.Scan scan) {
            scan(scan, indent);
        } else if (plan instanceof QueryPlan.Join join) {
            step(join.left(), indent);
            if (join.outer()) {
                nested(indent, "with any match of", join.right());
            } else {
                step(join.right(), indent);
            }
        } else if (plan instanceof QueryPlan.Union union && union.inputs().size() > 1) {
            union.inputs()
                    .forEach(input ->
                            nested(indent, input == union.inputs().get(0) ? "the rows of" : "and those of", input));
        } else if (plan instanceof QueryPlan.Recurse recurse) {
            nested(indent, "start with", recurse.start());
            IntStream.range(0, recurse.previous().size())
                    .forEach(i -> names.put(
                            recurse.previous().get(i),
                            "previous " + of(recurse.columns().get(i))));
            nested(indent, "repeat for each row so far", recurse.step());
        } else {
            plan.inputs().forEach(input -> step(input, indent));
            stage(plan).ifPresent(words -> line(indent, words));
        }
    }

    private void scan(QueryPlan.Scan scan, String indent) {
        scan.cells()
                .forEach((variable, cell) ->
                        names.put(variable, cell instanceof Expr.ColumnRef ? scan.table() + "." + of(cell) : of(cell)));
        QueryPlan.Head head = scan.head();
        line(
                indent,
                (scan.key().isEmpty() ? "read " : "look up ")
                        + scan.table()
                        + IntStream.range(0, scan.key().size())
                                .mapToObj(i ->
                                        (i == 0 ? " by " : ", ") + of(scan.key().get(i)) + " = "
                                                + of(scan.values().get(i)))
                                .collect(joining())
                        + (scan.where() == null ? "" : ", where " + of(scan.where()))
                        + (head == null ? "" : ", the first " + head.rows() + order(head.order())));
    }

    private Optional<String> stage(QueryPlan plan) {
        if (plan instanceof QueryPlan.Filter filter) {
            return Optional.of("keep if " + of(filter.condition()));
        }
        if (plan instanceof QueryPlan.Distinct distinct) {
            return Optional.of("keep one for each " + list(distinct.values()));
        }
        if (plan instanceof QueryPlan.Unnest unnest) {
            names.put(unnest.element(), "element");
            return Optional.of("take each element of " + of(unnest.source()));
        }
        if (plan instanceof QueryPlan.Sort sort) {
            return Optional.of(((sort.order().isEmpty() ? "" : "sort" + order(sort.order()) + ", ")
                                    + count("skip ", sort.offset())
                                    + count("limit ", sort.limit()))
                            .replaceFirst(", $", ""))
                    .filter(words -> !words.isEmpty());
        }
        if (plan instanceof QueryPlan.Group group) {
            group.calls().forEach(this::name);
            return Optional.of(
                    group.by().isEmpty()
                            ? "work out "
                                    + group.sets().stream().map(names::get).collect(joining(", "))
                            : "group by " + list(group.by()));
        }
        if (plan instanceof QueryPlan.Window window) {
            name(window.function());
            return Optional.of("work out " + names.get(window.function().variable()) + " over "
                    + (window.partition().isEmpty() ? "all rows" : "each " + list(window.partition()))
                    + order(window.order()));
        }
        if (plan instanceof QueryPlan.Assign assign) {
            assign.values()
                    .forEach((variable, value) -> names.merge(
                            variable,
                            of(value),
                            (first, other) -> first.equals(other) ? first : "(" + first + " | " + other + ")"));
            return Optional.of(
                            "work out " + assign.sets().stream().map(names::get).collect(joining(", ")))
                    .filter(words -> !mentioned.isEmpty() || assign.input() instanceof QueryPlan.OneRow);
        }
        return Optional.empty();
    }

    private void name(QueryPlan.WindowFunction function) {
        names.put(
                function.variable(),
                function instanceof QueryPlan.Call call
                        ? call.function().name() + "(" + (call.distinct() ? "DISTINCT " : "")
                                + list(call.function().arguments()) + ")"
                        : function instanceof QueryPlan.Rank rank
                                ? rank.kind().name().toLowerCase(Locale.ROOT) + "()"
                                : "a neighbour's " + of(function.expressions().get(0)));
    }

    private void nested(String indent, String heading, QueryPlan plan) {
        line(indent, heading + ":");
        step(plan, indent + "  ");
    }

    private void line(String indent, String words) {
        lines.add(indent + words);
        List<Map.Entry<Integer, Expr.Subplan>> own = List.copyOf(mentioned);
        mentioned.clear();
        for (Map.Entry<Integer, Expr.Subplan> subplan : own) {
            nested(
                    indent + "  ",
                    "subquery " + subplan.getKey(),
                    subplan.getValue().plan());
            if (Conditions.hasSubplan(subplan.getValue().result())) {
                line(indent + "    ", "show " + of(subplan.getValue().result()));
            }
        }
    }

    private String count(String verb, Expr count) {
        return count instanceof Expr.Opaque
                        || (count instanceof Expr.Literal literal
                                && literal.value().isNull())
                ? ""
                : verb + of(count) + ", ";
    }

    private String order(List<Plan.Order> order) {
        return order.isEmpty()
                ? ""
                : order.stream()
                        .map(term -> of(term.value()) + (term.descending() ? " DESC" : ""))
                        .collect(joining(", ", " by ", ""));
    }

    private String list(List<Expr> exprs) {
        return exprs.stream().map(this::of).collect(joining(", "));
    }

    private String of(Expr expr) {
        if (expr instanceof Expr.Input input) {
            return names.getOrDefault(input.index(), "a value");
        }
        if (expr instanceof Expr.ColumnRef own) {
            return own.column().name();
        }
        if (expr instanceof Expr.Literal literal) {
            return literal.value().isText()
                    ? Names.literal(literal.value().asText())
                    : literal.value().json();
        }
        if (expr instanceof Expr.Fragment fragment) {
            return fragment.sql(this::of);
        }
        if (expr instanceof Expr.Subplan subplan) {
            mentioned.add(Map.entry(++subplans, subplan));
            return (Conditions.existing(subplan).isPresent() ? "EXISTS " : "") + "subquery " + subplans;
        }
        List<String> parts = expr.children().stream()
                .map(part -> part instanceof Expr.Junction ? "(" + of(part) + ")" : of(part))
                .toList();
        if (expr instanceof Expr.Junction junction) {
            return parts.isEmpty()
                    ? String.valueOf(junction.all())
                    : String.join(junction.all() ? " AND " : " OR ", parts);
        }
        if (expr instanceof Expr.Comparison test) {
            return String.join(" " + test.operator().sql() + " ", parts);
        }
        if (expr instanceof Expr.Arithmetic arithmetic) {
            return "(" + String.join(" " + arithmetic.operator() + " ", parts) + ")";
        }
        if (expr instanceof Expr.Is is) {
            return parts.get(0) + " IS " + String.valueOf(is.truth()).toUpperCase(Locale.ROOT);
        }
        if (expr instanceof Expr.Not || expr instanceof Expr.Timed || expr instanceof Expr.Invariant) {
            return (expr instanceof Expr.Not ? "NOT " : "") + parts.get(0);
        }
        if (expr instanceof Expr.Opaque opaque) {
            return "what the source makes of " + opaque.construct()
                    + (parts.isEmpty() ? "" : " over " + String.join(", ", parts));
        }
        String name = expr instanceof Expr.Apply call
                ? call.function().name()
                : expr.getClass().getSimpleName().toLowerCase(Locale.ROOT);
        return parts.size() == 2 && !Character.isLetter(name.charAt(0))
                ? "(" + String.join(" " + name + " ", parts) + ")"
                : name + "(" + String.join(", ", parts) + ")";
    }
}
