package dev.readshape.bench.results;

import dev.readshape.bench.harness.Figure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Draws the charts of docs/performance.md from the recorded figures. */
public final class Charts {
    /** The figures of some comparisons, against the peers that it shows. */
    private record Topic(String file, String title, Predicate<Figure> shows, List<String> comparisons) {
        Topic(String file, String title, String... comparisons) {
            this(file, title, figure -> true, List.of(comparisons));
        }
    }

    private static final List<Topic> TOPICS = List.of(
            new Topic("reading", "Reading", "http", "resp", "embedded", "list", "search", "pricing", "tenants"),
            new Topic(
                    "queries",
                    "Queries, beside prepared SQL",
                    figure -> figure.goal().isPresent(),
                    List.of("queries")),
            new Topic(
                    "source",
                    "Reads that need the source",
                    figure -> figure.goal().isPresent(),
                    List.of("source", "list-write")),
            new Topic("proxy", "Through the proxy", "proxy", "proxy-connections"),
            new Topic("changes", "Following changes", "backlog", "latency", "capture", "sinks", "kafka-pipeline"),
            new Topic("storage", "Memory, loading and restarts", "memory", "load", "restart", "budget", "checkpoint"),
            new Topic("writing", "Writing", "appends", "counters", "prevayler"),
            new Topic(
                    "features", "One call at a time, beside the query", Charts::isBesidePostgres, List.of("features")),
            new Topic("awkward", "The awkward cases, beside the query", Charts::isBesidePostgres, List.of("awkward")),
            new Topic(
                    "growth",
                    "Ten times the rows, and ten times the shapes",
                    figure -> !figure.peer().equals("SQL"),
                    List.of("schema", "shapes")),
            new Topic("full", "The parcel service at full size, and at rest", "full", "idle"));

    private Charts() {}

    /** Leaves out the comparisons that have never been run, and returns the files written. */
    public static List<Path> draw(Path root) throws IOException {
        List<Path> written = new ArrayList<>();
        for (Topic topic : TOPICS) {
            List<Figure> figures = new ArrayList<>();
            Set<String> machines = new LinkedHashSet<>();
            for (String comparison : topic.comparisons()) {
                Path file = Recording.file(root, comparison);
                if (Files.exists(file)) {
                    Recording recording = Recording.read(file);
                    recording.figures().stream().filter(topic.shows()).forEach(figures::add);
                    machines.add(recording.machine());
                }
            }
            if (!figures.isEmpty()) {
                Path image = root.resolve("docs/images/speed-" + topic.file() + ".svg");
                written.add(Files.writeString(image, new RatioChart(figures).svg(topic.title(), machines)));
            }
        }
        return written;
    }

    private static boolean isBesidePostgres(Figure figure) {
        return figure.peer().equals("SQL") && figure.work().endsWith("PostgreSQL");
    }
}
