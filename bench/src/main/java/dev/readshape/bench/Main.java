package dev.readshape.bench;

import com.google.common.base.Throwables;
import com.google.common.reflect.ClassPath;
import dev.readshape.bench.harness.Bench;
import dev.readshape.bench.harness.Comparison;
import dev.readshape.bench.harness.Machine;
import dev.readshape.bench.harness.Stopwatch;
import dev.readshape.bench.results.Charts;
import dev.readshape.bench.results.Recording;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Exit status: 0 measured, whether or not the goals are met; 1 a comparison failed; 2 wrong call. */
@Command(name = "bench/run", description = "Measures Readshape beside its peers.")
public final class Main implements Callable<Integer> {
    private static final int SMALLEST_SCALE = 1_000;

    private final Map<String, Comparison> all = comparisons();

    @Parameters(paramLabel = "NAME", description = "Comparisons to run. Default: all but full and schema.")
    private List<String> names = new ArrayList<>();

    @Option(names = "--scale", paramLabel = "N", description = "Size of the data. Default: each comparison's own.")
    private @Nullable Integer scale;

    @Option(names = "--rounds", paramLabel = "N", description = "Measured rounds. Default: ${DEFAULT-VALUE}.")
    private int rounds = 3;

    @Option(names = "--no-record", description = "Leaves bench/results as it is.")
    private boolean unrecorded;

    @Option(names = "--charts", description = "Runs nothing, and draws bench/results into docs/images.")
    private boolean charts;

    @Option(names = "--help", usageHelp = true, description = "Shows this help.")
    boolean help;

    private static Map<String, Comparison> comparisons() {
        Map<String, Comparison> byName = new TreeMap<>();
        try {
            for (ClassPath.ClassInfo found : ClassPath.from(Main.class.getClassLoader())
                    .getTopLevelClassesRecursive(Main.class.getPackageName())) {
                Class<?> type = found.load();
                if (Comparison.class.isAssignableFrom(type) && !type.isInterface()) {
                    Comparison comparison =
                            type.asSubclass(Comparison.class).getConstructor().newInstance();
                    byName.put(comparison.name(), comparison);
                }
            }
        } catch (IOException | ReflectiveOperationException e) {
            throw new IllegalStateException("cannot list the comparisons", e);
        }
        return byName;
    }

    public static void main(String[] args) {
        Logger.getLogger("").setLevel(Level.WARNING);
        Main main = new Main();
        CommandLine command = new CommandLine(main);
        main.all.forEach((name, comparison) -> {
            if (comparison.getClass().isAnnotationPresent(Command.class)) {
                command.addMixin(name, comparison);
            }
        });
        command.getCommandSpec().usageMessage().footer("%nComparisons: " + main.known());
        System.exit(command.execute(args));
    }

    @Override
    public Integer call() throws IOException {
        if (charts) {
            Charts.draw(root()).forEach(System.out::println);
            return 0;
        }
        if (!all.keySet().containsAll(names)) {
            names.removeAll(all.keySet());
            System.err.println("No comparison is called " + names.get(0) + ". Choose from: " + known());
            return 2;
        }
        if (rounds < 1 || (scale != null && scale < SMALLEST_SCALE)) {
            System.err.println("--rounds must be at least 1, and --scale at least " + SMALLEST_SCALE);
            return 2;
        }
        String machine = Machine.describe();
        System.out.println(machine);
        boolean failed = false;
        PrintStream out = System.out;
        try (Bench bench = new Bench(scale, rounds, out)) {
            for (Comparison comparison : all.values()) {
                if (names.isEmpty() ? !comparison.runsOnlyWhenNamed() : names.contains(comparison.name())) {
                    failed |= !run(comparison, bench, machine);
                }
            }
        }
        return failed ? 1 : 0;
    }

    private boolean run(Comparison comparison, Bench bench, String machine) {
        String name = comparison.name();
        System.out.println("\n== " + name);
        try {
            Stopwatch stopwatch = Stopwatch.start();
            comparison.run(bench);
            System.err.printf("  %s took %.0f s%n", name, stopwatch.seconds());
            if (!unrecorded && !comparison.isPartial()) {
                String command =
                        "bench/run " + name + (scale == null ? "" : " --scale " + scale) + " --rounds " + rounds;
                new Recording(command, machine, bench.takeFigures()).write(Recording.file(root(), name));
            }
            return true;
        } catch (Exception e) {
            bench.takeFigures();
            System.out.println("FAILED: " + Throwables.getCausalChain(e));
            return false;
        }
    }

    private static Path root() {
        return Path.of(System.getProperty("readshape.root"));
    }

    private String known() {
        return String.join(", ", all.keySet());
    }
}
