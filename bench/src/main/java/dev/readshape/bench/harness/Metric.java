package dev.readshape.bench.harness;

/** What a figure measures, and which way is better. */
public record Metric(String work, String unit, boolean higherIsBetter) {
    /** Higher is better. */
    public static Metric rate(String work, String unit) {
        return new Metric(work, unit, true);
    }

    /** Lower is better. */
    public static Metric cost(String work, String unit) {
        return new Metric(work, unit, false);
    }

    /** How many times better our figure is than theirs. Below 1 it is worse. */
    double advantage(double ours, double theirs) {
        return higherIsBetter ? ours / theirs : theirs / ours;
    }
}
