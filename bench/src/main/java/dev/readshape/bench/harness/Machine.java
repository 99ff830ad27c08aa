package dev.readshape.bench.harness;

import dev.readshape.testkit.Child;
import dev.readshape.testkit.PostgresServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The Linux machine that the benchmarks run on. */
public final class Machine {
    /** Where a comparison says "one core", the server has this one. */
    public static final String SERVER_CORE = "0";

    /** The load generator's core in such a comparison. */
    public static final String CLIENT_CORE = "1";

    private Machine() {}

    /** The hardware and the versions, on one line. */
    public static String describe() {
        return String.format(
                Locale.ROOT,
                "%d cores (%s, %s), %.0f GiB; JDK %s, PostgreSQL %s, Redis %s",
                Runtime.getRuntime().availableProcessors(),
                find("Model name:\\s*(.+)", output("env", "LC_ALL=C", "lscpu")),
                System.getProperty("os.arch"),
                Double.parseDouble(find("MemTotal:\\s*(\\d+)", read("/proc/meminfo"))) / (1 << 20),
                System.getProperty("java.version"),
                find("\\) (\\S+)", output(PostgresServer.program("postgres").toString(), "--version")),
                find("v=(\\S+)", output("redis-server", "--version")));
    }

    public static long residentBytes(long pid) {
        return statusBytes(pid, "VmRSS");
    }

    /** The most that a process has had resident since it started. */
    public static long peakResidentBytes(long pid) {
        return statusBytes(pid, "VmHWM");
    }

    /** What a JVM's heap holds after a full collection. */
    public static long liveHeapBytes(long pid) {
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        return Long.parseLong(find("Total\\s+\\d+\\s+(\\d+)", output(jcmd, Long.toString(pid), "GC.class_histogram")));
    }

    /** A process's processor time, to 10 ms. Its threads' own counts are finer, but end with the threads. */
    public static double cpuSeconds(long pid) {
        return ProcessHandle.of(pid)
                        .orElseThrow()
                        .info()
                        .totalCpuDuration()
                        .orElseThrow()
                        .toNanos()
                / 1e9;
    }

    /** The cores that a process may run on, as {@link #confine} takes them. */
    public static String coresOf(long pid) {
        return find("Cpus_allowed_list:\\s*(\\S+)", read("/proc/" + pid + "/status"));
    }

    /** Moves a running process, and those that it starts from now on, to the given cores. */
    public static void confine(long pid, String cores) {
        output("taskset", "--all-tasks", "--cpu-list", "--pid", cores, Long.toString(pid));
    }

    /** The first group of a pattern that a program's output must contain. */
    public static String find(String regex, String output) {
        Matcher matcher = Pattern.compile(regex).matcher(output);
        if (!matcher.find()) {
            throw new IllegalStateException("nothing matches " + regex + " in:\n" + output);
        }
        return matcher.group(1);
    }

    private static long statusBytes(long pid, String field) {
        return Long.parseLong(find(field + ":\\s*(\\d+) kB", read("/proc/" + pid + "/status"))) * 1024;
    }

    private static String output(String... command) {
        return Child.run(List.of(command)).orThrow();
    }

    private static String read(String file) {
        try {
            return Files.readString(Path.of(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
