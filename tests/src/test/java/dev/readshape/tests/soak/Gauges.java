package dev.readshape.tests.soak;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.plan.work.Waits;
import dev.readshape.testkit.Child;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * Watches what one server takes while there are no faults. The first quarter of the samples is a warm-up. From the second
 * quarter to the last, no gauge's median may rise by more than its slack.
 */
final class Gauges {
    static final int FEWEST_SAMPLES = 4;

    private static final long MEGABYTE = 1_000_000;
    /** A journal grows until its checkpoint, which is due after ten minutes, so its age is judged and not its size. */
    private static final Duration LONGEST_JOURNAL_LIFE = Duration.ofMinutes(11);
    /** A smaller journal is not worth a checkpoint. */
    private static final long IDLE_JOURNAL_BYTES = 2 * MEGABYTE;

    private record Gauge(String name, long slack, LongSupplier reading, List<Long> samples) {
        long median(int quarter) {
            List<Long> part = samples.subList(samples.size() * quarter / 4, samples.size() * (quarter + 1) / 4);
            return part.stream().sorted().toList().get(part.size() / 2);
        }
    }

    private final Site site;
    private final List<Gauge> gauges = new ArrayList<>();
    private final Map<File, Long> journalDeadlines = new HashMap<>();
    private String metrics = "";

    Gauges(Site site) {
        this.site = site;
        add("resident bytes", 48 * MEGABYTE, () -> metric("process_resident_memory_bytes"));
        add("live heap bytes", 4 * MEGABYTE, () -> metric("jvm_memory_pool_collection_used_bytes"));
        add("buffer bytes", 8 * MEGABYTE, () -> metric("jvm_buffer_pool_used_bytes"));
        add("shapes' bytes", MEGABYTE, () -> metric("readshape_memory_bytes"));
        add("threads", 8, () -> metric("jvm_threads_current"));
        add("open files", 16, () -> metric("process_open_fds"));
        add(
                "data folder's bytes, without journals",
                2 * MEGABYTE,
                () -> files("")
                        .filter(file -> !file.getName().startsWith("journal-"))
                        .mapToLong(File::length)
                        .sum());
        if (site.postgres == null) {
            add("write-ahead log's bytes", 8 * MEGABYTE, () -> new File(site.database.name() + "-wal").length());
        } else {
            add(
                    "bytes of log that the slot holds",
                    8 * MEGABYTE,
                    () -> site.database.number("SELECT pg_current_wal_lsn() - restart_lsn FROM pg_replication_slots"));
            add(
                    "connections to the source",
                    8,
                    () -> site.database.number(
                            "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'readshape'"));
        }
    }

    void sample() {
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        Child.run(List.of(jcmd, Long.toString(site.server.process.pid()), "GC.run"))
                .orThrow();
        metrics = site.server.http.get("/metrics").orThrow();
        gauges.forEach(gauge -> gauge.samples().add(gauge.reading().getAsLong()));
        files("journal-").forEach(journal -> {
            long deadline = journalDeadlines.computeIfAbsent(journal, unseen -> Waits.deadline(LONGEST_JOURNAL_LIFE));
            assertThat(Waits.hasPassed(deadline) && journal.length() > IDLE_JOURNAL_BYTES)
                    .as("%s has outlived its checkpoint", journal)
                    .isFalse();
        });
    }

    String table() {
        return gauges.stream()
                .map(gauge -> "%n%,14d %,14d %,14d  %s"
                        .formatted(gauge.median(1), gauge.median(3), gauge.slack(), gauge.name()))
                .collect(joining("", "%s%n%14s %14s %14s".formatted(site.name, "earlier", "later", "may rise by"), ""));
    }

    void assertFlat() {
        gauges.forEach(gauge -> assertThat(gauge.median(3) - gauge.median(1))
                .as("on %s, the rise in %s over %s", site.name, gauge.name(), gauge.samples())
                .isLessThanOrEqualTo(gauge.slack()));
    }

    private void add(String name, long slack, LongSupplier reading) {
        gauges.add(new Gauge(name, slack, reading, new ArrayList<>()));
    }

    /** The sum over the metric's labels. */
    private long metric(String name) {
        return metrics.lines()
                .filter(line -> line.startsWith(name + " ") || line.startsWith(name + "{"))
                .map(line -> (long) Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .reduce(Long::sum)
                .orElseThrow(() -> new AssertionError("there is no metric " + name));
    }

    private Stream<File> files(String prefix) {
        return below(site.server.dataFolder().toFile())
                .filter(file -> file.getName().startsWith(prefix));
    }

    /** Unlike a walk, it bears files that go meanwhile. */
    private static Stream<File> below(File file) {
        File[] children = file.listFiles();
        return children == null ? Stream.of(file) : Stream.of(children).flatMap(Gauges::below);
    }
}
