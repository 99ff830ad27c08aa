package dev.readshape.bench.reads;

import dev.readshape.bench.harness.Bench;
import dev.readshape.bench.harness.Comparison;
import dev.readshape.bench.harness.Contest;
import dev.readshape.bench.harness.LoadTools;
import dev.readshape.bench.harness.Metric;
import dev.readshape.bench.harness.Trial;
import dev.readshape.bench.parcels.Source;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.testkit.Child;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.Loopback;
import dev.readshape.testkit.PgBouncerServer;
import dev.readshape.testkit.PgpoolServer;
import dev.readshape.testkit.PostgresServer;
import dev.readshape.testkit.ReadshapeProcess;
import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;

/** The same statements through the proxy, straight to PostgreSQL, and through its peers. The clients and the servers share both cores. */
public final class ProxiedReads implements Comparison {
    private static final int SECONDS = 2;
    private static final int WARM_UP_SECONDS = 8;
    private static final int CLIENTS = 16;

    private static final String SCHEMA = """
            CREATE TABLE school(id integer PRIMARY KEY, name text);
            CREATE TABLE course(id integer PRIMARY KEY, school_id integer REFERENCES school, title text, fee numeric(7, 2));
            CREATE TABLE grade(id bigserial PRIMARY KEY, course_id integer REFERENCES course, points integer, remark text);
            INSERT INTO school SELECT i, 'School ' || i FROM generate_series(1, 200) i;
            INSERT INTO course SELECT i, 1 + i %% 200, 'Course ' || i, 20 + i %% 300 FROM generate_series(1, %1$s) i;
            INSERT INTO grade(course_id, points, remark) SELECT 1 + i %% %1$s, i %% 101, 'Paper ' || i FROM generate_series(1, 20 * %1$s) i;
            CREATE INDEX ON grade(course_id)""";

    private static final String POINT = "SELECT title, fee FROM course WHERE id = :key;\n";
    private static final String JOIN = """
            SELECT c.title, s.name, count(g.id), avg(g.points) FROM course c JOIN school s ON s.id = c.school_id
            LEFT JOIN grade g ON g.course_id = c.id WHERE c.id = :key GROUP BY c.id, s.id;
            """;
    private static final String WRITE = "INSERT INTO grade(course_id, points, remark) VALUES (:key, 50, 'Late');\n";
    private static final String MIXED = "\\if random(1, 10) = 1\n" + WRITE + "\\else\n" + JOIN + "\\endif\n";
    private static final String VOLATILE = "SELECT title, random() FROM course WHERE id = :key;\n";

    @Override
    public String name() {
        return "proxy";
    }

    @Override
    public void run(Bench bench) throws Exception {
        int courses = bench.scale(10_000);
        try (Database database = Source.of(bench).empty(Database.Kind.POSTGRES);
                ReadshapeProcess readshape = new ReadshapeProcess()
                        .model("{source: '${DATABASE_URL}', proxy: {tables: all}}")
                        .source(database)) {
            database.execute(SCHEMA.formatted(courses));
            database.execute("VACUUM ANALYZE");

            int direct = URI.create(database.url()).getPort();
            Run run = new Run(bench, database, Loopback.freePort(), courses);
            readshape.run("setup").orThrow();
            readshape.serve("--proxy", Loopback.HOST + ":" + run.proxy());
            try (PgBouncerServer bouncer = new PgBouncerServer(direct, "session", 2 * CLIENTS);
                    PgpoolServer pgpool = new PgpoolServer(direct)) {
                run.contest("A prepared point read", POINT, "prepared", new Peer("PostgreSQL", direct, 2));
                run.contest("A prepared join with totals", JOIN, "prepared", new Peer("PostgreSQL", direct, 6));
                run.contest(
                        "That join as text",
                        JOIN,
                        "simple",
                        new Peer("PostgreSQL", direct, 12),
                        new Peer("Pgpool-II", pgpool.port(), 2));
                requireCached(at(database.url(), pgpool.port()));
                run.contest("That join with one write in ten", MIXED, "prepared", new Peer("PostgreSQL", direct, 2));
                run.contest("Reads that are passed", VOLATILE, "prepared", new Peer("PgBouncer", bouncer.port(), 0.9));
                run.contest("Writes alone", WRITE, "prepared", new Peer("PgBouncer", bouncer.port(), 0.7));
            }
        }
    }

    /** The same database by way of another port. */
    static String at(String url, int port) {
        return url.replaceFirst(":\\d+/", ":" + port + "/");
    }

    /** Pgpool-II silently declines to cache some statements, such as one with {@code max}. */
    private static void requireCached(String pgpool) {
        String figures = Child.run(
                        List.of(PostgresServer.program("psql").toString(), "-XAtc", "SHOW pool_cache", pgpool))
                .orThrow();
        Trial.check(Double.parseDouble(figures.split("\\|", -1)[2]) > 0.9, "Pgpool-II did not answer from its cache");
    }

    private record Peer(String name, int port, double goal) {}

    private record Run(Bench bench, Database database, int proxy, int courses) {
        void contest(String work, String script, String protocol, Peer... peers) throws Exception {
            rate(proxy, script, protocol, WARM_UP_SECONDS);
            Contest contest = bench.contest(Metric.rate(work, "calls/s"))
                    .readshape(Trial.of(() -> rate(proxy, script, protocol, SECONDS)));
            for (Peer peer : peers) {
                rate(peer.port(), script, protocol, WARM_UP_SECONDS);
                contest.peer(peer.name(), Trial.of(() -> rate(peer.port(), script, protocol, SECONDS)), peer.goal());
            }
            contest.run();
            check();
        }

        private double rate(int port, String script, String protocol, int seconds) {
            return LoadTools.pgbench(
                    at(database.url(), port),
                    protocol,
                    "\\set key random(1, %s)\n%s".formatted(courses, script),
                    CLIENTS,
                    seconds);
        }

        /** A grade that has just been given must be counted. */
        private void check() throws SQLException {
            try (Connection connection = DriverManager.getConnection(at(database.jdbcUrl(), proxy))) {
                for (int key = 1; key <= 20; key++) {
                    String read = JOIN.replace(":key", Integer.toString(key));
                    Jdbc.execute(connection, WRITE.replace(":key", Integer.toString(key)));
                    String counted = Jdbc.one(connection, read, row -> row.getString(3));
                    Trial.check(
                            counted.equals(database.rows(read).get(0).get(2)),
                            "course %s has %s grades".formatted(key, counted));
                }
            }
        }
    }
}
