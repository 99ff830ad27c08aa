package dev.readshape.bench.harness;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Readshape against its peers at one kind of work. Every round gives each side a turn, and another side goes first each
 * time. A ratio is taken within a round, so that a machine which speeds up or slows down affects both its terms.
 */
public final class Contest {
    private record Side(String name, Trial trial, List<Double> goals, List<List<Double>> rounds) {
        double figure(int round, int metric) {
            return rounds.get(round).get(metric);
        }
    }

    private final List<Metric> metrics;
    private final int rounds;
    private final PrintStream out;
    private final List<Side> peers = new ArrayList<>();
    private @Nullable Side readshape;
    private int warmUps = 1;

    Contest(List<Metric> metrics, int rounds, PrintStream out) {
        this.metrics = metrics;
        this.rounds = rounds;
        this.out = out;
    }

    public Contest readshape(Trial trial) {
        readshape = new Side("Readshape", trial, List.of(), new ArrayList<>());
        return this;
    }

    /** Adds a peer, with how many times better Readshape aims to be at each metric. */
    public Contest peer(String name, Trial trial, double... goals) {
        if (goals.length != metrics.size()) {
            throw new IllegalArgumentException(name + " needs one goal for each of " + metrics);
        }
        peers.add(new Side(name, trial, Arrays.stream(goals).boxed().toList(), new ArrayList<>()));
        return this;
    }

    /** How many rounds are run first and not counted. The default is one. */
    public Contest warmUps(int count) {
        warmUps = count;
        return this;
    }

    /** Runs the rounds and prints the result. */
    public void run() throws Exception {
        Side ours = Objects.requireNonNull(readshape, "the contest has no Readshape side");
        List<Side> order = new ArrayList<>(peers);
        order.add(ours);
        for (int round = -warmUps; round < rounds; round++) {
            for (Side side : order) {
                takeTurn(side, round);
            }
            Collections.rotate(order, 1);
        }
        for (int metric = 0; metric < metrics.size(); metric++) {
            report(ours, metric);
        }
    }

    private void takeTurn(Side side, int round) throws Exception {
        List<Double> figures = side.trial().run();
        System.err.printf(
                "  %s, %s: %s%n",
                round < 0 ? "warm-up" : "round " + (round + 1),
                side.name(),
                String.join(" | ", figures.stream().map(Contest::format).toList()));
        if (figures.size() != metrics.size() || !figures.stream().allMatch(f -> Double.isFinite(f) && f > 0)) {
            throw new IllegalStateException(side.name() + " measured " + figures + ", of which no ratio can be taken");
        }
        if (round >= 0) {
            side.rounds().add(figures);
        }
    }

    private void report(Side ours, int index) {
        Metric metric = metrics.get(index);
        out.println(metric.work() + " (" + metric.unit() + ", median of " + rounds + ")");
        out.println(medianLine(ours, index));
        for (Side peer : peers) {
            Samples ratios =
                    overRounds(round -> metric.advantage(ours.figure(round, index), peer.figure(round, index)));
            double goal = peer.goals().get(index);
            out.printf(
                    Locale.ROOT,
                    "%s   %.2fx (%.2f to %.2f), goal %.1fx: %s%n",
                    medianLine(peer, index),
                    ratios.median(),
                    ratios.quantile(0),
                    ratios.quantile(1),
                    goal,
                    ratios.median() >= goal ? "met" : "MISSED");
        }
    }

    private String medianLine(Side side, int metric) {
        double median = overRounds(round -> side.figure(round, metric)).median();
        return String.format("  %-28s%12s", side.name(), format(median));
    }

    private Samples overRounds(IntToDoubleFunction figure) {
        return new Samples(IntStream.range(0, rounds).mapToDouble(figure));
    }

    private static String format(double figure) {
        return String.format(Locale.ROOT, figure >= 100 ? "%,.0f" : "%.3g", figure);
    }
}
