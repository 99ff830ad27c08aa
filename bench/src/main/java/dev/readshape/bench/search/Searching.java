package dev.readshape.bench.search;

import dev.readshape.bench.harness.Bench;
import dev.readshape.bench.harness.Comparison;
import dev.readshape.bench.harness.Machine;
import dev.readshape.bench.harness.Metric;
import dev.readshape.bench.parcels.Parcels;
import dev.readshape.bench.parcels.Source;
import dev.readshape.examples.shipments.Shipments;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.Http;
import dev.readshape.testkit.ReadshapeProcess;
import java.util.List;

/** The best ten documents for some words, on one core, beside a table of ready documents under a GIN index. */
public final class Searching implements Comparison {
    private static final int SECONDS = 1;
    private static final int COMPILE_SECONDS = 8;

    /** On one core, more connections cost PostgreSQL more than they add. */
    private static final int CONNECTIONS = 3;

    private static final String SEARCH = "    search: [tracking_no, destination, seller.name, steps.location]\n";

    /** PostgreSQL would read the dash in a tracking number as a minus sign. */
    private static final String SEARCHED = """
            CREATE TABLE searched AS
            SELECT tracking_no, document, to_tsvector('simple', concat_ws(' ',
                replace(tracking_no, '-', ' '), d ->> 'destination', d -> 'seller' ->> 'name',
                (SELECT string_agg(step ->> 'location', ' ')
                 FROM jsonb_path_query(d, '$.steps[*]') step))) AS words
            FROM (%s) q, LATERAL (SELECT document::jsonb AS d OFFSET 0) parsed;
            CREATE INDEX ON searched USING gin (words)""".formatted(Parcels.DOCUMENTS);

    @Override
    public String name() {
        return "search";
    }

    @Override
    public void run(Bench bench) throws Exception {
        Source source = Source.of(bench);
        String allCores = Machine.coresOf(source.pid());
        try (Parcels parcels = source.parcels(bench.scale(100_000));
                ReadshapeProcess readshape = parcels.setUpReadshape().model(Shipments.model() + SEARCH)) {
            Database database = parcels.database();
            database.execute(SEARCHED);
            database.execute("VACUUM (FREEZE, ANALYZE) searched");
            // A plan made for any words might otherwise pass over the index.
            database.execute("ALTER DATABASE %s SET enable_seqscan = off".formatted(database.name()));
            database.execute("CHECKPOINT");
            List<Workload> workloads = List.of(
                    Workload.of(database, "a tracking number", "substr(d ->> 'tracking_no', 4)"),
                    Workload.of(database, "a postcode and a city", "d ->> 'destination'"),
                    Workload.of(database, "a city", "split_part(d ->> 'destination', ' ', 2)"));
            readshape.onCores(Machine.SERVER_CORE).serve();
            Machine.confine(source.pid(), Machine.SERVER_CORE);
            Http http = readshape.http();
            for (Workload workload : workloads) {
                workload.check(http, database);
                workload.wrkPerSecond(http, COMPILE_SECONDS);
            }

            bench.contest(workloads.stream()
                            .map(each -> Metric.rate(
                                    "Search of %,d documents for %s, one core"
                                            .formatted(parcels.shipments(), each.title()),
                                    "searches/s"))
                            .toArray(Metric[]::new))
                    .readshape(() -> workloads.stream()
                            .map(each -> each.wrkPerSecond(http, SECONDS))
                            .toList())
                    .peer(
                            "PostgreSQL, GIN",
                            () -> workloads.stream()
                                    .map(each -> each.pgbenchPerSecond(database, CONNECTIONS, SECONDS))
                                    .toList(),
                            2,
                            2,
                            2)
                    .warmUps(0)
                    .run();
        } finally {
            Machine.confine(source.pid(), allCores);
        }
    }
}
