package dev.readshape.plan;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;

/** Finds the variables that the parts of a {@link QueryPlan} set and read. Each set that it returns is the caller's own. */
public final class PlanVariables {
    private PlanVariables() {}

    /** Those that a plan sets, outside its subplans. */
    public static BitSet setBy(QueryPlan plan) {
        BitSet set = new BitSet();
        steps(plan).forEach(step -> step.sets().forEach(set::set));
        return set;
    }

    /** Those that must have been set for an expression to be worked out. */
    public static BitSet readBy(Expr expr) {
        BitSet read = new BitSet();
        if (expr instanceof Expr.Input input) {
            read.set(input.index());
        } else if (expr instanceof Expr.Subplan subplan) {
            read.or(readBy(subplan.plan()));
            read.or(without(readBy(subplan.result()), setBy(subplan.plan())));
        } else {
            read.or(readBy(expr.children()));
        }
        return read;
    }

    public static BitSet readBy(List<Expr> exprs) {
        BitSet read = new BitSet();
        exprs.forEach(expr -> read.or(readBy(expr)));
        return read;
    }

    /** Those that a plan reads and does not set. */
    public static BitSet readBy(QueryPlan plan) {
        return without(
                readBy(steps(plan).flatMap(step -> step.expressions().stream()).toList()), setBy(plan));
    }

    /** A plan's steps, each after its inputs, without those of its subplans. */
    public static Stream<QueryPlan> steps(QueryPlan plan) {
        List<QueryPlan> steps = new ArrayList<>();
        addSteps(plan, steps);
        return steps.stream();
    }

    /** The same with those of its subplans, and of some expressions above it. Each comes after the steps that set what it reads. */
    public static Stream<QueryPlan> allSteps(QueryPlan plan, List<Expr> above) {
        return Stream.concat(
                steps(plan).flatMap(step -> Stream.concat(stepsIn(step.expressions()), Stream.of(step))),
                stepsIn(above));
    }

    private static Stream<QueryPlan> stepsIn(List<Expr> exprs) {
        return exprs.stream()
                .flatMap(expr -> expr instanceof Expr.Subplan subplan
                        ? allSteps(subplan.plan(), List.of(subplan.result()))
                        : stepsIn(expr.children()));
    }

    public static BitSet union(BitSet first, BitSet second) {
        BitSet both = (BitSet) first.clone();
        both.or(second);
        return both;
    }

    public static BitSet without(BitSet all, BitSet unwanted) {
        BitSet rest = (BitSet) all.clone();
        rest.andNot(unwanted);
        return rest;
    }

    public static BitSet among(BitSet all, BitSet wanted) {
        BitSet some = (BitSet) all.clone();
        some.and(wanted);
        return some;
    }

    public static boolean areAmong(BitSet some, BitSet all) {
        return without(some, all).isEmpty();
    }

    private static void addSteps(QueryPlan plan, List<QueryPlan> steps) {
        plan.inputs().forEach(input -> addSteps(input, steps));
        steps.add(plan);
    }
}
