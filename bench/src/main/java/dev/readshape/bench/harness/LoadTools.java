package dev.readshape.bench.harness;

import dev.readshape.testkit.Child;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.Http;
import dev.readshape.testkit.PostgresServer;
import dev.readshape.testkit.TempFolder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The load generators, run on the client's core. Each returns how many requests were answered in a second. */
public final class LoadTools {
    private static final double SAMPLED_SHARE = 0.1;

    /** A rate, with the latencies of a sample of the calls. */
    public record Timed(double perSecond, Samples millis) {}

    private LoadTools() {}

    /** The path is a Lua expression, evaluated for each request. */
    public static double wrk(Http server, String path, int connections, int seconds) {
        String headers = server.headers().entrySet().stream()
                .map(header -> header.getKey() + ": " + header.getValue() + "\\r\\n")
                .collect(Collectors.joining());
        String script = """
                function request() return "GET " .. %s .. " HTTP/1.1\\r\\nHost: localhost\\r\\n%s\\r\\n" end
                """.formatted(path, headers);
        String output = run(
                script,
                "wrk",
                "--script=script",
                "--threads=1",
                "--timeout=30",
                "--connections=" + connections,
                "--duration=" + seconds,
                server.uri("/").toString());
        Trial.check(!output.contains("Non-2xx") && !output.contains("Socket errors"), output);
        return Double.parseDouble(Machine.find("Requests/sec:\\s*(\\S+)", output));
    }

    /** Statements are prepared, and planned once. */
    public static double pgbench(Database database, String script, int connections, int seconds) {
        String output = run(
                script,
                PostgresServer.program("pgbench").toString(),
                "--file=script",
                "--no-vacuum",
                "--protocol=prepared",
                "--client=" + connections,
                "--time=" + seconds,
                database.url() + "?options=-c%20plan_cache_mode%3Dforce_generic_plan");
        return Double.parseDouble(Machine.find("tps = (\\S+)", output));
    }

    /** The same on any core, through a port of any kind. The protocol is {@code prepared} or {@code simple}. */
    public static double pgbench(String url, String protocol, String script, int connections, int seconds) {
        try (TempFolder folder = new TempFolder("load")) {
            return pgbench(
                    folder, script, "--protocol=" + protocol, "--client=" + connections, "--time=" + seconds, url);
        }
    }

    /** The same for prepared statements. Only the last third of the time counts, since it starts before the clients have connected. */
    public static Timed timedPgbench(String url, String script, int connections, int seconds) {
        record Call(double millis, double end) {}
        try (TempFolder folder = new TempFolder("load")) {
            pgbench(
                    folder,
                    script,
                    "--protocol=prepared",
                    "--client=" + connections,
                    "--time=" + seconds,
                    "--log",
                    "--sampling-rate=" + SAMPLED_SHARE,
                    url);
            try (DirectoryStream<Path> logs = Files.newDirectoryStream(folder.path(), "pgbench_log.*")) {
                List<Call> calls = Files.readAllLines(logs.iterator().next()).stream()
                        .map(line -> Stream.of(line.split(" ", -1))
                                .mapToDouble(Double::parseDouble)
                                .toArray())
                        .map(fields -> new Call(fields[2] / 1e3, fields[4] + fields[5] / 1e6))
                        .toList();
                double counted = seconds / 3.0;
                double from = calls.get(calls.size() - 1).end() - counted;
                Trial.check(calls.get(0).end() < from - 1, "the clients took too long to connect");
                double[] millis = calls.stream()
                        .filter(call -> call.end() > from)
                        .mapToDouble(Call::millis)
                        .toArray();
                return new Timed(millis.length / SAMPLED_SHARE / counted, new Samples(Arrays.stream(millis)));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The arguments end with a command whose last word ends in {@code __rand_int__}. */
    public static double redisBenchmark(int port, String arguments) {
        String output = run("", ("redis-benchmark --csv -p " + port + " " + arguments).split(" ", -1));
        return Double.parseDouble(Machine.find("__rand_int__\",\"([\\d.]+)\"", output));
    }

    private static double pgbench(TempFolder folder, String script, String... options) {
        List<String> command = new ArrayList<>(List.of(
                PostgresServer.program("pgbench").toString(),
                "--file=" + folder.write("script", script),
                "--no-vacuum"));
        command.addAll(List.of(options));
        String output = Child.run(
                        new ProcessBuilder(command).directory(folder.path().toFile()))
                .orThrow();
        return Double.parseDouble(Machine.find("tps = (\\S+)", output));
    }

    private static String run(String script, String... command) {
        try (TempFolder folder = new TempFolder("load")) {
            folder.write("script", script);
            ProcessBuilder pinned = new ProcessBuilder(Child.onCores(Machine.CLIENT_CORE, List.of(command)));
            return Child.run(pinned.directory(folder.path().toFile())).orThrow();
        }
    }
}
