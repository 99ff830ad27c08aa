package dev.readshape.bench.harness;

import java.util.Locale;
import java.util.OptionalDouble;

/**
 * How Readshape did against one peer at one kind of work. Both sides' figures and the ratio are medians over the rounds.
 *
 * @param ratio how many times better Readshape was, between {@code lowest} and {@code highest} in single rounds
 * @param goal the ratio aimed at, unless the peer is there only to give a sense of scale
 */
public record Figure(
        String work,
        String unit,
        double ours,
        String peer,
        double theirs,
        double ratio,
        double lowest,
        double highest,
        OptionalDouble goal) {
    public boolean isMissed() {
        return ratio < goal.orElse(0);
    }

    /** The ratio with its spread, and how it stands to the goal. */
    public String verdict() {
        String measured = String.format(Locale.ROOT, "%.2fx (%.2f to %.2f)", ratio, lowest, highest);
        return goal.isEmpty()
                ? measured
                : String.format(
                        Locale.ROOT, "%s, goal %.2gx: %s", measured, goal.getAsDouble(), isMissed() ? "MISSED" : "met");
    }
}
