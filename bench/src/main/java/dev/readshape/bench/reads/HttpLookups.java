package dev.readshape.bench.reads;

import dev.readshape.bench.harness.Bench;
import dev.readshape.bench.harness.Comparison;
import dev.readshape.bench.harness.Machine;
import dev.readshape.bench.harness.Metric;
import dev.readshape.bench.harness.Trial;
import dev.readshape.bench.parcels.Parcels;
import dev.readshape.bench.parcels.Source;
import dev.readshape.testkit.ReadshapeProcess;

/** Look-ups by random key on one core, beside PostgreSQL joining the document and PostgreSQL holding it ready. */
public final class HttpLookups implements Comparison {
    private static final int SECONDS = 5;

    /** On one core the JIT compiler competes with the requests, and takes this long to finish. */
    private static final int COMPILE_SECONDS = 20;

    @Override
    public String name() {
        return "http";
    }

    @Override
    public void run(Bench bench) throws Exception {
        Source source = Source.of(bench);
        String allCores = Machine.coresOf(source.pid());
        try (Parcels parcels = source.parcels(bench.scale(300_000));
                ReadshapeProcess readshape = parcels.setUpReadshape()) {
            createRelations(parcels);
            readshape.onCores(Machine.SERVER_CORE).serve();
            Machine.confine(source.pid(), Machine.SERVER_CORE);
            LoadGenerator load = new LoadGenerator(parcels);
            load.wrkPerSecond(readshape.http(), COMPILE_SECONDS);

            String work = "Look-ups among %,d documents, one core".formatted(parcels.shipments());
            bench.contest(Metric.rate(work, "look-ups/s"))
                    .readshape(Trial.of(() -> {
                        parcels.checkSample(readshape);
                        return load.wrkPerSecond(readshape.http(), SECONDS);
                    }))
                    .peer("PostgreSQL join", postgres(parcels, "joined", SECONDS), 15)
                    .peer("PostgreSQL document table", postgres(parcels, "stored", SECONDS), 6)
                    .run();
        } finally {
            Machine.confine(source.pid(), allCores);
        }
    }

    static void createRelations(Parcels parcels) {
        parcels.database().execute("CREATE VIEW joined AS " + Parcels.DOCUMENTS);
        parcels.database()
                .execute("CREATE TABLE stored AS TABLE joined; ALTER TABLE stored ADD PRIMARY KEY (tracking_no)");
        parcels.database().execute("VACUUM (FREEZE, ANALYZE) stored");
        parcels.database().execute("CHECKPOINT");
    }

    static Trial postgres(Parcels parcels, String relation, int seconds) {
        String query = "SELECT document FROM " + relation + " WHERE tracking_no = ?";
        LoadGenerator load = new LoadGenerator(parcels);
        int connections = load.bestConnections(relation);
        return Trial.of(() -> {
            parcels.checkSample(trackingNo -> parcels.database().string(query, trackingNo));
            return load.pgbenchPerSecond(relation, connections, seconds);
        });
    }
}
