package dev.readshape.bench.harness;

import java.util.stream.DoubleStream;

/** Figures in order of size. There is at least one. */
public final class Samples {
    private final double[] sorted;

    public Samples(DoubleStream figures) {
        sorted = figures.sorted().toArray();
    }

    /** Interpolates between the two nearest figures. 0 gives the least, and 1 the greatest. */
    public double quantile(double fraction) {
        double rank = fraction * (sorted.length - 1);
        double below = sorted[(int) Math.floor(rank)];
        double above = sorted[(int) Math.ceil(rank)];
        return below + (above - below) * (rank - Math.floor(rank));
    }

    public double median() {
        return quantile(0.5);
    }
}
