package dev.readshape.bench.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.Iterator;
import java.util.List;
import org.junit.jupiter.api.Test;

class ContestTest {
    private final ByteArrayOutputStream report = new ByteArrayOutputStream();
    private final Bench bench = new Bench(null, 3, new PrintStream(report, true, UTF_8));
    private final StringBuilder turns = new StringBuilder();

    @Test
    void interleavesTheSidesAndTakesRatiosWithinRounds() throws Exception {
        bench.contest(Metric.rate("Reads", "reads/s"))
                .readshape(side("r", 1.0, 400.0, 900.0, 1_000.0))
                .peer("Peer", side("p", 9_999.0, 200.0, 100.0, 250.0), 4)
                .run();

        assertThat(turns).hasToString("prrpprrp");
        assertThat(report.toString(UTF_8)).isEqualToNormalizingWhitespace("""
                Reads (reads/s, median of 3)
                Readshape 900
                Peer 200 4.00x (2.00 to 9.00), goal 4.0x: met""");
    }

    @Test
    void aHigherCostMissesItsGoal() throws Exception {
        bench.contest(Metric.cost("Restart", "s"))
                .warmUps(0)
                .readshape(side("r", 4.0, 4.0, 4.0))
                .peer("Peer", side("p", 1.0, 1.0, 1.0), 2)
                .run();

        assertThat(report.toString(UTF_8)).contains("0.25x (0.25 to 0.25), goal 2.0x: MISSED");
    }

    @Test
    void aFigureOfZeroIsNoVictory() {
        Contest contest = bench.contest(Metric.cost("Restart", "s"))
                .readshape(side("r", 0.0))
                .peer("Peer", side("p", 1.0), 2);

        assertThatThrownBy(contest::run).hasMessageContaining("Readshape measured [0.0]");
        assertThat(report.size()).isZero();
    }

    private Trial side(String initial, Double... figures) {
        Iterator<Double> next = List.of(figures).iterator();
        return Trial.of(() -> {
            turns.append(initial);
            return next.next();
        });
    }
}
