package dev.readshape.bench.harness;

import java.io.PrintStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One run of the benchmarks: its options, and the fixtures that its comparisons share. */
public final class Bench implements AutoCloseable {
    /** Something that is slow to prepare, such as generated data, and lasts until the run ends. */
    public interface Fixture extends AutoCloseable {
        @Override
        void close();
    }

    private final @Nullable Integer scale;
    private final int rounds;
    private final PrintStream out;
    private final List<Figure> figures = new ArrayList<>();
    private final Map<String, Fixture> fixtures = new HashMap<>();
    private final Deque<Fixture> newestFirst = new ArrayDeque<>();

    public Bench(@Nullable Integer scale, int rounds, PrintStream out) {
        this.scale = scale;
        this.rounds = rounds;
        this.out = out;
    }

    /** The size that {@code --scale} asks for, or else the comparison's usual one. */
    public int scale(int usual) {
        return Objects.requireNonNullElse(scale, usual);
    }

    /** Where results are printed. */
    public PrintStream out() {
        return out;
    }

    public Contest contest(Metric... metrics) {
        return new Contest(List.of(metrics), rounds, out, figures::add);
    }

    /** The figures of the contests that have ended since the last call. */
    public List<Figure> takeFigures() {
        List<Figure> taken = List.copyOf(figures);
        figures.clear();
        return taken;
    }

    /** The fixture of this name, created at first use. */
    public <T extends Fixture> T fixture(String name, Class<T> type, Supplier<T> create) {
        Fixture fixture = fixtures.get(name);
        if (fixture == null) {
            fixture = create.get();
            fixtures.put(name, fixture);
            newestFirst.push(fixture);
        }
        return type.cast(fixture);
    }

    @Override
    public void close() {
        newestFirst.forEach(Fixture::close);
    }
}
