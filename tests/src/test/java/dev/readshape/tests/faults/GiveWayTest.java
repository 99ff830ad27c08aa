package dev.readshape.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.plan.source.GaveWayException;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.source.SingleRead;
import dev.readshape.plan.source.SnapshotRead;
import dev.readshape.plan.source.Source;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.work.Patience;
import dev.readshape.testkit.Await;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.PgBouncerServer;
import dev.readshape.testkit.PostgresServer;
import dev.readshape.tests.support.EngineFixture;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A migration does not wait for Readshape's queries, each of which here would run for a minute. */
class GiveWayTest {
    private static final String MODEL = "documents: {items: {from: item, fields: [{v: {sql: slow(v)}}]}}";
    private static final String SLOW = "SELECT slow(v) FROM item";
    private static final String MIGRATION =
            "SET LOCAL lock_timeout = '20s'; ALTER TABLE item ADD w integer; DELETE FROM pause";

    private final Database database = Database.Kind.POSTGRES.create();

    @BeforeEach
    void fill() {
        database.execute("""
                CREATE TABLE item(id integer PRIMARY KEY, v integer); INSERT INTO item VALUES (1, 7);
                CREATE TABLE pause AS SELECT 60 AS seconds;
                CREATE FUNCTION slow(v integer) RETURNS integer IMMUTABLE LANGUAGE plpgsql
                AS $$BEGIN PERFORM query_to_xml('SELECT pg_sleep(seconds) FROM pause', false, false, '') WHERE v IS NOT NULL; RETURN v; END$$""");
    }

    @AfterEach
    void close() {
        database.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aReadGivesWayWhetherItIsRunningOrIdle(boolean pooled) {
        try (PgBouncerServer pooler =
                        pooled ? new PgBouncerServer(PostgresServer.shared().port()) : null;
                EngineFixture fixture = new EngineFixture(pooled ? pooler.inFrontOf(database) : database, MODEL)) {
            Source source = fixture.source();
            try (SnapshotRead running = open(source);
                    SnapshotRead idle = open(source)) {
                CompletableFuture<Void> query = CompletableFuture.runAsync(() -> run(running, SLOW));
                awaitSlowQuery();
                database.execute(MIGRATION);
                assertThatThrownBy(query::join).hasCauseInstanceOf(GaveWayException.class);
                assertThatThrownBy(() -> run(idle, "SELECT 1")).isInstanceOf(GaveWayException.class);
            }
            try (SnapshotRead next = open(source)) {
                run(next, SLOW);
            }
        }
    }

    @Test
    void aReadThatIsInNobodysWayCarriesOn() throws SQLException {
        try (EngineFixture fixture = new EngineFixture(database, MODEL);
                SnapshotRead read = open(fixture.source());
                Connection holder = database.connect()) {
            Jdbc.execute(holder, "BEGIN; LOCK pause");
            CompletableFuture<Void> blocked = CompletableFuture.runAsync(() -> database.execute("DELETE FROM pause"));
            Await.until("it waits", () -> database.number("SELECT count(*) FROM pg_locks WHERE NOT granted") > 0);
            run(read, "SELECT 1 FROM pg_sleep(0.5)");
            Jdbc.execute(holder, "COMMIT");
            blocked.join();
        }
    }

    @Test
    void aSingleReadIsAnsweredAfterTheMigration() {
        try (EngineFixture fixture = new EngineFixture(database, MODEL)) {
            List<Long> rows = new ArrayList<>();
            SingleRead read = new SingleRead(
                    Sql.of(SLOW),
                    List.of(ColumnType.INTEGER),
                    0,
                    null,
                    row -> rows.add(row.get(0).asLong()));
            CompletableFuture<?> answer =
                    CompletableFuture.supplyAsync(() -> fixture.source().readOnce(read, Patience.FULL));
            awaitSlowQuery();
            database.execute(MIGRATION);
            answer.join();
            assertThat(rows).containsExactly(7L);
        }
    }

    @Test
    void aLoadCarriesOnAfterTheMigration() {
        try (EngineFixture fixture = new EngineFixture(database, MODEL)) {
            fixture.setup();
            fixture.start();
            awaitSlowQuery();
            database.execute(MIGRATION);
            assertThat(fixture.awaitReady().assertEqualsSql()).isZero();
            assertThat(fixture.log()).noneMatch(line -> line.contains("will retry"));
        }
    }

    private void awaitSlowQuery() {
        Await.until(
                "the query runs",
                () -> database.number(
                                "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()")
                        > 0);
    }

    private static SnapshotRead open(Source source) {
        return source.read(source.catalog().tables().stream()
                .filter(table -> table.toString().equals("item"))
                .toList());
    }

    private static void run(SnapshotRead read, String sql) {
        read.query(new Sql(sql, List.of()), List.of(ColumnType.INTEGER), row -> {});
    }
}
