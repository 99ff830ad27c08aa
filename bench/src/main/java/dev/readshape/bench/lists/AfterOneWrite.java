package dev.readshape.bench.lists;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.readshape.Query;
import dev.readshape.Readshape;
import dev.readshape.Rows;
import dev.readshape.bench.harness.Bench;
import dev.readshape.bench.harness.Comparison;
import dev.readshape.bench.harness.HttpConnection;
import dev.readshape.bench.harness.Metric;
import dev.readshape.bench.harness.Samples;
import dev.readshape.bench.harness.Stopwatch;
import dev.readshape.bench.harness.Trial;
import dev.readshape.bench.parcels.Source;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.ReadshapeProcess;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;

/**
 * The first read of a large list after one write and a sync. Each side is reached as its database is: over a socket
 * beside PostgreSQL, and in the same process beside SQLite.
 */
public final class AfterOneWrite implements Comparison {
    private static final int PARTITIONS = 4_000;
    private static final int ROWS_PER_PARTITION = 10;
    private static final int WRITES_PER_TURN = 90;
    private static final double COMPILE_SECONDS = 2;
    private static final ObjectMapper JSON = new ObjectMapper();

    private static final String MODEL = """
            source: ${DATABASE_URL}
            lists:
              large: {from: large, partition: owner, order: score desc, fields: [id, score, title]}
              spread: {from: spread, partition: owner, order: score desc, fields: [id, score, title]}""";

    private static final String TABLE = """
            CREATE TABLE %1$s (id integer PRIMARY KEY, owner integer NOT NULL, score integer NOT NULL, title text);
            WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %2$s)
            INSERT INTO %1$s SELECT i, 1 + i %% %3$s, i, 'The title of ' || i %% 1000 FROM n;
            CREATE INDEX %1$s_in_order ON %1$s (owner, score DESC, id);
            """;

    /** One list query, as a path, in Java and in SQL. */
    private record Read(String work, String table, String path, Query query, String sql) {}

    private int writes;

    @Override
    public String name() {
        return "list-write";
    }

    @Override
    public void run(Bench bench) throws Exception {
        int rows = bench.scale(1_000_000);
        Read page = new Read(
                "The first page of %,d rows".formatted(rows),
                "large",
                "/v1/lists/large/1?limit=20",
                Query.all().limit(20),
                "SELECT id, score, title FROM large WHERE owner = 1 ORDER BY score DESC, id LIMIT 20");
        Read total = new Read(
                "A sum over %,d partitions".formatted(PARTITIONS),
                "spread",
                "/v1/lists/spread?select=n:count(),total:score.sum()",
                Query.all().select("n:count()", "total:score.sum()"),
                "SELECT count(*), sum(score) FROM spread");
        for (Database.Kind kind : Database.Kind.values()) {
            try (Database database = Source.of(bench).empty(kind);
                    ReadshapeProcess server =
                            new ReadshapeProcess().model(MODEL).source(database)) {
                database.execute(TABLE.formatted("large", rows, 1)
                        + TABLE.formatted("spread", PARTITIONS * ROWS_PER_PARTITION, PARTITIONS)
                        + "ANALYZE");
                server.run("setup").orThrow();
                if (kind == Database.Kind.POSTGRES) {
                    overHttp(bench, database, server, List.of(page, total));
                } else {
                    inProcess(bench, database, server, page, total);
                }
            }
        }
    }

    private void overHttp(Bench bench, Database database, ReadshapeProcess server, List<Read> reads) throws Exception {
        server.serve();
        try (HttpConnection http = new HttpConnection(server.port())) {
            for (Read read : reads) {
                compare(bench, "PostgreSQL", database, read, server::sync, () -> http.get(read.path()));
            }
        }
    }

    private void inProcess(Bench bench, Database database, ReadshapeProcess server, Read page, Read total)
            throws Exception {
        try (Readshape readshape = Readshape.model(server.folder().resolve("readshape.yaml"))
                .variable("DATABASE_URL", database.url())
                .open()) {
            Trial.check(readshape.awaitReady(Duration.ofMinutes(5)), "the engine does not become ready");
            Rows<String> large = readshape.list(page.table(), String.class).partition(1);
            Rows<String> spread = readshape.list(total.table(), String.class);
            compare(bench, "SQLite", database, page, readshape::sync, () -> large.query(page.query()));
            compare(bench, "SQLite", database, total, readshape::sync, () -> spread.query(total.query()));
        }
    }

    private void compare(Bench bench, String peer, Database database, Read read, Runnable sync, Callable<?> ours)
            throws Exception {
        try (Connection writer = database.connect();
                Statement write = writer.createStatement();
                Connection reader = database.connect();
                PreparedStatement query = reader.prepareStatement(read.sql())) {
            Callable<List<String>> theirs = () -> cells(query);
            Callable<?> change = () -> {
                write.executeUpdate(nextWrite(read.table()));
                sync.run();
                return writes;
            };
            warmUp(ours);
            warmUp(theirs);
            bench.contest(Metric.cost("%s after one write, on %s".formatted(read.work(), peer), "µs"))
                    .readshape(Trial.of(() -> medianMicros(change, ours, theirs)))
                    .peer(peer, Trial.of(() -> medianMicros(change, theirs, theirs)), 1)
                    .run();
        }
    }

    /** An insert, an update and a delete in turn, each of which changes the first page. */
    private String nextWrite(String table) {
        int id = 100_000_000 + writes / 3;
        return switch (writes++ % 3) {
            case 0 -> "INSERT INTO %s VALUES (%s, 1, %2$s, 'New')".formatted(table, id);
            case 1 -> "UPDATE %s SET score = score + 1, title = 'Changed' WHERE id = %s".formatted(table, id);
            default -> "DELETE FROM %s WHERE id = %s".formatted(table, id);
        };
    }

    private static void warmUp(Callable<?> read) throws Exception {
        for (Stopwatch stopwatch = Stopwatch.start(); stopwatch.seconds() < COMPILE_SECONDS; ) {
            read.call();
        }
    }

    private static double medianMicros(Callable<?> change, Callable<?> read, Callable<List<String>> oracle)
            throws Exception {
        double[] micros = new double[WRITES_PER_TURN];
        for (int i = 0; i < micros.length; i++) {
            change.call();
            Stopwatch stopwatch = Stopwatch.start();
            Object answer = read.call();
            micros[i] = stopwatch.seconds() * 1e6;
            List<String> expected = oracle.call();
            Trial.check(answer.equals(expected) || cells(answer).equals(expected), answer + " is not " + expected);
        }
        return new Samples(Arrays.stream(micros)).median();
    }

    /** The answer prints as a JSON array of objects. */
    private static List<String> cells(Object answer) throws IOException {
        return JSON.readTree(answer.toString())
                .valueStream()
                .flatMap(JsonNode::valueStream)
                .map(JsonNode::asText)
                .toList();
    }

    private static List<String> cells(PreparedStatement query) throws SQLException {
        List<String> cells = new ArrayList<>();
        try (ResultSet row = query.executeQuery()) {
            for (int width = row.getMetaData().getColumnCount(); row.next(); ) {
                for (int column = 1; column <= width; column++) {
                    cells.add(row.getString(column));
                }
            }
        }
        return cells;
    }
}
