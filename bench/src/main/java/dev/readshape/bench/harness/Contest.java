package dev.readshape.bench.harness;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.function.Consumer;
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
    private int rounds;
    private final PrintStream out;
    private final Consumer<Figure> figures;
    private final List<Side> peers = new ArrayList<>();
    private @Nullable Side readshape;
    private int warmUps = 1;

    Contest(List<Metric> metrics, int rounds, PrintStream out, Consumer<Figure> figures) {
        this.metrics = metrics;
        this.rounds = rounds;
        this.out = out;
        this.figures = figures;
    }

    public Contest readshape(Trial trial) {
        readshape = new Side("Readshape", trial, List.of(), new ArrayList<>());
        return this;
    }

    /** Adds a peer, with how many times better Readshape aims to be at each metric (0 for no goal), or with no goals at all. */
    public Contest peer(String name, Trial trial, double... goals) {
        if (goals.length != 0 && goals.length != metrics.size()) {
            throw new IllegalArgumentException(name + " needs one goal for each of " + metrics);
        }
        peers.add(new Side(name, trial, Arrays.stream(goals).boxed().toList(), new ArrayList<>()));
        return this;
    }

    /** Adds, in place of a peer, a bound for each metric that Readshape aims to be no worse than. */
    public Contest bounds(String name, double... bounds) {
        List<Double> fixed = Arrays.stream(bounds).boxed().toList();
        return peer(name, () -> fixed, Arrays.stream(bounds).map(bound -> 1).toArray());
    }

    /** How many rounds are run first and not counted. The default is one. */
    public Contest warmUps(int count) {
        warmUps = count;
        return this;
    }

    /** Gives each side a single turn, for work that cannot be repeated or takes too long to. */
    public Contest once() {
        rounds = 1;
        return warmUps(0);
    }

    /** Runs the rounds and prints the result. */
    public void run() throws Exception {
        Side ours = takeTurns();
        for (int metric = 0; metric < metrics.size(); metric++) {
            report(ours, metric);
        }
    }

    /** Runs the rounds, and leaves it to the caller to print the figures: for each metric, one for each peer. */
    public List<Figure> measure() throws Exception {
        Side ours = takeTurns();
        List<Figure> measured = IntStream.range(0, metrics.size())
                .boxed()
                .flatMap(metric -> peers.stream().map(peer -> compare(ours, peer, metric)))
                .toList();
        measured.forEach(figures);
        return measured;
    }

    private Side takeTurns() throws Exception {
        Side ours = Objects.requireNonNull(readshape, "the contest has no Readshape side");
        List<Side> order = new ArrayList<>(peers);
        order.add(ours);
        for (int round = -warmUps; round < rounds; round++) {
            for (Side side : order) {
                takeTurn(side, round);
            }
            Collections.rotate(order, 1);
        }
        return ours;
    }

    private void takeTurn(Side side, int round) throws Exception {
        List<Double> measured = side.trial().run();
        System.err.printf(
                "  %s, %s: %s%n",
                round < 0 ? "warm-up" : "round " + (round + 1),
                side.name(),
                String.join(" | ", measured.stream().map(Contest::format).toList()));
        if (measured.size() != metrics.size() || !measured.stream().allMatch(f -> Double.isFinite(f) && f > 0)) {
            throw new IllegalStateException(side.name() + " measured " + measured + ", of which no ratio can be taken");
        }
        if (round >= 0) {
            side.rounds().add(measured);
        }
    }

    private void report(Side ours, int index) {
        Metric metric = metrics.get(index);
        out.println(metric.work() + " (" + metric.unit() + ", median of " + rounds + ")");
        out.println(line(ours.name(), median(ours, index)));
        for (Side peer : peers) {
            Figure figure = compare(ours, peer, index);
            figures.accept(figure);
            out.println(line(figure.peer(), figure.theirs()) + "   " + figure.verdict());
        }
    }

    private Figure compare(Side ours, Side peer, int index) {
        Metric metric = metrics.get(index);
        Samples ratios = overRounds(round -> metric.advantage(ours.figure(round, index), peer.figure(round, index)));
        return new Figure(
                metric.work(),
                metric.unit(),
                median(ours, index),
                peer.name(),
                median(peer, index),
                ratios.median(),
                ratios.quantile(0),
                ratios.quantile(1),
                peer.goals().isEmpty() || peer.goals().get(index) == 0
                        ? OptionalDouble.empty()
                        : OptionalDouble.of(peer.goals().get(index)));
    }

    private double median(Side side, int metric) {
        return overRounds(round -> side.figure(round, metric)).median();
    }

    private static String line(String side, double figure) {
        return String.format("  %-28s%12s", side, format(figure));
    }

    private Samples overRounds(IntToDoubleFunction figure) {
        return new Samples(IntStream.range(0, rounds).mapToDouble(figure));
    }

    private static String format(double figure) {
        return String.format(Locale.ROOT, figure >= 100 ? "%,.0f" : "%.3g", figure);
    }
}
