package dev.readshape.planner.cost;

import static java.util.Objects.requireNonNull;

import dev.readshape.planner.cost.Advice.Verdict;
import dev.readshape.planner.figure.Figure;
import dev.readshape.planner.workload.AccessPattern.Verb;
import dev.readshape.planner.workload.Workload;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds the least remedy for each pattern. It moves patterns off the database one by one, starting with those that gain on
 * their own and then the largest savings, and each verdict rests on the load that the earlier ones have left.
 */
final class Adviser {
    private final Workload.Limits limits;
    private final Map<PatternCost, Advice> advice = new HashMap<>();

    /** What each pattern puts on the database under the advice so far. */
    private final Map<PatternCost, DatabaseLoad> loads = new LinkedHashMap<>();

    Adviser(Workload.Limits limits, List<PatternCost> patterns) {
        this.limits = limits;
        patterns.forEach(cost -> loads.put(cost, cost.atBest()));
        Comparator<PatternCost> order = Comparator.comparing(Adviser::gainsAlone)
                .thenComparingDouble(this::saving)
                .reversed();
        for (PatternCost cost : patterns.stream().sorted(order).toList()) {
            VerdictRule rule = rule(cost);
            advice.put(cost, PatternAdvice.of(cost, rule));
            if (rule.verdict().moves()) {
                loads.put(cost, cost.moved());
            }
        }
    }

    Advice adviceOn(PatternCost cost) {
        return requireNonNull(advice.get(cost));
    }

    /** What the database is left with once all the advice is taken. */
    DatabaseLoad load() {
        return DatabaseLoad.sum(loads.values());
    }

    private VerdictRule rule(PatternCost cost) {
        return switch (cost.pattern.verb()) {
            case WRITE -> new VerdictRule.Kind(Verdict.KEEP);
            case INCREMENT -> new VerdictRule.Increment(cost.rate, cost.moved().writes(), load().writeShare(limits));
            case READ, SCAN, TRAVERSE ->
                cost.pattern.verb() == Verb.TRAVERSE && !cost.pattern.adHoc()
                        ? new VerdictRule.Kind(Verdict.ELSEWHERE)
                        : new VerdictRule.Read(
                                cost.rate,
                                cost.singleRecords,
                                cost.bestRecords,
                                cost.missingIndexes.size(),
                                cost.runs.value() == 0 ? Figure.ZERO : Figure.ONE.minus(cost.missShare),
                                load().readShare(limits),
                                !cost.pattern.scan().joins().isEmpty());
        };
    }

    private static boolean gainsAlone(PatternCost cost) {
        return cost.pattern.verb().writes()
                ? VerdictRule.Increment.isHot(cost.rate, cost.moved().writes())
                : VerdictRule.Read.isHeavy(cost.rate, cost.bestRecords);
    }

    private double saving(PatternCost cost) {
        return share(cost.atBest()) - share(cost.moved());
    }

    private double share(DatabaseLoad load) {
        return load.readShare(limits).value() + load.writeShare(limits).value();
    }
}
