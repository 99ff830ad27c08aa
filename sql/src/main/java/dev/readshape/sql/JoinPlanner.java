package dev.readshape.sql;

import static java.util.Objects.requireNonNull;

import dev.readshape.plan.Expr;
import dev.readshape.plan.PlanVariables;
import dev.readshape.plan.QueryPlan;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Orders the inputs of some joins, so that each is looked up by what those before it have found. */
final class JoinPlanner {
    /** With more inputs than this, only the likeliest is tried as the first. */
    private static final int MOST_TRIED_FIRST = 8;

    /**
     * One input.
     *
     * @param optional whether it is the right side of an outer join, with that join's condition
     * @param needs the variables of the others that must come before it
     */
    private record Input(QueryPlan plan, boolean optional, BitSet sets, BitSet needs) {}

    private record Choice(Input input, List<Expr> conditions, Estimate estimate) {}

    private final Optimizer planner;
    private final Demand request;
    private final List<Input> inputs = new ArrayList<>();

    /** Each with the variables that it reads. */
    private final Map<Expr, BitSet> conditions = new LinkedHashMap<>();

    JoinPlanner(Optimizer planner, QueryPlan.Join join, Demand request) {
        this.planner = planner;
        request.conditions().forEach(this::add);
        add(join);
        for (Optional<Input> required = findRequired(); required.isPresent(); required = findRequired()) {
            inputs.remove(required.get());
            add(required.get().plan());
        }
        this.request = request.indirectly(List.copyOf(conditions.keySet()));
    }

    Estimate plan() {
        List<Choice> starts = choices(inputs, conditions.keySet(), request.known());
        return starts.stream()
                .limit(inputs.size() <= MOST_TRIED_FIRST && planner.hasTime() ? inputs.size() : 1)
                .map(this::startingWith)
                .reduce(Estimate::orCheaper)
                .orElseThrow();
    }

    private void add(Expr condition) {
        conditions.put(condition, PlanVariables.readBy(condition));
    }

    private void add(QueryPlan plan) {
        if (plan instanceof QueryPlan.Filter filter) {
            Conditions.conjuncts(filter.condition()).forEach(this::add);
            add(filter.input());
        } else if (plan instanceof QueryPlan.Join join) {
            add(join.left());
            if (join.outer()) {
                inputs.add(new Input(
                        join.right(),
                        true,
                        PlanVariables.setBy(join.right()),
                        PlanVariables.union(PlanVariables.setBy(join.left()), PlanVariables.readBy(join.right()))));
            } else {
                add(join.right());
            }
        } else {
            inputs.add(new Input(plan, false, PlanVariables.setBy(plan), PlanVariables.readBy(plan)));
        }
    }

    /** An outer join is an inner one where a comparison drops each row that it would add. */
    private Optional<Input> findRequired() {
        return inputs.stream()
                .filter(input -> input.optional()
                        && conditions.keySet().stream()
                                .anyMatch(condition -> condition instanceof Expr.Comparison
                                        && condition.children().stream()
                                                .anyMatch(side -> side instanceof Expr.Input variable
                                                        && input.sets().get(variable.index()))))
                .findFirst();
    }

    private Estimate startingWith(Choice start) {
        List<Input> left = new ArrayList<>(inputs);
        Set<Expr> unmet = new LinkedHashSet<>(conditions.keySet());
        BitSet known = request.known();
        Estimate joined = Estimate.oneRow();
        for (Choice next = start; ; next = choices(left, unmet, known).get(0)) {
            Input input = next.input();
            joined = input.optional()
                    ? joined.then(next.estimate(), true).filtered(next.conditions())
                    : joined.then(next.estimate(), false);
            next.conditions().forEach(unmet::remove);
            left.remove(input);
            known = PlanVariables.union(known, input.sets());
            if (left.isEmpty()) {
                return joined;
            }
        }
    }

    /** The inputs that can come next, from the likeliest. An optional one drops no row, so it can wait. */
    private List<Choice> choices(List<Input> left, Set<Expr> unmet, BitSet known) {
        List<Choice> choices = new ArrayList<>();
        for (Input input : left) {
            if (PlanVariables.areAmong(input.needs(), known)) {
                BitSet then = PlanVariables.union(known, input.sets());
                List<Expr> testable = unmet.stream()
                        .filter(condition -> PlanVariables.areAmong(requireNonNull(conditions.get(condition)), then))
                        .toList();
                choices.add(new Choice(
                        input,
                        testable,
                        planner.plan(
                                input.plan(),
                                input.optional()
                                        ? new Demand(known, List.of(), null)
                                        : new Demand(known, testable, request.first()))));
            }
        }
        choices.sort(Comparator.comparingDouble(
                choice -> (choice.estimate().cost() + choice.estimate().rows())
                        * (choice.input().optional() ? 100 : 1)));
        return choices;
    }
}
