package dev.readshape.tests.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.source.Capture;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.testkit.Await;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.PostgresServer;
import dev.readshape.tests.support.EngineFixture;
import dev.readshape.tests.support.Parcels;
import dev.readshape.tests.support.Scene;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class PostgresSetupTest {
    private static final Pattern ADVICE = Pattern.compile("`((?:ALTER|GRANT)[^`]*)`");
    private static final String IDENTITIES =
            "SELECT string_agg(relreplident::text, '' ORDER BY relname) FROM pg_class WHERE relname IN ('event', 'parcel', 'seller')";

    @Test
    void followingTheAdviceMakesAnUnreadyServerReady() {
        try (PostgresServer server = PostgresServer.launch(
                        Map.of("wal_level", "replica", "max_slot_wal_keep_size", "-1", "fsync", "off"));
                Database database = Parcels.fill(server.newDatabase())) {
            try (EngineFixture fixture = new EngineFixture(database, Parcels.MODEL)) {
                List<String> advice = adviceOf(fixture);
                assertThat(advice)
                        .containsExactly(
                                "ALTER SYSTEM SET wal_level = logical",
                                "ALTER SYSTEM SET max_slot_wal_keep_size = '20GB'");
                assertThat(database.number("SELECT count(*) FROM pg_publication"))
                        .isZero();
                assertThatThrownBy(fixture::start).hasMessageContaining("wal_level");
                database.execute(advice.get(0));
            }
            server.restart();
            try (EngineFixture fixture = new EngineFixture(database, Parcels.MODEL)) {
                assertThatThrownBy(fixture::setup).hasMessageContaining("--allow-unbounded-log");
                assertThat(fixture.capture()
                                .setup(fixture.check().watches(), new Capture.SetupOptions(false, true))
                                .notes())
                        .first()
                        .asString()
                        .contains("without limit", "max_slot_wal_keep_size");
                fixture.start().assertHeldEqualsSql();
            }
        }
    }

    @Test
    void followingTheAdviceGivesARoleItsRights() {
        try (Database database = Parcels.fill(Database.Kind.POSTGRES.create());
                EngineFixture fixture = new EngineFixture(urlOfNewRole(database, ""), Parcels.MODEL)) {
            List<String> advice = adviceOf(fixture);
            assertThat(String.join("\n", advice)).contains("REPLICATION", "GRANT CREATE ON DATABASE", "OWNER TO");
            advice.forEach(database::execute);
            fixture.serve();
            Parcels.change(database);
            assertThat(fixture.assertEqualsSql()).isZero();
        }
    }

    @Test
    void servingNeedsOnlyReplicationAndSelect() {
        try (Database database = Parcels.fill(Database.Kind.POSTGRES.create());
                EngineFixture owner = new EngineFixture(database, Parcels.MODEL);
                EngineFixture reader = new EngineFixture(
                        urlOfNewRole(database, "REPLICATION"),
                        Parcels.MODEL.replace("from: parcel", "from: parcel\n    row_security: bypass"))) {
            String role = role(database);
            database.execute("GRANT SELECT ON seller, parcel, event TO " + role);
            owner.setup();
            reader.start().awaitReady();
            Parcels.change(database);
            assertThat(reader.assertEqualsSql()).isZero();

            for (String restriction :
                    List.of("REVOKE SELECT ON event FROM " + role, "ALTER TABLE event ENABLE ROW LEVEL SECURITY")) {
                database.execute(restriction);
                reader.sync();
                assertThatThrownBy(() -> reader.read("tracking", "1")).isInstanceOf(ReadshapeException.class);
                assertThat(reader.assertEqualsSql("sellers")).isZero();
                Parcels.change(database);
                statementsIn(reader.status("tracking").hint()).forEach(database::execute);
                reader.assertHeldEqualsSql();
            }
        }
    }

    @Test
    void teardownRestoresEachIdentityUnlessAnotherPublicationUsesIt() {
        try (Database database = Parcels.fill(Database.Kind.POSTGRES.create());
                EngineFixture fixture = new EngineFixture(database, Parcels.MODEL)) {
            database.execute("""
                    CREATE UNIQUE INDEX "Odd index" ON event(seq, parcel_id);
                    ALTER TABLE event REPLICA IDENTITY USING INDEX "Odd index";
                    ALTER TABLE parcel REPLICA IDENTITY NOTHING;
                    ALTER TABLE seller REPLICA IDENTITY FULL""");
            fixture.setup();
            assertThat(database.string(IDENTITIES)).isEqualTo("fff");
            fixture.capture().teardown(false);
            assertThat(database.string(IDENTITIES)).isEqualTo("inf");

            fixture.setup();
            database.execute("CREATE PUBLICATION theirs FOR TABLE parcel");
            fixture.capture().teardown(false);
            assertThat(database.string(IDENTITIES)).isEqualTo("iff");
            Parcels.change(database);
        }
    }

    @Test
    void setupRefusesToBreakAPublicationThatListsColumns() {
        try (Database database = Parcels.fill(Database.Kind.POSTGRES.create());
                EngineFixture fixture = new EngineFixture(database, Parcels.MODEL)) {
            assumeTrue(database.number("SHOW server_version_num") >= 150_000, "column lists came with version 15");
            database.execute("CREATE PUBLICATION theirs FOR TABLE parcel(id, note)");
            fixture.model("lists: {parcels: {from: parcel, partition: seller_id, fields: [note]}}");
            assertThatThrownBy(fixture::setup).hasMessageContaining("theirs lists only some of its columns");
            Parcels.change(database);

            // This model finds parcels by their primary key, and so can do without the full identity.
            fixture.model(Parcels.MODEL).serve();
            Parcels.change(database);
            fixture.assertHeldEqualsSql();
        }
    }

    @Test
    void setupWaitsForAnOpenWriterWithoutHoldingUpOthers() throws Exception {
        try (Database database = Parcels.fill(Database.Kind.POSTGRES.create());
                EngineFixture fixture = new EngineFixture(database, Parcels.MODEL);
                Connection writer = database.connect()) {
            writer.setAutoCommit(false);
            Jdbc.execute(writer, "INSERT INTO event VALUES (3, 1, 'slow')");
            CompletableFuture<Capture.Report> setup = CompletableFuture.supplyAsync(fixture::setup);
            Await.until("setup waits", () -> database.number("SELECT count(*) FROM pg_locks WHERE NOT granted") > 0);
            Parcels.change(database);
            assertThat(setup).isNotDone();
            writer.commit();
            setup.join();
            assertThat(fixture.start().awaitReady().assertEqualsSql()).isZero();
        }
    }

    @Test
    void aSecondServerUnderOneNameServesNothingStale() {
        try (Scene scene = Scene.serving(Database.Kind.POSTGRES);
                EngineFixture second = new EngineFixture(scene.database(), Parcels.MODEL).start()) {
            second.await(
                    "it notices the first",
                    () -> second.engine().status().source().problem() != null);
            assertThat(second.engine().status().source().hint()).contains("--name");
            assertThat(second.engine().isReady()).isFalse();
            scene.assertFollows();
            scene.fixture().stop();
            second.awaitReady().assertHeldEqualsSql();
        }
    }

    private static List<String> adviceOf(EngineFixture fixture) {
        ReadshapeException refusal = catchThrowableOfType(ReadshapeException.class, fixture::setup);
        assertThat(refusal.code()).isEqualTo(ErrorCode.SOURCE_NOT_READY);
        return statementsIn(refusal.getMessage());
    }

    private static List<String> statementsIn(String advice) {
        return ADVICE.matcher(advice)
                .results()
                .map(found -> found.group(1).split(";", -1)[0])
                .toList();
    }

    private static String role(Database database) {
        return "role_of_" + database.name();
    }

    private static String urlOfNewRole(Database database, String attributes) {
        database.execute("CREATE ROLE %s LOGIN %s".formatted(role(database), attributes));
        return database.url().replace(PostgresServer.SUPERUSER + "@", role(database) + "@");
    }
}
