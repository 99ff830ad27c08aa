package dev.readshape.bench.queries;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterators;
import dev.readshape.bench.harness.Bench;
import dev.readshape.bench.harness.Contest;
import dev.readshape.bench.harness.Figure;
import dev.readshape.bench.harness.Metric;
import dev.readshape.engine.Explanation;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The three contests of one site, and the table of their results. */
final class SiteContests {
    private static final int FEWEST_WRITES = 20;

    /** One side's figure for one endpoint. */
    private interface Measure {
        double of(Side side, Endpoint endpoint) throws Exception;
    }

    /** The figures and the shares from memory are in the endpoints' order. */
    private record Result(Figure mean, List<Figure> figures, List<Double> sharesFromMemory) {
        Figure worst() {
            return Collections.min(figures, Comparator.comparingDouble(Figure::ratio));
        }

        String cell(int index) {
            Figure figure = figures.get(index);
            return String.format(
                    Locale.ROOT,
                    " | %7.1f %7.1f %7.2fx %4.0f%%",
                    1e6 / figure.ours(),
                    1e6 / figure.theirs(),
                    figure.ratio(),
                    100 * sharesFromMemory.get(index));
        }
    }

    private final Bench bench;
    private final Site site;
    private final List<Endpoint> endpoints;
    private final ServedQueries ours;
    private final PreparedSql peer;
    private final double turnSeconds;

    SiteContests(
            Bench bench,
            Site site,
            List<Endpoint> endpoints,
            ServedQueries ours,
            PreparedSql peer,
            double turnSeconds) {
        this.bench = bench;
        this.site = site;
        this.endpoints = endpoints;
        this.ours = ours;
        this.peer = peer;
        this.turnSeconds = turnSeconds;
    }

    /** Until something is written, the judge is the peer's database, which shows that both sides have the same rows. */
    void run(SqlSession judge, double compileSeconds, Map<String, Explanation> explanations) throws Exception {
        Map<Endpoint, Integer> writeCounts = new HashMap<>();
        for (Endpoint endpoint : endpoints) {
            System.err.printf("  checking and warming %s%n", endpoint.name);
            // Both sides make as many writes, so that their tables stay alike.
            double perSecond = Math.min(peer.tune(endpoint.calls, Math.min(turnSeconds / 3, 0.5)), 5_000);
            writeCounts.put(endpoint, Math.max(FEWEST_WRITES, (int) (perSecond * turnSeconds / 10)));
            ours.check(endpoint.earlyCalls, judge);
            ours.warm(Iterators.cycle(endpoint.earlyCalls), compileSeconds / endpoints.size());
        }
        Result first =
                contest("first call", Contest::once, 0, 0.4, (side, endpoint) -> side.oneAtATime(endpoint.firstCalls));
        for (Endpoint endpoint : endpoints) {
            ours.check(endpoint.firstCalls, judge);
        }
        Result warm = contest(
                "warm", contest -> contest, 10, 2, (side, endpoint) -> side.warm(endpoint.callsOf(side), turnSeconds));
        Result mixed = contest(
                "one write in ten",
                contest -> contest,
                4,
                0,
                (side, endpoint) -> side.mixed(endpoint.callsOf(side), requireNonNull(writeCounts.get(endpoint))));
        print(explanations, warm, mixed, first);
    }

    private Result contest(
            String load, UnaryOperator<Contest> rounds, double meanGoal, double goalOfEach, Measure measure)
            throws Exception {
        System.err.printf("  %s, %s%n", site.id(), load);
        Metric[] metrics = Stream.concat(
                        Stream.of("geometric mean"), endpoints.stream().map(endpoint -> endpoint.name))
                .map(name -> Metric.rate("%s, %s: %s".formatted(site.id(), load, name), "calls/CPU s"))
                .toArray(Metric[]::new);
        double[] goals = new double[metrics.length];
        Arrays.fill(goals, goalOfEach);
        goals[0] = meanGoal;
        List<Double> shares = new ArrayList<>();
        List<Figure> figures = rounds.apply(bench.contest(metrics))
                .readshape(() -> {
                    shares.clear();
                    ours.takeShareFromMemory();
                    return turn(ours, (side, endpoint) -> {
                        double figure = measure.of(side, endpoint);
                        shares.add(ours.takeShareFromMemory());
                        ours.check(endpoint.sample());
                        return figure;
                    });
                })
                .peer("PostgreSQL, prepared", () -> turn(peer, measure), goals)
                .measure();
        return new Result(figures.get(0), figures.subList(1, figures.size()), shares);
    }

    /** The geometric mean, and then each endpoint's figure. */
    private List<Double> turn(Side side, Measure measure) throws Exception {
        List<Double> figures = new ArrayList<>();
        for (Endpoint endpoint : endpoints) {
            figures.add(measure.of(side, endpoint));
        }
        figures.add(
                0, Math.exp(figures.stream().mapToDouble(Math::log).average().orElseThrow()));
        return figures;
    }

    private void print(Map<String, Explanation> explanations, Result warm, Result mixed, Result first) {
        PrintStream out = bench.out();
        out.printf(
                "%s: CPU microseconds a call for Readshape and for prepared SQL, the ratio, and the share that HTTP says came from memory%n",
                site.id());
        out.printf("  %-29s | %-30s | %-30s | %s%n", "", "warm", "one write in ten", "first call");
        for (int i = 0; i < endpoints.size(); i++) {
            String name = endpoints.get(i).name;
            out.printf(
                    "  %-18s %-10s%s%s%s%n",
                    name,
                    requireNonNull(explanations.get(name)).strategy(),
                    warm.cell(i),
                    mixed.cell(i),
                    first.cell(i));
        }
        explanations.forEach((name, explanation) -> {
            if (explanation.reason() != null) {
                out.printf("  %s uses %s%n", name, explanation.reason());
            }
            explanation.indexes().forEach(index -> out.printf("  %s lacks %s%n", name, index));
        });
        for (Figure figure : List.of(warm.mean(), mixed.mean(), warm.worst(), first.mean(), first.worst())) {
            out.printf("%-52s%s%n", figure.work(), figure.verdict());
        }
    }
}
