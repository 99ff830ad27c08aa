package dev.readshape.planner.cost;

import static java.util.stream.Collectors.joining;

import dev.readshape.model.Field;
import dev.readshape.planner.cost.Advice.Family;
import dev.readshape.planner.cost.Advice.Verdict;
import dev.readshape.planner.figure.Figure;
import dev.readshape.planner.outline.Outline;
import dev.readshape.planner.workload.AccessPattern;
import dev.readshape.planner.workload.AccessPattern.Verb;
import java.util.ArrayList;
import java.util.List;

/** Words one pattern's advice: its store family, its verdict, and the next steps. */
final class PatternAdvice {
    private static final double MANY_TENANTS = 1000;
    private static final double SMALL_TENANT_ROWS = 10_000;

    private final PatternCost cost;
    private final AccessPattern pattern;
    private final List<String> reasons = new ArrayList<>();

    private PatternAdvice(PatternCost cost) {
        this.cost = cost;
        pattern = cost.pattern;
    }

    static Advice of(PatternCost cost, VerdictRule rule) {
        PatternAdvice advice = new PatternAdvice(cost);
        Family family = advice.family();
        Verdict verdict = rule.verdict();
        advice.reasons.addAll(rule.reasons());
        advice.addSteps(verdict);
        advice.considerTenants();
        return new Advice(family, verdict, rule.figures(), List.copyOf(advice.reasons), cost.missingIndexes);
    }

    private Family family() {
        Outline outline = cost.shape == null ? null : cost.shape.outline;
        if (pattern.verb().writes()) {
            return because(
                    Family.RELATIONAL, "Writes go to the relational store, which stays the only system of record.");
        }
        if (pattern.adHoc()) {
            return because(
                    Family.RELATIONAL,
                    "Its questions are not known in advance, so they stay in SQL. One that becomes routine may move to a list.");
        }
        if (pattern.verb() == Verb.TRAVERSE) {
            return because(
                    Family.GRAPH,
                    "It follows links to an open depth, which documents and lists cannot. Declare it under `queries`, with WITH RECURSIVE.");
        }
        if (cost.query != null) {
            return because(Family.RELATIONAL, cost.query.description());
        }
        if (pattern.verb() == Verb.SCAN || (outline != null && outline.isList())) {
            return because(Family.WIDE_COLUMN, "It reads a known range of one partition in order, as a list does.");
        }
        if (outline == null || outline.branches().isEmpty()) {
            return because(Family.KEY_VALUE, "The key is fixed, and one flat record is wanted.");
        }
        String subsets = outline.branches().stream()
                .filter(branch ->
                        !branch.lookUp() && branch.shownRows() > 0 && branch.shownRows() < Field.Nested.UNLIMITED)
                .map(branch -> "the first %d of %s".formatted(branch.shownRows(), branch.table()))
                .collect(joining(" and "));
        return because(
                Family.DOCUMENT,
                "A record is read as one unit with its related rows"
                        + (subsets.isEmpty() ? "." : ", and a subset will do: it shows only %s.".formatted(subsets)));
    }

    private void addSteps(Verdict verdict) {
        if (verdict.moves() && !cost.isInModel) {
            reasons.add(
                    verdict == Verdict.COUNTER
                            ? "The model has no counter for it yet. Add `%2$s: {table: %1$s, column: %2$s}` under counters."
                                    .formatted(pattern.subject(), pattern.column())
                            : "The model has no shape for it yet. Declare a document, a list or a query, and have the pattern name it.");
        }
        if (verdict == Verdict.SHAPE && !cost.missingIndexes.isEmpty()) {
            reasons.add("Filling it needs the indexes below.");
        }
        if (!cost.missingIndexes.isEmpty() && cost.shape != null && cost.shape.outline.bound() == null) {
            reasons.add("Check the columns, and whether each index exists: there is no source to ask.");
        }
        if (cost.shape == null && pattern.trial().instead() != null) {
            reasons.add("`readshape measure` shows what `instead` gains. That needs no second store either.");
        }
    }

    private void considerTenants() {
        ShapeCost shape = cost.shape;
        Figure tenants = shape == null || shape.tenants == null ? pattern.tenants() : shape.tenants;
        if (shape != null
                && tenants != null
                && !shape.outline.spec().onDemand()
                && tenants.value() >= MANY_TENANTS
                && shape.documents.value() / tenants.value() <= SMALL_TENANT_ROWS) {
            reasons.add("It has %s small tenants. With `load: on-demand`, only those in use take memory."
                    .formatted(tenants));
        }
    }

    private <T> T because(T conclusion, String reason) {
        reasons.add(reason);
        return conclusion;
    }
}
