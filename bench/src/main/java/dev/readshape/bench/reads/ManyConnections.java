package dev.readshape.bench.reads;

import dev.readshape.bench.harness.Bench;
import dev.readshape.bench.harness.Comparison;
import dev.readshape.bench.harness.LoadTools;
import dev.readshape.bench.harness.Machine;
import dev.readshape.bench.harness.Metric;
import dev.readshape.bench.harness.Trial;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.Loopback;
import dev.readshape.testkit.PgBouncerServer;
import dev.readshape.testkit.PostgresServer;
import dev.readshape.testkit.ReadshapeProcess;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;

/** A prepared point read from 1,000 connections at once, each with a session of its own in the source. All share both cores. */
public final class ManyConnections implements Comparison {
    private static final int CLIENTS = 1000;
    private static final int SECONDS = 15;
    private static final int COURSES = 10_000;
    private static final String READ =
            "\\set key random(1, %s)\nSELECT title, fee FROM course WHERE id = :key;\n".formatted(COURSES);

    @Override
    public String name() {
        return "proxy-connections";
    }

    @Override
    public void run(Bench bench) throws Exception {
        // PgBouncer keeps its sessions while the others have their turns.
        try (PostgresServer server = PostgresServer.launch(Map.of("max_connections", Integer.toString(4 * CLIENTS)));
                Database database = server.newDatabase();
                PgBouncerServer bouncer = new PgBouncerServer(server.port(), "session", CLIENTS);
                ReadshapeProcess readshape = new ReadshapeProcess()
                        .model("{source: '${DATABASE_URL}', proxy: {tables: all}}")
                        .source(database)) {
            database.execute("""
                    CREATE TABLE course(id integer PRIMARY KEY, title text, fee numeric(7, 2));
                    INSERT INTO course SELECT i, 'Course ' || i, 20 + i %% 300 FROM generate_series(1, %s) i;
                    ANALYZE""".formatted(COURSES));
            int proxy = Loopback.freePort();
            readshape.run("setup").orThrow();
            readshape.serve("--proxy", Loopback.HOST + ":" + proxy);
            LoadTools.pgbench(ProxiedReads.at(database.url(), proxy), "prepared", READ, 16, SECONDS / 2);
            bench.contest(Metric.cost("Memory for an idle connection", "bytes"))
                    .once()
                    .readshape(Trial.of(() -> bytesEach(database, proxy, () -> Machine.liveHeapBytes(readshape.pid()))))
                    .peer(
                            "PgBouncer",
                            Trial.of(() ->
                                    bytesEach(database, bouncer.port(), () -> Machine.residentBytes(bouncer.pid()))))
                    .run();
            String work = "A prepared point read from %,d connections".formatted(CLIENTS);
            bench.contest(Metric.rate(work, "calls/s"), Metric.cost(work + ", p99", "ms"))
                    .warmUps(0)
                    .readshape(() -> turn(database, proxy))
                    .peer("PostgreSQL", () -> turn(database, server.port()), 2, 0)
                    .peer("PgBouncer", () -> turn(database, bouncer.port()), 2, 0)
                    .run();
        }
    }

    private static List<Double> turn(Database database, int port) {
        LoadTools.Timed timed = LoadTools.timedPgbench(ProxiedReads.at(database.url(), port), READ, CLIENTS, SECONDS);
        return List.of(timed.perSecond(), timed.millis().quantile(0.99));
    }

    /** Each connection has prepared the read, and had it answered. */
    private static double bytesEach(Database database, int port, LongSupplier usedBytes) throws SQLException {
        String url = ProxiedReads.at(database.jdbcUrl(), port);
        long before = usedBytes.getAsLong();
        List<Connection> connections = new ArrayList<>();
        try {
            while (connections.size() < CLIENTS) {
                Connection connection = DriverManager.getConnection(url + "&prepareThreshold=1");
                connections.add(connection);
                String title =
                        Jdbc.one(connection, "SELECT title FROM course WHERE id = ?", row -> row.getString(1), 7);
                Trial.check(title.equals("Course 7"), "the title is " + title);
            }
            return (usedBytes.getAsLong() - before) / (double) CLIENTS;
        } finally {
            for (Connection connection : connections) {
                connection.close();
            }
        }
    }
}
