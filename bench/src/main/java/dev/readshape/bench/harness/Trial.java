package dev.readshape.bench.harness;

import java.util.List;
import java.util.concurrent.Callable;

/** One side's turn in a round. It does the work, checks the answers, and throws if one is wrong. */
public interface Trial {
    /** Returns one figure for each of the contest's metrics, in their order. */
    List<Double> run() throws Exception;

    /** A trial for a contest with one metric. */
    static Trial of(Callable<Double> figure) {
        return () -> List.of(figure.call());
    }

    /** Fails the comparison unless an answer was right. */
    static void check(boolean right, String complaint) {
        if (!right) {
            throw new IllegalStateException("wrong answer: " + complaint);
        }
    }
}
