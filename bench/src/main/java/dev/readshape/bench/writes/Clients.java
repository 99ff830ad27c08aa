package dev.readshape.bench.writes;

import dev.readshape.bench.harness.Machine;
import dev.readshape.bench.harness.Trial;
import dev.readshape.testkit.Child;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.Http;
import dev.readshape.testkit.PostgresServer;
import dev.readshape.testkit.TempFolder;
import java.util.List;

/**
 * Load generators, each of which keeps 64 connections busy.
 *
 * @param cores where they run, as {@code taskset} takes it
 */
record Clients(String cores) {
    static final int CONNECTIONS = 64;

    /** Requests that were answered with success. Up to a pipeline more for each connection was still under way. */
    record Run(long answered, double perSecond) {
        void checkApplied(long applied, int pipeline) {
            Trial.check(
                    applied >= answered && applied <= answered + (long) CONNECTIONS * pipeline,
                    "%d writes were answered, and %d applied".formatted(answered, applied));
        }
    }

    Run wrk(Http server, String script, int seconds) {
        String output = run(
                script,
                "wrk",
                "--script=script",
                "--threads=1",
                "--timeout=10s",
                "--connections=" + CONNECTIONS,
                "--duration=" + seconds,
                server.uri("/").toString());
        Trial.check(!output.contains("Non-2xx") && !output.contains("Socket errors"), output);
        return parse(output, "(\\d+) requests in", "Requests/sec:\\s*(\\S+)");
    }

    /** The script's variable {@code n} starts at {@code first} in each connection. */
    Run pgbench(Database database, String script, long first, int seconds) {
        String output = run(
                script,
                PostgresServer.program("pgbench").toString(),
                "--file=script",
                "--define=n=" + first,
                "--no-vacuum",
                "--protocol=prepared",
                "--client=" + CONNECTIONS,
                "--time=" + seconds,
                database.url());
        return parse(output, "actually processed: (\\d+)", "tps = (\\S+)");
    }

    /** Sends {@code INCR views:N} for random N below {@code keys}. The count must be a multiple of the pipeline. */
    Run redisBenchmark(int port, int keys, int pipeline, int count) {
        String options =
                "-h 127.0.0.1 -p %d -c %d -r %d -P %d -n %d".formatted(port, CONNECTIONS, keys, pipeline, count);
        String output = run("", ("redis-benchmark --csv " + options + " INCR views:__rand_int__").split(" "));
        return new Run(count, Double.parseDouble(Machine.find("\"INCR[^\"]*\",\"([\\d.]+)\"", output)));
    }

    private static Run parse(String output, String answered, String perSecond) {
        return new Run(
                Long.parseLong(Machine.find(answered, output)), Double.parseDouble(Machine.find(perSecond, output)));
    }

    private String run(String script, String... command) {
        try (TempFolder folder = new TempFolder("load")) {
            folder.write("script", script);
            ProcessBuilder pinned = new ProcessBuilder(Child.onCores(cores, List.of(command)));
            return Child.run(pinned.directory(folder.path().toFile())).orThrow();
        }
    }
}
