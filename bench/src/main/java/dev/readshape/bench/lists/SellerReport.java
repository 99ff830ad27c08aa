package dev.readshape.bench.lists;

import dev.readshape.bench.harness.Bench;
import dev.readshape.bench.harness.Comparison;
import dev.readshape.bench.harness.LoadTools;
import dev.readshape.bench.harness.Machine;
import dev.readshape.bench.harness.Metric;
import dev.readshape.bench.harness.Trial;
import dev.readshape.bench.parcels.Parcels;
import dev.readshape.bench.parcels.Source;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.ReadshapeProcess;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;

/** Filters, groups and sums one seller's 3,000 shipments, on one core. */
public final class SellerReport implements Comparison {
    private static final int SECONDS = 3;
    private static final int COMPILE_SECONDS = 12;
    private static final String MODEL = """
            source: ${DATABASE_URL}
            lists:
              shipments: {from: shipment, partition: seller_id, fields: [tariff, weight_g, created_at]}""";
    private static final String QUERY = "?select=tariff,n:count(),grams:weight_g.sum()&weight_g=gte.500&order=tariff";
    private static final String SQL =
            "SELECT tariff, count(*) AS n, sum(weight_g) AS grams FROM %s WHERE seller_id = %s AND weight_g >= 500 GROUP BY tariff ORDER BY tariff";

    @Override
    public String name() {
        return "list";
    }

    @Override
    public void run(Bench bench) throws Exception {
        Source source = Source.of(bench);
        String allCores = Machine.coresOf(source.pid());
        try (Parcels parcels = source.parcels(bench.scale(300_000));
                ReadshapeProcess readshape = new ReadshapeProcess().model(MODEL).source(parcels.database())) {
            Database database = parcels.database();
            long sellers = database.number("SELECT count(*) FROM seller");
            database.execute(
                    "CREATE TABLE covered AS TABLE shipment; CREATE INDEX ON covered (seller_id, tariff) INCLUDE (weight_g)");
            database.execute("VACUUM (FREEZE, ANALYZE) covered");
            readshape.run("setup").orThrow();
            readshape.onCores(Machine.SERVER_CORE).serve();
            Machine.confine(source.pid(), Machine.SERVER_CORE);
            String path = "'/v1/lists/shipments/' .. math.random(%d) .. '%s'".formatted(sellers, QUERY);
            LoadTools.wrk(readshape.http(), path, 16, COMPILE_SECONDS);
            Function<String, Trial> postgres = table -> Trial.of(() -> LoadTools.pgbench(
                    database,
                    "\\set n random(1, %d)\n%s;\n".formatted(sellers, SQL.formatted(table, ":n")),
                    2,
                    SECONDS));

            bench.contest(Metric.rate(
                            "Reports on a seller's %,d rows, one core".formatted(parcels.shipments() / sellers),
                            "reports/s"))
                    .readshape(Trial.of(() -> {
                        check(
                                readshape,
                                database,
                                1 + ThreadLocalRandom.current().nextLong(sellers));
                        return LoadTools.wrk(readshape.http(), path, 16, SECONDS);
                    }))
                    .peer("PostgreSQL, index on the seller", postgres.apply("shipment"), 20)
                    .peer("PostgreSQL, covering index for this query", postgres.apply("covered"), 20)
                    .run();
        } finally {
            Machine.confine(source.pid(), allCores);
        }
    }

    private static void check(ReadshapeProcess readshape, Database database, long seller) {
        String expected = database.string("SELECT array_to_json(array_agg(report)) FROM (%s) report"
                .formatted(SQL.formatted("shipment", seller)));
        var answer = readshape.http().get("/v1/lists/shipments/" + seller + QUERY);
        Trial.check(answer.header("Readshape-Served-From").equals("memory"), "the report did not come from memory");
        Trial.check(answer.body().equals(expected), answer.body() + " is not " + expected);
    }
}
