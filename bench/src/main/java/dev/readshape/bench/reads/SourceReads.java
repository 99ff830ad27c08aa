package dev.readshape.bench.reads;

import dev.readshape.bench.harness.Bench;
import dev.readshape.bench.harness.Comparison;
import dev.readshape.bench.harness.LoadTools;
import dev.readshape.bench.harness.Metric;
import dev.readshape.bench.harness.Stopwatch;
import dev.readshape.bench.harness.Trial;
import dev.readshape.bench.parcels.Source;
import dev.readshape.plan.work.Waits;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.ReadshapeProcess;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** The reads that need the source, beside the prepared SQL for the same answer. The clients and the servers share both cores. */
public final class SourceReads implements Comparison {
    private static final int SECONDS = 2;
    private static final int COMPILE_SECONDS = 6;
    private static final int WRITES_PER_SECOND = 500;
    private static final int MOST_SQL_CLIENTS = 16;

    private static final String SCHEMA = """
            CREATE TABLE forum(id integer PRIMARY KEY, title text);
            CREATE TABLE topic(id integer PRIMARY KEY, forum_id integer REFERENCES forum, title text, views integer);
            CREATE TABLE reply(id integer PRIMARY KEY, topic_id integer REFERENCES topic, author text, body text);
            CREATE TABLE counting AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %1$d * 10) SELECT i FROM n;
            INSERT INTO forum SELECT i, 'Forum ' || i FROM counting WHERE i <= 50;
            INSERT INTO topic SELECT i, 1 + i %% 50, 'A question about part ' || i, i %% 997 FROM counting WHERE i <= %1$d;
            INSERT INTO reply SELECT i, 1 + (i - 1) / 10, 'member' || i %% 5000, 'Try setting it to ' || i FROM counting;
            DROP TABLE counting;
            CREATE INDEX reply_by_topic ON reply(topic_id, id)""";

    private static final String MODEL = """
            source: ${DATABASE_URL}
            documents:
              topic:
                from: topic
                load: %s
                fields:
                  - title
                  - views
                  - forum: {one: forum, value: title}
                  - replies: {many: reply, order: id desc, limit: 3, fields: [author, body]}
            """;

    private static final String QUERY =
            "SELECT t.title, r.author, r.body FROM topic t JOIN reply r ON r.topic_id = t.id WHERE t.id = :key ORDER BY r.id DESC LIMIT 3";
    private static final String QUERY_MODEL = """
            source: ${DATABASE_URL}
            queries:
              latest: {sql: '%s', load: on-demand}
            """.formatted(QUERY);

    /** In a path, {@code %s} stands for the topic's key. */
    private static final String TOPIC = "/v1/documents/topic/%s";

    private static final String FRESH_TOPIC = TOPIC + "?fresh=true";

    private static final String REPLIES = "SELECT author, body FROM reply WHERE topic_id = :key ORDER BY id DESC";
    private static final String PAGE = REPLIES + " LIMIT 20 OFFSET 3";
    private static final String DOCUMENT =
            "SELECT t.title, t.views, f.title, (%s) FROM topic t JOIN forum f ON f.id = t.forum_id WHERE t.id = :key";

    @Override
    public String name() {
        return "source";
    }

    @Override
    public void run(Bench bench) throws Exception {
        for (Database.Kind kind : Database.Kind.values()) {
            try (Database database = Source.of(bench).empty(kind);
                    ReadshapeProcess readshape =
                            new ReadshapeProcess().model(MODEL.formatted("all")).source(database)) {
                new Run(bench, database, readshape, bench.scale(50_000)).measure();
            }
        }
    }

    private record Run(Bench bench, Database database, ReadshapeProcess readshape, int topics) {
        void measure() throws Exception {
            database.execute(SCHEMA.formatted(topics));
            database.execute(isPostgres() ? "VACUUM ANALYZE" : "ANALYZE");
            readshape.run("setup").orThrow();
            readshape.serve();
            String document = DOCUMENT.formatted(
                    isPostgres()
                            ? "SELECT json_agg(r) FROM (%s LIMIT 3) r".formatted(REPLIES)
                            : "SELECT json_group_array(json_object('author', author, 'body', body)) FROM (%s LIMIT 3)"
                                    .formatted(REPLIES));
            contest("fresh, one client", FRESH_TOPIC, document, 1, 0.8);
            if (isPostgres()) {
                afterSeen();
            }
            try (Writer writer = new Writer(database, topics)) {
                contest("fresh under writes, one client", FRESH_TOPIC, document, 1, 0.7);
                contest("fresh under writes, 64 clients", FRESH_TOPIC, document, 64, 5);
                writer.check();
            }
            readshape.stop();
            readshape.model(MODEL.formatted("on-demand")).serve("--memory", "256KB");
            contest("A miss", TOPIC, document, 1, 0.5);
            contest(
                    "Load more",
                    TOPIC + "/replies?offset=3&limit=20",
                    isPostgres() ? "SELECT json_agg(r) FROM (%s) r".formatted(PAGE) : PAGE,
                    1,
                    0.5);
            readshape.stop();
            readshape.model(QUERY_MODEL).run("setup").orThrow();
            readshape.serve("--memory", "256KB");
            contest("A query's first call", "/v1/queries/latest?key=%s", QUERY, 1, 0.4);
        }

        private void afterSeen() throws Exception {
            String after = TOPIC + "?after="
                    + database.string("UPDATE topic SET views = 0 WHERE id = 1 RETURNING pg_current_xact_id()");
            served(after, 1, COMPILE_SECONDS);
            bench.contest(Metric.rate("after=XID, once seen, on PostgreSQL", "reads/s"))
                    .readshape(Trial.of(() -> served(after, 1, SECONDS)))
                    .peer("A plain read", Trial.of(() -> served(TOPIC, 1, SECONDS)), 0.9)
                    .run();
        }

        /** SQLite runs its SQL in the client's process, so no read over a socket has a goal against it. */
        private void contest(String work, String path, String sql, int clients, double goal) throws Exception {
            served(path, clients, COMPILE_SECONDS);
            bench.contest(Metric.rate("%s, on %s".formatted(work, isPostgres() ? "PostgreSQL" : "SQLite"), "reads/s"))
                    .readshape(Trial.of(() -> {
                        check(path);
                        return served(path, clients, SECONDS);
                    }))
                    .peer(
                            "SQL",
                            Trial.of(() -> isPostgres() ? pgbench(sql, clients) : inProcess(sql)),
                            isPostgres() ? goal : 0)
                    .run();
        }

        private double served(String path, int clients, int seconds) {
            String randomKey = "\" .. math.random(%d) .. \"".formatted(topics);
            return LoadTools.wrk(readshape.http(), '"' + path.formatted(randomKey) + '"', clients, seconds);
        }

        private double pgbench(String sql, int clients) {
            return LoadTools.pgbench(
                    database,
                    "\\set key random(1, %d)\n%s;\n".formatted(topics, sql),
                    Math.min(clients, MOST_SQL_CLIENTS),
                    SECONDS);
        }

        private double inProcess(String sql) throws SQLException {
            try (Connection connection = database.connect();
                    PreparedStatement statement = connection.prepareStatement(sql)) {
                Stopwatch stopwatch = Stopwatch.start();
                long reads = 0;
                for (; stopwatch.seconds() < SECONDS / 4.0; reads++) {
                    statement.setInt(1, 1 + ThreadLocalRandom.current().nextInt(topics));
                    try (ResultSet rows = statement.executeQuery()) {
                        while (rows.next()) {
                            for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
                                rows.getString(column);
                            }
                        }
                    }
                }
                return reads / stopwatch.seconds();
            }
        }

        /** A reply that is changed just before must show. */
        private void check(String path) {
            int topic = 1 + ThreadLocalRandom.current().nextInt(topics);
            String body = "Solved at " + System.nanoTime();
            database.execute("UPDATE reply SET body = '%s' WHERE topic_id = %d".formatted(body, topic));
            if (!path.contains("fresh")) {
                readshape.sync();
            }
            String answer = readshape.http().get(path.formatted(topic)).orThrow();
            Trial.check(answer.contains(body), "topic %d is %s".formatted(topic, answer));
        }

        private boolean isPostgres() {
            return database.kind() == Database.Kind.POSTGRES;
        }
    }

    /** Edits replies at a steady rate, one to a transaction. */
    private static final class Writer implements AutoCloseable {
        private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
        private final Connection connection;
        private final ScheduledFuture<?> writing;

        Writer(Database database, int topics) throws SQLException {
            connection = database.connect();
            PreparedStatement edit =
                    connection.prepareStatement("UPDATE reply SET author = author || '.' WHERE id = ?");
            writing = timer.scheduleAtFixedRate(
                    () -> {
                        try {
                            edit.setInt(1, 1 + ThreadLocalRandom.current().nextInt(topics * 10));
                            edit.executeUpdate();
                        } catch (SQLException e) {
                            throw new IllegalStateException(e);
                        }
                    },
                    0,
                    1_000_000 / WRITES_PER_SECOND,
                    TimeUnit.MICROSECONDS);
        }

        void check() {
            Trial.check(!writing.isDone(), "the writer has failed");
        }

        @Override
        public void close() throws SQLException {
            timer.shutdown();
            Waits.block(() -> Trial.check(timer.awaitTermination(1, TimeUnit.MINUTES), "the writer is stuck"));
            connection.close();
        }
    }
}
