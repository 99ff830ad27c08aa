package dev.readshape.planner.measure;

import dev.readshape.plan.work.Waits;
import dev.readshape.planner.figure.Figure;
import dev.readshape.planner.figure.FigureSet;
import dev.readshape.planner.figure.Unit;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import java.util.regex.Pattern;

/** Gathers the runs of one pattern in one layout, until there are enough or the time for them is up. */
final class RunStatistics {
    static final int MOST_RUNS = 200;
    private static final Duration BUDGET = Duration.ofSeconds(1);

    /** A plan quotes its arguments, which come from real rows and may be secrets. */
    private static final Pattern QUOTED = Pattern.compile("'(?:[^']++|'')*+'");

    private final List<Long> nanos = new ArrayList<>();
    private double processed;
    private double returned;
    private int counted;

    /** Takes steps from zero on, at least one. Returns how many. */
    static int repeat(int most, IntConsumer step) {
        return repeat(most, () -> true, step);
    }

    static int repeat(int most, BooleanSupplier hasRoom, IntConsumer step) {
        long deadline = Waits.deadline(BUDGET);
        int taken = 0;
        do {
            step.accept(taken++);
        } while (taken < most && hasRoom.getAsBoolean() && !Waits.hasPassed(deadline));
        return taken;
    }

    void count(double recordsProcessed, long rowsReturned) {
        processed += recordsProcessed;
        returned += (double) rowsReturned;
        counted++;
    }

    void time(long elapsedNanos) {
        nanos.add(elapsedNanos);
    }

    double meanProcessed() {
        return processed / counted;
    }

    /** The steps are the database's plans. */
    Measurement.Run toRun(Set<String> tables, List<String> steps) {
        return toRun(
                tables,
                steps.stream()
                        .map(step -> QUOTED.matcher(step).replaceAll("'…'"))
                        .toList(),
                "counted by the database before any limit",
                "from sending to the last row, with a warm cache");
    }

    /** The last two say how the records were counted, and what was timed. */
    Measurement.Run toRun(Set<String> tables, List<String> steps, String counting, String timing) {
        String mean = "the mean over %d sets of arguments".formatted(counted);
        FigureSet figures = new FigureSet();
        put(
                figures,
                "tables",
                "tables",
                tables.size(),
                Unit.COUNT,
                "opened by the database's plan: " + String.join(", ", new TreeSet<>(tables)));
        put(figures, "processed", "processed", meanProcessed(), Unit.COUNT, counting + "; " + mean);
        put(figures, "returned", "returned", returned / counted, Unit.COUNT, mean);
        Collections.sort(nanos);
        for (int percent : List.of(50, 95, 99)) {
            long latency = nanos.get((int) Math.ceil(nanos.size() * percent / 100.0) - 1);
            put(figures, "p" + percent + "_ms", "p" + percent, latency / 1e9, Unit.SECONDS, timing);
        }
        put(figures, "runs", "runs", nanos.size(), Unit.COUNT, "as many as fit in a second, up to " + MOST_RUNS);
        return new Measurement.Run(figures, steps);
    }

    private static void put(FigureSet figures, String name, String title, double value, Unit unit, String how) {
        figures.put(name, title, unit, Figure.measured(title, value, unit, how));
    }
}
