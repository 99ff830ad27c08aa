package dev.readshape.bench.harness;

/**
 * One named entry of {@code bench/run}. It prepares its sides, runs one or more contests, and closes what it started.
 * One that is marked as a picocli {@code @Command} adds its options to those of {@code bench/run}.
 *
 * <pre>{@code
 * bench.contest(Metric.rate("Replay", "commands/s"))
 *         .readshape(Trial.of(ours::replayPerSecond))
 *         .peer("Prevayler 2.6", Trial.of(theirs::replayPerSecond), 10)
 *         .run();
 * }</pre>
 */
public interface Comparison {
    /** What {@code bench/run} calls it. Every public class that implements this interface is found. */
    String name();

    /** Whether it is left out of a run that names none. */
    default boolean runsOnlyWhenNamed() {
        return false;
    }

    /** Whether its options have cut it down, so that its figures must not replace the recorded ones. */
    default boolean isPartial() {
        return false;
    }

    void run(Bench bench) throws Exception;
}
