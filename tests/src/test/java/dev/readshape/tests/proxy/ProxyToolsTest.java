package dev.readshape.tests.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.plan.source.Jdbc;
import dev.readshape.proxy.ProxyOptions;
import dev.readshape.server.Address;
import dev.readshape.testkit.Await;
import dev.readshape.testkit.Child;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.Loopback;
import dev.readshape.testkit.Outcome;
import dev.readshape.testkit.PgBouncerServer;
import dev.readshape.testkit.PostgresServer;
import dev.readshape.testkit.ReadshapeProcess;
import dev.readshape.testkit.TempFolder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The command with no model file, under a small heap, and PostgreSQL's own programs through it. */
class ProxyToolsTest {
    private static final int PORT = Loopback.freePort();
    private static Database database;
    private static ReadshapeProcess readshape;

    @BeforeAll
    static void serve() {
        database = Database.Kind.POSTGRES.create();
        database.execute(Proxied.SCHEMA);
        readshape = new ReadshapeProcess().env("JAVA_TOOL_OPTIONS", "-Xmx96m -XX:MaxDirectMemorySize=96m");
        readshape.run("setup", "--source", database.url()).orThrow();
        readshape.serve("--source", database.url(), "--proxy", Loopback.HOST + ":" + PORT, "--memory", "16MB");
    }

    @AfterAll
    static void stop() {
        try (WireClient idle = client()) {
            Outcome stopped = readshape.stop();
            assertThat(stopped.status()).isZero();
            assertThat(stopped.stderr()).doesNotContain("ERROR", "OutOfMemory");
            assertThat(idle.read()).contains("57P01");
            assertThat(readshape.run("teardown", "--source", database.url()).orThrow())
                    .contains("removed");
        } finally {
            readshape.close();
            database.close();
        }
    }

    @Test
    void whatItDoesShowsInStatusStatementsAndMetrics() {
        try (WireClient client = client()) {
            Await.until("memory answers", () -> {
                client.run("SELECT name FROM author WHERE id = 1");
                return readshape
                        .run("status", "--http", readshape.address())
                        .orThrow()
                        .matches("(?s).*maintained +\\d+ +[1-9]\\d*% .*SELECT name FROM author WHERE id = \\$1.*");
            });
        }
        assertThat(readshape.http().get("/v1/statements").orThrow())
                .contains(
                        "{\"sql\":\"SELECT name FROM author WHERE id = $1\",\"strategy\":\"maintained\",\"reason\":null,\"calls\":");
        assertThat(readshape.http().get("/metrics").orThrow()).containsPattern("readshape_proxy_hits_total [1-9]");
    }

    @Test
    void pgbenchDumpAndRestoreWork() {
        try (Database other = Database.Kind.POSTGRES.create();
                Database restored = Database.Kind.POSTGRES.create();
                TempFolder folder = new TempFolder("dump")) {
            run("pgbench", "-i", "-q", through(other));
            run("pgbench", "-t", "50", "-c", "3", "-M", "prepared", through(other));
            String dump = folder.resolve("dump").toString();
            run("pg_dump", "-Fc", "-f", dump, through(other));
            run("pg_restore", "-j", "2", "-d", through(restored), dump);
            String totals = "SELECT count(*), sum(abalance) FROM pgbench_accounts";
            assertThat(restored.rows(totals)).isEqualTo(other.rows(totals));
            assertThat(run("pg_dump", "--data-only", through(database))).contains("1\tAda");
        }
    }

    @Test
    void pgBouncerMayStandOnEitherSide() throws SQLException {
        try (PgBouncerServer before = new PgBouncerServer(PORT);
                PgBouncerServer behind =
                        new PgBouncerServer(PostgresServer.shared().port());
                Proxied proxied = Proxied.over(Proxied.SCHEMA)) {
            String sql = "SELECT title FROM post WHERE id = ?";
            proxied.options =
                    new ProxyOptions(proxied.options.address(), List.of(), new Address(Loopback.HOST, behind.port()));
            try (Connection connection = proxied.start().connect("&prepareThreshold=0&assumeMinServerVersion=14")) {
                assertThat(proxied.held(() -> Jdbc.strings(connection, sql, 1))).containsExactly("one");
                Jdbc.execute(connection, "UPDATE post SET title = 'uno'");
                assertThat(Jdbc.strings(connection, sql, 1)).containsExactly("uno");
            }
            try (WireClient pooled = new WireClient(before.port(), PostgresServer.SUPERUSER, database.name())) {
                Await.until("memory answers", () -> {
                    assertThat(pooled.column("SELECT title AS pooled FROM post WHERE id = 2"))
                            .containsExactly("two");
                    return readshape
                            .http()
                            .get("/v1/statements")
                            .orThrow()
                            .matches(".*AS pooled[^}]*\"fromMemory\":[1-9].*");
                });
            }
        }
    }

    @Test
    void manyStatementsALargeResultAndAClientThatNeverReadsTakeBoundedMemory() {
        try (WireClient deaf = client();
                WireClient client = client()) {
            deaf.send(WireClient.query(
                    "SELECT repeat('x', 1000) FROM generate_series(1, 10000) a, generate_series(1, 10000) b"));
            String padding = "x".repeat(4000);
            for (int i = 0; i < 30_000; i += 10) {
                client.send(IntStream.range(i, i + 10)
                        .mapToObj(n -> WireClient.query("SELECT %s, '%s' = ''".formatted(n, padding)))
                        .toArray(byte[][]::new));
                IntStream.range(0, 10)
                        .forEach(n -> assertThat(client.readUntil('Z')).hasSize(4));
            }
            client.send(WireClient.query("SELECT repeat('x', 1000000) FROM generate_series(1, 500)"));
            int replies = 0;
            while (!client.read().startsWith("Z")) {
                replies++;
            }
            assertThat(replies).isEqualTo(502);
            assertThat(readshape.http().isOk("/ready")).isTrue();
        }
    }

    private static WireClient client() {
        return new WireClient(PORT, PostgresServer.SUPERUSER, database.name());
    }

    private static String through(Database any) {
        return any.url().replace(":" + PostgresServer.shared().port() + "/", ":" + PORT + "/");
    }

    private static String run(String program, String... arguments) {
        return Child.run(Stream.concat(Stream.of(PostgresServer.program(program).toString()), Stream.of(arguments))
                        .toList())
                .orThrow();
    }
}
