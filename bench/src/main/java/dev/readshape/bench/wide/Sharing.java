package dev.readshape.bench.wide;

import static java.util.stream.Collectors.joining;

import dev.readshape.bench.harness.Bench;
import dev.readshape.bench.harness.Comparison;
import dev.readshape.bench.harness.Metric;
import dev.readshape.bench.harness.Trial;
import dev.readshape.examples.shipments.Shipments;
import dev.readshape.testkit.Await;
import dev.readshape.testkit.Database;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Twenty shapes over the same rows beside one: what they hold, and the server's processor time for a changed row. */
public final class Sharing implements Comparison {
    private static final int SHAPES = 20;
    private static final double GOAL = 1 / 1.2;
    private static final int TRANSACTIONS = 2_000;
    private static final int ROWS_EACH = 25;
    private static final String SHAPE =
            "  shape%s: {from: shipment, fields: [destination, own%1$s: tariff, seller: {one: seller, value: name}, events: {count: event}, steps: {many: event, order: seq desc, limit: 3, fields: [seq, state]}]}\n";

    @Override
    public String name() {
        return "sharing";
    }

    @Override
    public void run(Bench bench) throws Exception {
        int shipments = bench.scale(50_000);
        for (Database.Kind kind : Database.Kind.values()) {
            try (Subject many = subject(bench, kind, shipments, SHAPES);
                    Subject one = subject(bench, kind, shipments, 1)) {
                many.serve();
                one.serve();
                String work = ", 20 shapes, " + Sizes.name(kind);
                bench.contest(Metric.cost("Held" + work, "MB"), Metric.cost("A changed row" + work, "µs of CPU"))
                        .warmUps(3)
                        .readshape(() -> change(many, shipments))
                        .peer("One shape", () -> change(one, shipments), GOAL, GOAL)
                        .run();
            }
        }
    }

    private static Subject subject(Bench bench, Database.Kind kind, int shipments, int shapes) throws SQLException {
        String model = IntStream.rangeClosed(1, shapes)
                .mapToObj(SHAPE::formatted)
                .collect(joining("", "source: ${DATABASE_URL}\ndocuments:\n", ""));
        return new Subject(ParcelSql.database(bench, kind, shipments), model, shapes);
    }

    private static List<Double> change(Subject subject, int shipments) throws IOException, SQLException {
        ProcessHandle server = ProcessHandle.of(subject.readshape.pid()).orElseThrow();
        Duration before = server.info().totalCpuDuration().orElseThrow();
        String last = "";
        int seq = 0;
        for (int i = 0; i < TRANSACTIONS; i++) {
            seq = Shipments.EVENTS_PER_SHIPMENT + subject.numbers.incrementAndGet();
            long first = Subject.pick(seq, shipments - ROWS_EACH);
            last = "TR-" + first;
            subject.sql.commit(LongStream.range(first, first + ROWS_EACH)
                    .mapToObj("'TR-%s'"::formatted)
                    .collect(joining(
                            ", ",
                            "INSERT INTO event SELECT tracking_no, %s, 'returned', 'Hub', created_at FROM shipment WHERE tracking_no IN ("
                                    .formatted(seq),
                            ")")));
        }
        String document = subject.get("/v1/documents/shape%s/%s?fresh=true".formatted(subject.size, last));
        Trial.check(document.contains("\"seq\":" + seq), document + " lacks the last event");
        Await.until(
                "nothing awaits a rebuild",
                () -> subject.status().at("/shapes/0/awaitingRebuild").asLong() == 0);
        Duration spent = server.info().totalCpuDuration().orElseThrow().minus(before);
        return List.of(
                subject.status().get("memoryBytes").asDouble() / 1e6,
                spent.toNanos() / 1e3 / (TRANSACTIONS * ROWS_EACH));
    }
}
