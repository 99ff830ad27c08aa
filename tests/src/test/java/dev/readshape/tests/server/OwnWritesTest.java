package dev.readshape.tests.server;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.work.Waits;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.Http;
import dev.readshape.testkit.PostgresServer;
import dev.readshape.testkit.ReadshapeProcess;
import dev.readshape.tests.support.EngineFixture;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** {@code fresh} and {@code after}, and what they cost the source. */
class OwnWritesTest {
    private static final String SCHEMA = """
            CREATE TABLE item(id int PRIMARY KEY, v int, after int); INSERT INTO item VALUES (1, 0, 3);
            CREATE TABLE unwatched(n bigint)""";

    private static final String MODEL = """
            documents: {item: {from: item, fields: [v]}}
            lists: {items: {from: item, fields: [v, after]}}
            queries:
              plain: SELECT v FROM item WHERE id = 1
              later: SELECT v FROM item WHERE id > :after
            """;

    private static final String WRITE = "UPDATE item SET v = v + 1 RETURNING pg_current_xact_id()";

    @Test
    void eachReadSeesTheTransactionThatItWaitsFor() {
        try (Database database = Database.Kind.POSTGRES.create();
                ReadshapeProcess readshape = new ReadshapeProcess()
                        .model("source: ${DATABASE_URL}\n" + MODEL)
                        .source(database)) {
            database.execute(SCHEMA + "; ALTER DATABASE %s SET synchronous_commit = off".formatted(database.name()));
            readshape.run("setup").orThrow();
            readshape.serve();
            Http http = readshape.http();
            assertThat(http.get("/v1/documents/item/1?after=" + database.string(WRITE))
                            .body())
                    .isEqualTo("{\"v\":1}");
            assertThat(http.get("/v1/lists/items?select=v&after=" + database.string(WRITE))
                            .body())
                    .isEqualTo("[{\"v\":2}]");
            assertThat(http.get("/v1/queries/plain?after=" + database.string(WRITE))
                            .body())
                    .isEqualTo("[{\"v\":3}]");
            assertThat(http.post("/v1/queries/later?after=" + database.string(WRITE), "{\"after\":0}")
                            .body())
                    .isEqualTo("[{\"v\":4}]");

            assertThat(http.get("/v1/queries/later?after=1").body()).isEqualTo("[]");
            assertThat(http.get("/v1/lists/items?after=gt.3").body()).isEqualTo("[]");
            assertThat(http.get("/v1/documents/item/1?after=soon").status()).isEqualTo(400);
        }
    }

    @Test
    void aTransactionThatIsStillOpenIsWaitedFor() throws SQLException {
        try (Database database = Database.Kind.POSTGRES.create();
                EngineFixture fixture = new EngineFixture(database, MODEL);
                Connection writer = database.connect()) {
            database.execute(SCHEMA);
            fixture.serve();
            writer.setAutoCommit(false);
            CompletableFuture<Boolean> seen = fixture.engine()
                    .sync(Long.parseLong(Jdbc.strings(writer, WRITE).get(0)));
            fixture.sync();
            fixture.sync();
            assertThat(seen).isNotDone();
            writer.commit();
            Waits.result(seen);
            assertThat(fixture.read("item", "1").json()).isEqualTo("{\"v\":1}");
        }
    }

    @Test
    void aMigrationInTheTransactionIsSeenToo() {
        try (Database database = Database.Kind.POSTGRES.create();
                EngineFixture fixture = new EngineFixture(database, MODEL)) {
            database.execute(SCHEMA);
            fixture.serve().sync();
            database.execute("""
                    BEGIN; UPDATE item SET v = 4; ALTER TABLE item ALTER v TYPE int USING v * 10;
                    INSERT INTO unwatched VALUES (pg_current_xact_id()::text::bigint); COMMIT""");
            Waits.result(fixture.engine().sync(database.number("TABLE unwatched")));
            assertThat(fixture.read("item", "1").json()).isEqualTo("{\"v\":40}");
        }
    }

    @Test
    void anIdleSourceIsNotWrittenToAndASeenTransactionCostsItNothing() {
        try (PostgresServer server = PostgresServer.launch(Map.of("autovacuum", "off"));
                Database database = server.newDatabase();
                EngineFixture fixture = new EngineFixture(database, MODEL)) {
            database.execute(SCHEMA);
            fixture.serve();
            long written = database.number(WRITE);
            fixture.await("the slot has no backlog to shed", () -> {
                String before = database.string("SELECT pg_current_snapshot()");
                IntStream.range(0, 500).forEach(i -> fixture.sync());
                return database.string("SELECT pg_current_snapshot()").equals(before);
            });
            assertThat(fixture.engine().syncShapes(written)).isCompleted();
            assertThat(fixture.engine().syncShapes(written + 1)).isNotCompleted();
        }
    }

    @Test
    void aLargeTransactionIsAppliedAsDeltasAndSeenWhole() {
        try (Database database = Database.Kind.POSTGRES.create();
                EngineFixture fixture = new EngineFixture(database, "documents: {item: {from: item, fields: [v]}}")) {
            database.execute(
                    "CREATE TABLE item(id int PRIMARY KEY, v int); INSERT INTO item SELECT generate_series(1, 150000), 0");
            fixture.serve().settle();
            long reads = fixture.snapshotReads();
            database.execute("UPDATE item SET v = 1");
            for (String first = ""; !first.equals("{\"v\":1}"); ) {
                first = fixture.read("item", "1").json();
                assertThat(fixture.read("item", "150000").json()).isGreaterThanOrEqualTo(first);
            }
            assertThat(fixture.snapshotReads()).isEqualTo(reads);
            fixture.crash();
            fixture.start().settle();
            assertThat(fixture.read("item", "75000").json()).isEqualTo("{\"v\":1}");
        }
    }

    @Test
    void aLockedTableHoldsUpNoMissOfAnotherShape() throws SQLException {
        String model = Stream.of("a: {from: item", "b: {from: item", "c: {from: item", "free: {from: other")
                .collect(joining(
                        ", load: on-demand, fields: [v]}, ", "documents: {", ", load: on-demand, fields: [v]}}"));
        try (Database database = Database.Kind.POSTGRES.create();
                EngineFixture fixture = new EngineFixture(database, model);
                Connection migration = database.connect()) {
            database.execute(
                    SCHEMA + "; CREATE TABLE other(id int PRIMARY KEY, v int); INSERT INTO other VALUES (1, 7)");
            fixture.serve();
            migration.setAutoCommit(false);
            Jdbc.execute(migration, "LOCK item");
            List<CompletableFuture<Optional<byte[]>>> held = Stream.of("a", "b", "c")
                    .map(fixture.engine()::documents)
                    .flatMap(shape -> IntStream.range(0, 20).mapToObj(id -> shape.fetch(Key.of(Value.of(id)), null)))
                    .toList();
            assertThat(fixture.read("free", "1").json()).isEqualTo("{\"v\":7}");
            assertThat(held).noneMatch(CompletableFuture::isDone);
            migration.commit();
            assertThat(held.stream().flatMap(fetch -> Waits.result(fetch).stream()))
                    .hasSize(3);
        }
    }
}
