package dev.readshape.bench.reads;

import dev.readshape.bench.harness.LoadTools;
import dev.readshape.bench.parcels.Parcels;
import dev.readshape.examples.shipments.Shipments;
import dev.readshape.testkit.Http;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Asks for random tracking numbers as fast as they are answered, from the client's core. */
final class LoadGenerator {
    private static final int HTTP_CONNECTIONS = 64;

    private final Parcels parcels;

    LoadGenerator(Parcels parcels) {
        this.parcels = parcels;
    }

    double wrkPerSecond(Http server, int seconds) {
        String path = "'%s%s' .. math.random(%d)"
                .formatted(Parcels.DOCUMENT_PATH, Shipments.TRACKING_PREFIX, parcels.shipments());
        return LoadTools.wrk(server, path, HTTP_CONNECTIONS, seconds);
    }

    /** Reads from a table or view that has the columns of {@link Parcels#DOCUMENTS}. */
    double pgbenchPerSecond(String relation, int connections, int seconds) {
        String script = """
                \\set n random(1, %d)
                SELECT document FROM %s WHERE tracking_no = '%s' || :n;
                """.formatted(parcels.shipments(), relation, Shipments.TRACKING_PREFIX);
        return LoadTools.pgbench(parcels.database(), script, connections, seconds);
    }

    /** The number of connections that suits PostgreSQL best here. On one core, more of them soon cost more than they add. */
    int bestConnections(String relation) {
        NavigableMap<Double, Integer> byRate = new TreeMap<>();
        for (int connections : List.of(16, 8, 4, 3, 2, 1)) {
            byRate.put(pgbenchPerSecond(relation, connections, 1), connections);
        }
        return byRate.lastEntry().getValue();
    }
}
