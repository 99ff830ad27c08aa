package dev.readshape.bench.reads;

import dev.readshape.bench.harness.Machine;
import dev.readshape.bench.harness.Trial;
import dev.readshape.bench.parcels.Parcels;
import dev.readshape.examples.shipments.Shipments;
import dev.readshape.testkit.Child;
import dev.readshape.testkit.Http;
import dev.readshape.testkit.PostgresServer;
import dev.readshape.testkit.TempFolder;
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
        String script = """
                local head = "GET %s%s"
                local tail = " HTTP/1.1\\r\\nHost: localhost\\r\\n\\r\\n"
                function request() return head .. math.random(%d) .. tail end
                """.formatted(Parcels.DOCUMENT_PATH, Shipments.TRACKING_PREFIX, parcels.shipments());
        String output = run(
                script,
                "wrk",
                "--script=script",
                "--threads=1",
                "--connections=" + HTTP_CONNECTIONS,
                "--duration=" + seconds,
                server.uri("/").toString());
        Trial.check(!output.contains("Non-2xx") && !output.contains("Socket errors"), output);
        return Double.parseDouble(Machine.find("Requests/sec:\\s*(\\S+)", output));
    }

    /** Reads from a table or view that has the columns of {@link Parcels#DOCUMENTS}. */
    double pgbenchPerSecond(String relation, int connections, int seconds) {
        String script = """
                \\set n random(1, %d)
                SELECT document FROM %s WHERE tracking_no = '%s' || :n;
                """.formatted(parcels.shipments(), relation, Shipments.TRACKING_PREFIX);
        String output = run(
                script,
                PostgresServer.program("pgbench").toString(),
                "--file=script",
                "--no-vacuum",
                "--protocol=prepared",
                "--client=" + connections,
                "--time=" + seconds,
                parcels.database().url() + "?options=-c%20plan_cache_mode%3Dforce_generic_plan");
        return Double.parseDouble(Machine.find("tps = (\\S+)", output));
    }

    /** The number of connections that suits PostgreSQL best here. On one core, more of them soon cost more than they add. */
    int bestConnections(String relation) {
        NavigableMap<Double, Integer> byRate = new TreeMap<>();
        for (int connections : List.of(16, 8, 4, 3, 2, 1)) {
            byRate.put(pgbenchPerSecond(relation, connections, 1), connections);
        }
        return byRate.lastEntry().getValue();
    }

    private static String run(String script, String... command) {
        try (TempFolder folder = new TempFolder("load")) {
            folder.write("script", script);
            ProcessBuilder pinned = new ProcessBuilder(Child.onCores(Machine.CLIENT_CORE, List.of(command)));
            return Child.run(pinned.directory(folder.path().toFile())).orThrow();
        }
    }
}
