package dev.readshape.bench.storage;

import static java.util.stream.Collectors.joining;

import dev.readshape.bench.harness.Bench;
import dev.readshape.bench.harness.Comparison;
import dev.readshape.bench.harness.Metric;
import dev.readshape.bench.harness.Stopwatch;
import dev.readshape.bench.harness.Trial;
import dev.readshape.bench.parcels.Parcels;
import dev.readshape.bench.parcels.Source;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.ReadshapeProcess;
import java.util.List;
import java.util.stream.IntStream;

/** From {@code serve} with no data folder until ready, beside PostgreSQL building a table of the same documents. */
public final class FirstLoad implements Comparison {
    @Override
    public String name() {
        return "load";
    }

    @Override
    public void run(Bench bench) throws Exception {
        try (Parcels parcels = Source.of(bench).parcels(bench.scale(1_000_000))) {
            int cores = Runtime.getRuntime().availableProcessors();
            String work = "First load of %,d documents, JVM start included".formatted(parcels.shipments());
            bench.contest(Metric.rate(work, "documents/s"))
                    .readshape(Trial.of(() -> readshape(parcels)))
                    .peer("CREATE TABLE AS", Trial.of(() -> createTableAs(parcels, 1)), 2)
                    // PostgreSQL runs no subquery with a LIMIT in parallel, so using every core takes a session each.
                    .peer("The same, a session per core", Trial.of(() -> createTableAs(parcels, cores)), 2)
                    .run();
        }
    }

    private static double readshape(Parcels parcels) {
        try (ReadshapeProcess readshape = parcels.setUpReadshape()) {
            Stopwatch stopwatch = Stopwatch.start();
            readshape.serve();
            double seconds = stopwatch.seconds();
            parcels.checkSample(readshape);
            readshape.stop();
            readshape.run("teardown").orThrow();
            return parcels.shipments() / seconds;
        }
    }

    private static double createTableAs(Parcels parcels, int sessions) {
        Database database = parcels.database();
        List<Integer> parts = IntStream.range(0, sessions).boxed().toList();
        Stopwatch stopwatch = Stopwatch.start();
        parts.parallelStream()
                .forEach(part -> database.execute("CREATE TABLE part_%d AS %s WHERE s.seller_id %% %d = %d"
                        .formatted(part, Parcels.DOCUMENTS, sessions, part)));
        double seconds = stopwatch.seconds();

        String all = parts.stream().map(part -> "TABLE part_" + part).collect(joining(" UNION ALL ", "(", ") parts"));
        long rows = database.number("SELECT count(*) FROM " + all);
        Trial.check(rows == parcels.shipments(), "PostgreSQL stored " + rows + " documents");
        String last = parcels.lastTrackingNo();
        parcels.check(last, database.string("SELECT document FROM " + all + " WHERE tracking_no = ?", last));
        parts.forEach(part -> database.execute("DROP TABLE part_" + part));
        return parcels.shipments() / seconds;
    }
}
