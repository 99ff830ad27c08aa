package dev.readshape.bench;

import com.google.common.reflect.ClassPath;
import dev.readshape.bench.harness.Bench;
import dev.readshape.bench.harness.Comparison;
import dev.readshape.bench.harness.Machine;
import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Exit status: 0 measured, whether or not the goals are met; 1 a comparison failed; 2 wrong call. */
@Command(name = "bench/run", description = "Measures Readshape beside its peers.")
public final class Main implements Callable<Integer> {
    private static final int SMALLEST_SCALE = 1_000;

    @Parameters(paramLabel = "NAME", description = "Comparisons to run. Default: all.")
    private List<String> names = new ArrayList<>();

    @Option(names = "--scale", paramLabel = "N", description = "Size of the data. Default: each comparison's own.")
    private @Nullable Integer scale;

    @Option(names = "--rounds", paramLabel = "N", description = "Measured rounds. Default: ${DEFAULT-VALUE}.")
    private int rounds = 3;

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
        CommandLine command = new CommandLine(new Main());
        command.getCommandSpec().usageMessage().footer("%nComparisons: " + known());
        System.exit(command.execute(args));
    }

    @Override
    public Integer call() {
        Map<String, Comparison> all = comparisons();
        if (!all.keySet().containsAll(names)) {
            names.removeAll(all.keySet());
            System.err.println("No comparison is called " + names.get(0) + ". Choose from: " + known());
            return 2;
        }
        if (rounds < 1 || (scale != null && scale < SMALLEST_SCALE)) {
            System.err.println("--rounds must be at least 1, and --scale at least " + SMALLEST_SCALE);
            return 2;
        }
        PrintStream out = System.out;
        out.println(Machine.describe());
        List<String> failed = new ArrayList<>();
        try (Bench bench = new Bench(scale, rounds, out)) {
            all.forEach((name, comparison) -> {
                if ((names.isEmpty() || names.contains(name)) && !run(name, comparison, bench)) {
                    failed.add(name);
                }
            });
        }
        return failed.isEmpty() ? 0 : 1;
    }

    private static boolean run(String name, Comparison comparison, Bench bench) {
        System.out.println("\n== " + name);
        try {
            comparison.run(bench);
            return true;
        } catch (Exception e) {
            System.out.println("FAILED: " + e);
            return false;
        }
    }

    private static String known() {
        return String.join(", ", comparisons().keySet());
    }
}
