package dev.readshape.planner.cost;

import static java.util.stream.Collectors.joining;

import dev.readshape.model.Field;
import dev.readshape.model.yaml.Text;
import dev.readshape.planner.cost.Advice.Family;
import dev.readshape.planner.cost.Advice.Verdict;
import dev.readshape.planner.figure.Figure;
import dev.readshape.planner.figure.Unit;
import dev.readshape.planner.outline.Outline;
import dev.readshape.planner.workload.AccessPattern;
import dev.readshape.planner.workload.AccessPattern.Verb;
import dev.readshape.planner.workload.Workload;
import java.util.ArrayList;
import java.util.List;

/** Picks a pattern's store family by its questions, and then the least remedy that its load allows. */
final class Adviser {
    /** Reads that would take more than this share of an engine are worth moving off it. */
    private static final double BUSY_SHARE = 0.5;

    /** A read that joins more records than this is slow however idle the engine. */
    private static final double HEAVY_RECORDS = 1000;

    private static final double FREQUENT_INCREMENTS_PER_SECOND = 10;
    private static final double MANY_TENANTS = 1000;
    private static final double SMALL_TENANT_ROWS = 10_000;

    private final Facts facts;
    private final PatternCost cost;
    private final AccessPattern pattern;
    private final double engineShare;
    private final List<String> reasons = new ArrayList<>();
    private final List<String> statements = new ArrayList<>();

    private Adviser(Facts facts, PatternCost cost, List<PatternCost> all) {
        this.facts = facts;
        this.cost = cost;
        pattern = cost.pattern;
        List<PatternCost> reads =
                all.stream().filter(each -> !each.pattern.verb().writes()).toList();
        Workload.Limits limits = facts.workload.limits();
        engineShare = Math.max(
                reads.stream().mapToDouble(each -> each.rate.value()).sum()
                        / limits.reads().value(),
                reads.stream()
                                .mapToDouble(each -> each.runs.value() * fewestRecords(each))
                                .sum()
                        / limits.records().value());
    }

    static Advice advise(Facts facts, PatternCost cost, List<PatternCost> all) {
        Adviser adviser = new Adviser(facts, cost, all);
        Family family = adviser.family();
        Verdict verdict = adviser.verdict(family);
        adviser.considerTenants();
        return new Advice(family, verdict, List.copyOf(adviser.reasons), List.copyOf(adviser.statements));
    }

    /** The records of one run in the single layout at its best: with every index, and no needless join. */
    private static double fewestRecords(PatternCost cost) {
        ShapeCost shape = cost.shape;
        if (shape == null) {
            return cost.splitRecords.value();
        }
        return Math.max(
                1,
                cost.singleRecords.value()
                        * shape.joins.recordsWithIndexes().value()
                        / shape.joins.records().value());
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

    private Verdict verdict(Family family) {
        if (pattern.verb().writes()) {
            return pattern.verb() == Verb.INCREMENT ? increments() : Verdict.KEEP;
        }
        if (family == Family.GRAPH) {
            return Verdict.ELSEWHERE;
        }
        Verdict cheapest = cost.shape == null ? needlessJoins() : indexes(cost.shape);
        if (family == Family.RELATIONAL) {
            return cheapest;
        }
        String load = "At their best, all reads together take %s of one engine"
                .formatted(engineShare < 0.01 ? "under 1%" : Math.round(engineShare * 100) + "%");
        if (engineShare > BUSY_SHARE) {
            return because(Verdict.SHAPE, load + ", and a shape takes this one off it.");
        }
        if (cost.rate.value() > 0 && fewestRecords(cost) > HEAVY_RECORDS) {
            return because(
                    Verdict.SHAPE,
                    "Even with indexes, one read handles %s records, which a shape keeps ready."
                            .formatted(Unit.COUNT.format(fewestRecords(cost))));
        }
        return because(cheapest, load + ", so load alone does not call for a second store.");
    }

    private Verdict needlessJoins() {
        if (cost.singleRecords.value() <= cost.splitRecords.value()) {
            return pattern.trial().instead() == null
                    ? Verdict.KEEP
                    : because(
                            Verdict.FIX_QUERY,
                            "No shape serves it: whatever `instead` gains, it gains in the single layout too.");
        }
        return because(
                Verdict.FIX_QUERY,
                "%s gains only because today's query joins %s, which it does not need. Without that, the single layout handles %s records in place of %s."
                        .formatted(
                                pattern.name(),
                                pattern.scan().joins().stream().map(Text::value).collect(joining(" and ")),
                                cost.splitRecords,
                                cost.singleRecords));
    }

    private Verdict indexes(ShapeCost shape) {
        List<Indexes.Wanted> wanted = Indexes.of(shape.outline);
        List<Indexes.Wanted> missing =
                wanted.stream().filter(index -> !index.exists()).toList();
        String cut = fewestRecords(cost) < cost.singleRecords.value() * 0.99
                ? "%s from %s records to %s"
                        .formatted(pattern.name(), cost.singleRecords, Unit.COUNT.format(fewestRecords(cost)))
                : "";
        if (missing.isEmpty()) {
            return cut.isEmpty()
                    ? Verdict.KEEP
                    : because(
                            Verdict.KEEP,
                            "The indexes are there. A query that stops at its limit uses them to cut %s."
                                    .formatted(cut));
        }
        missing.forEach(index -> statements.add(index.statement()));
        String names = (missing.size() == 1 ? "An index on " : "Indexes on ")
                + missing.stream().map(Object::toString).collect(joining(" and "));
        return because(
                Verdict.INDEX,
                "%s would %s with no second store.%s"
                        .formatted(
                                names,
                                cut.isEmpty() ? "spare each read a scan of the table" : "cut " + cut,
                                shape.outline.bound() == null
                                        ? " Check the columns, and whether it exists: there is no source to ask."
                                        : ""));
    }

    private Verdict increments() {
        if (cost.rate.value() < FREQUENT_INCREMENTS_PER_SECOND) {
            return because(Verdict.KEEP, "At %s, a plain UPDATE will do.".formatted(cost.rate));
        }
        return because(
                Verdict.COUNTER,
                pattern.counterIn(facts.model)
                        .map(counter ->
                                "Frequent increments of one column call for a counter: %s turns %s into %s row writes."
                                        .formatted(counter.name(), cost.rate, cost.sourceOperations))
                        .orElse(
                                "Frequent increments of one column call for a counter. Add `%2$s: {table: %1$s, column: %2$s}` under counters."
                                        .formatted(pattern.subject(), pattern.column())));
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
