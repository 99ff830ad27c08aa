package dev.readshape.bench.harness;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** The processor time of some processes and their children since a start, to the nanosecond. A thread that ends meanwhile is left out. */
public final class CpuMeter {
    private final List<Long> pids;
    private final Map<Path, Long> startNanos;

    private CpuMeter(List<Long> pids) throws IOException {
        this.pids = pids;
        startNanos = nanosByThread();
    }

    public static CpuMeter start(List<Long> pids) throws IOException {
        return new CpuMeter(pids);
    }

    public double seconds() throws IOException {
        return nanosByThread().entrySet().stream()
                        .mapToLong(thread -> thread.getValue() - startNanos.getOrDefault(thread.getKey(), 0L))
                        .sum()
                / 1e9;
    }

    private Map<Path, Long> nanosByThread() throws IOException {
        Map<Path, Long> nanos = new HashMap<>();
        for (long pid : pids) {
            ProcessHandle root = ProcessHandle.of(pid).orElseThrow();
            for (ProcessHandle process :
                    Stream.concat(Stream.of(root), root.descendants()).toList()) {
                File[] threads = new File("/proc/" + process.pid() + "/task").listFiles();
                for (File thread : Objects.requireNonNullElse(threads, new File[0])) {
                    Path file = thread.toPath().resolve("schedstat");
                    try {
                        nanos.put(file, Long.parseLong(Files.readString(file).split(" ", 2)[0]));
                    } catch (IOException e) {
                        if (thread.exists()) {
                            throw e;
                        }
                    }
                }
            }
        }
        return nanos;
    }
}
