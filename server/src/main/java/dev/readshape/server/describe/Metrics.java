package dev.readshape.server.describe;

import dev.readshape.engine.ProxyStatus;
import dev.readshape.engine.Status;
import dev.readshape.server.Traffic;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.instrumentation.jvm.JvmBufferPoolMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmGarbageCollectorMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmMemoryMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmThreadsMetrics;
import io.prometheus.metrics.instrumentation.jvm.ProcessMetrics;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import io.prometheus.metrics.model.snapshots.UnknownSnapshot;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One scrape, in Prometheus's text format. */
public final class Metrics {
    public static final String MEDIA_TYPE = PrometheusTextFormatWriter.CONTENT_TYPE;

    private static final String PREFIX = "readshape_";
    private static final double MILLIS_PER_SECOND = 1000;

    /** Loaded by the first scrape, so that a start does not pay for it. */
    private static final class Jvm {
        static final PrometheusRegistry REGISTRY = new PrometheusRegistry();

        static {
            JvmMemoryMetrics.builder().register(REGISTRY);
            JvmBufferPoolMetrics.builder().register(REGISTRY);
            JvmGarbageCollectorMetrics.builder().register(REGISTRY);
            JvmThreadsMetrics.builder().register(REGISTRY);
            ProcessMetrics.builder().register(REGISTRY);
        }
    }

    private final MetricSnapshots.Builder metrics = MetricSnapshots.builder();

    private Metrics() {}

    public static byte[] scrape(Status status, Traffic traffic) {
        Metrics scrape = new Metrics();
        scrape.addEngine(status);
        scrape.addShapes(status.shapes());
        scrape.addFigures(status.shapes());
        scrape.addTraffic(traffic);
        Optional.ofNullable(status.proxy()).ifPresent(scrape::addProxy);
        Jvm.REGISTRY.scrape().forEach(scrape.metrics::metricSnapshot);
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        try {
            PrometheusTextFormatWriter.create().write(text, scrape.metrics.build());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toByteArray();
    }

    private void addEngine(Status status) {
        Status.SourceStatus source = status.source();
        gauge("ready", "Whether /ready gives 200.", one(bit(status.ready())));
        gauge(
                "problems",
                "How many problems of each kind the status lists.",
                Stream.of(Status.Problem.Kind.values())
                        .map(Status.Problem.Kind::id)
                        .collect(Collectors.toMap(
                                kind -> Labels.of("kind", kind),
                                kind -> status.problems().stream()
                                        .filter(problem -> problem.kind().equals(kind))
                                        .count())));
        gauge("memory_bytes", "What the shapes take.", one(status.memoryBytes()));
        gauge("memory_budget_bytes", "What the shapes may take.", one(status.memoryBudgetBytes()));
        gauge("disk_problem", "Whether the data folder cannot be written.", one(bit(status.diskProblem() != null)));
        gauge("source_state", "1, under the source's present state.", Map.of(Labels.of("state", source.state()), 1));
        gauge(
                "source_lag_seconds",
                "How long the last mark took to arrive.",
                one(source.lagMillis() / MILLIS_PER_SECOND));
        gauge(
                "source_backlog",
                "What the source keeps for this instance.",
                Map.of(Labels.of("unit", source.backlogUnit()), source.backlog()));
        counter("source_changes", "Changed rows received.", one(source.changes()));
        counter("source_readings", "Transactions opened to read rows.", one(source.readings()));
        counter("source_rebuilt_groups", "Groups that deltas could not keep current.", one(source.rebuiltGroups()));
    }

    private void addShapes(List<Status.ShapeStatus> shapes) {
        gauge(
                "shape_state",
                "1, under the shape's present state.",
                shapes.stream()
                        .collect(Collectors.toMap(shape -> labels(shape).add("state", shape.state()), shape -> 1)));
        gauge(
                "query_strategy",
                "1, under the query's present strategy.",
                shapes.stream()
                        .filter(shape -> shape.strategy() != null)
                        .collect(Collectors.toMap(
                                shape -> Labels.of("shape", shape.name(), "strategy", shape.strategy()), shape -> 1)));
        gauge("shape_complete", "Whether all of it is in memory.", each(shapes, shape -> bit(shape.complete())));
        gauge("shape_needs_setup", "Whether setup must run again.", each(shapes, shape -> bit(shape.needsSetup())));
        gauge("shape_keys", "Keys in memory.", each(shapes, Status.ShapeStatus::keys));
        gauge(
                "shape_memory_bytes",
                "What the shape's views take. A shared view counts for each of its users.",
                each(shapes, Status.ShapeStatus::memoryBytes));
        gauge(
                "shape_awaiting_rebuild",
                "Groups that await a rebuild.",
                each(shapes, Status.ShapeStatus::awaitingRebuild));
        counter("shape_hits", "Reads answered from memory.", each(shapes, Status.ShapeStatus::hits));
        counter("shape_misses", "Reads that went to the source.", each(shapes, Status.ShapeStatus::misses));
    }

    /** A figure does not say whether it only grows, so it is left untyped. */
    private void addFigures(List<Status.ShapeStatus> shapes) {
        Map<String, UnknownSnapshot.Builder> byName = new HashMap<>();
        for (Status.ShapeStatus shape : shapes) {
            shape.figures()
                    .forEach((figure, value) -> byName.computeIfAbsent(
                                    snakeCase(shape.kind() + "_" + figure),
                                    name -> UnknownSnapshot.builder().name(PREFIX + name))
                            .dataPoint(UnknownSnapshot.UnknownDataPointSnapshot.builder()
                                    .labels(Labels.of("shape", shape.name()))
                                    .value(value.doubleValue())
                                    .build()));
        }
        byName.values().forEach(metric -> metrics.metricSnapshot(metric.build()));
    }

    private void addProxy(ProxyStatus proxy) {
        gauge("proxy_sessions", "Clients that are logged in through the proxy.", one(proxy.sessions()));
        gauge("proxy_adopted_statements", "Statements that are held.", one(proxy.adopted()));
        gauge(
                "proxy_consistency",
                "1, under the proxy's present consistency.",
                Map.of(Labels.of("consistency", proxy.consistency()), 1));
        counter("proxy_calls", "Statements of any kind that have been run through the proxy.", one(proxy.calls()));
        counter("proxy_hits", "Reads that the proxy has answered from memory.", one(proxy.fromMemory()));
        gauge(
                "proxy_saved_seconds",
                "An estimate of what those would have taken at the source.",
                one(proxy.savedMillis() / MILLIS_PER_SECOND));
    }

    private void addTraffic(Traffic traffic) {
        counter(
                "http_responses",
                "HTTP responses, by class of status.",
                Stream.of(2, 3, 4, 5)
                        .collect(Collectors.toMap(
                                digit -> Labels.of("status", digit + "xx"),
                                digit -> traffic.httpResponses(digit).sum())));
        counter(
                "redis_commands",
                "Commands on the Redis port.",
                one(traffic.redisCommands().sum()));
        gauge(
                "connections",
                "Open connections on all ports.",
                one(traffic.connections().used()));
        gauge(
                "event_streams",
                "Open streams of live documents and queries.",
                one(traffic.eventReaders().used()));
        gauge(
                "held_request_bytes",
                "Requests that are incomplete or unanswered.",
                one(traffic.input().used()));
        gauge(
                "unread_answer_bytes",
                "Answers that clients are behind on.",
                one(traffic.output().used()));
    }

    private void gauge(String name, String help, Map<Labels, ? extends Number> values) {
        GaugeSnapshot.Builder gauge =
                GaugeSnapshot.builder().name(PREFIX + name).help(help);
        values.forEach((labels, value) -> gauge.dataPoint(GaugeSnapshot.GaugeDataPointSnapshot.builder()
                .labels(labels)
                .value(value.doubleValue())
                .build()));
        metrics.metricSnapshot(gauge.build());
    }

    private void counter(String name, String help, Map<Labels, ? extends Number> values) {
        CounterSnapshot.Builder counter =
                CounterSnapshot.builder().name(PREFIX + name).help(help);
        values.forEach((labels, value) -> counter.dataPoint(CounterSnapshot.CounterDataPointSnapshot.builder()
                .labels(labels)
                .value(value.doubleValue())
                .build()));
        metrics.metricSnapshot(counter.build());
    }

    private static Map<Labels, Number> one(Number value) {
        return Map.of(Labels.EMPTY, value);
    }

    private static Map<Labels, Long> each(List<Status.ShapeStatus> shapes, ToLongFunction<Status.ShapeStatus> value) {
        return shapes.stream().collect(Collectors.toMap(Metrics::labels, value::applyAsLong));
    }

    private static Labels labels(Status.ShapeStatus shape) {
        return Labels.of("shape", shape.name(), "kind", shape.kind());
    }

    private static int bit(boolean value) {
        return value ? 1 : 0;
    }

    private static String snakeCase(String name) {
        return name.replaceAll("(?=\\p{Upper})|\\W", "_").toLowerCase(Locale.ROOT);
    }
}
