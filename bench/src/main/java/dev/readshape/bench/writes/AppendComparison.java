package dev.readshape.bench.writes;

import dev.readshape.bench.harness.Bench;
import dev.readshape.bench.harness.Comparison;
import dev.readshape.bench.harness.Machine;
import dev.readshape.bench.harness.Metric;
import dev.readshape.bench.harness.Trial;
import dev.readshape.bench.parcels.Parcels;
import dev.readshape.bench.parcels.Source;
import dev.readshape.examples.shipments.Shipments;
import dev.readshape.testkit.ReadshapeProcess;

/**
 * Carriers add one event to a request, over HTTP and straight to PostgreSQL. Clients, Readshape and PostgreSQL share all
 * cores. Only Readshape's side also keeps the tracking documents current, and waits for them before it answers.
 */
public final class AppendComparison implements Comparison {
    private static final int SECONDS = 3;
    private static final int COMPILE_SECONDS = 12;
    /** Gives each turn sequence numbers of its own. */
    private static final int TURN_NUMBERS = 10_000_000;

    private static final String MODEL = """
            source: ${DATABASE_URL}
            documents:
              tracking:
                from: shipment
                fields:
                  - tracking_no
                  - tariff
                  - weight_g
                  - destination
                  - created_at
                  - seller: {one: seller, fields: [name]}
                  - state: {one: event, order: seq desc, value: state}
                  - steps: {many: event, order: seq desc, limit: 3, fields: [state, location, at]}
            appends:
              events: {table: event, fields: [tracking_no, seq, state, location, at]}
            """;

    private static final String POST = """
            local seq = %d
            local head = "POST /v1/appends/events HTTP/1.1\\r\\nHost: localhost\\r\\nContent-Type: application/json\\r\\nContent-Length: "
            function request()
              seq = seq + 1
              local body = '{"tracking_no":"%s' .. math.random(%d) .. '","seq":' .. seq
                .. ',"state":"sorted","location":"Leipzig","at":"2026-03-01T12:00:00Z"}'
              return head .. #body .. "\\r\\n\\r\\n" .. body
            end
            """;

    private static final String INSERT = """
            \\set n :n + %d
            \\set seq :n + :client_id
            \\set shipment random(1, %d)
            INSERT INTO event VALUES ('%s' || :shipment, :seq, 'sorted', 'Leipzig', '2026-03-01T12:00:00Z');
            """;

    private final Clients clients =
            new Clients(Machine.coresOf(ProcessHandle.current().pid()));
    private int firstSeq;

    @Override
    public String name() {
        return "appends";
    }

    @Override
    public void run(Bench bench) throws Exception {
        int shipments = bench.scale(30_000);
        try (Parcels ours = Source.of(bench).parcels(shipments);
                Parcels theirs = Source.twin(bench).parcels(shipments);
                ReadshapeProcess readshape = new ReadshapeProcess().model(MODEL).source(ours.database())) {
            readshape.run("setup").orThrow();
            readshape.serve();
            post(readshape, ours, COMPILE_SECONDS);
            bench.contest(Metric.rate("Events appended, one to a request, 64 clients", "events/s"))
                    .readshape(Trial.of(() -> post(readshape, ours, SECONDS)))
                    .peer("PostgreSQL, direct inserts", Trial.of(() -> insert(theirs)), 2)
                    .run();
        }
    }

    private double post(ReadshapeProcess readshape, Parcels parcels, int seconds) {
        firstSeq += TURN_NUMBERS;
        String script = POST.formatted(firstSeq, Shipments.TRACKING_PREFIX, parcels.shipments());
        double perSecond = checked(parcels, clients.wrk(readshape.http(), script, seconds));
        readshape.sync();
        parcels.checkSample(readshape);
        return perSecond;
    }

    private double insert(Parcels parcels) {
        firstSeq += TURN_NUMBERS;
        String script = INSERT.formatted(Clients.CONNECTIONS, parcels.shipments(), Shipments.TRACKING_PREFIX);
        return checked(parcels, clients.pgbench(parcels.database(), script, firstSeq, SECONDS));
    }

    private double checked(Parcels parcels, Clients.Run run) {
        run.checkApplied(parcels.database().number("SELECT count(*) FROM event WHERE seq >= " + firstSeq), 1);
        return run.perSecond();
    }
}
