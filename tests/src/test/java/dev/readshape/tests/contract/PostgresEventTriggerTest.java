package dev.readshape.tests.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.readshape.plan.source.Capture;
import dev.readshape.plan.source.Change;
import dev.readshape.plan.source.ChangeStream;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.source.Watch;
import dev.readshape.plan.work.Patience;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.PostgresServer;
import dev.readshape.tests.support.EngineFixture;
import dev.readshape.tests.support.Parcels;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PostgresEventTriggerTest {
    private static final String LOGS = """
            CREATE TABLE log(id integer, year integer, note text) PARTITION BY LIST (year);
            CREATE TABLE other(id integer, year integer) PARTITION BY LIST (year)""";
    private static final String LOGS_MODEL =
            "documents: {sellers: {from: seller, fields: [{n: {count: log, join: {id: id}}}]}}";
    private static final String PUBLISHED = """
            SELECT relname || ' ' || relreplident::text FROM pg_publication_rel r JOIN pg_class c ON c.oid = prrelid
            JOIN pg_publication p ON p.oid = prpubid WHERE pubname = 'readshape_default' ORDER BY 1""";

    private final Database database = Parcels.fill(Database.Kind.POSTGRES.create());
    private final EngineFixture fixture = new EngineFixture(database, Parcels.MODEL);
    private final String role = "role_of_" + database.name();

    @AfterEach
    void close() {
        fixture.close();
        database.close();
    }

    @Test
    void aMigrationIsOneChangeOfItsOwnTransaction() {
        fixture.setup();
        try (ChangeStream stream = fixture.capture().open(fixture.check().watches(), null)) {
            database.execute("""
                    BEGIN; ALTER TABLE parcel ADD a integer; UPDATE seller SET name = 'x' WHERE id = 1;
                    ALTER TABLE parcel DROP a; COMMIT""");
            assertThat(Delivery.upToNow(stream).transactions())
                    .filteredOn(transaction -> !transaction.changes().isEmpty())
                    .singleElement()
                    .satisfies(transaction -> assertThat(transaction.changes())
                            .extracting(change -> change.getClass().getSimpleName())
                            .containsExactlyInAnyOrder("Migration", "Rows"));

            for (String announced : List.of(
                    "CREATE MATERIALIZED VIEW names AS SELECT id FROM seller; CREATE UNIQUE INDEX ON names(id)",
                    "CREATE INDEX CONCURRENTLY notes ON parcel(note)",
                    "DROP INDEX notes",
                    LOGS + "; CREATE TABLE log_1 PARTITION OF log FOR VALUES IN (1)",
                    "ALTER TABLE log DETACH PARTITION log_1 CONCURRENTLY",
                    "GRANT SELECT ON seller TO PUBLIC",
                    "SET LOCAL session_replication_role = replica; ALTER TABLE seller RENAME name TO title",
                    "SET LOCAL search_path = ''; CREATE FUNCTION public.one() RETURNS integer RETURN 1")) {
                database.execute(announced);
                assertThat(migrations(stream)).as(announced).isEqualTo(1);
            }
            for (String harmless : List.of(
                    "CREATE TEMP TABLE t(id serial PRIMARY KEY, a text DEFAULT 'a'); CREATE INDEX ON t(a); ALTER TABLE t ADD b integer; DROP TABLE t",
                    "REFRESH MATERIALIZED VIEW names; REFRESH MATERIALIZED VIEW CONCURRENTLY names",
                    "CREATE TABLE IF NOT EXISTS seller(); DROP TABLE IF EXISTS nothing",
                    "BEGIN; SAVEPOINT s; ALTER TABLE seller ADD b integer; ROLLBACK TO s; COMMIT",
                    "SELECT pg_logical_emit_message(true, 'theirs', '')")) {
                database.execute(harmless);
                assertThat(migrations(stream)).as(harmless).isZero();
            }
        }
    }

    @Test
    void theStampChangesWithWhatTheTriggerDoesNotSee() {
        fixture.setup();
        database.execute("""
                CREATE ROLE %1$s LOGIN REPLICATION; CREATE ROLE %1$s_owner; CREATE ROLE %1$s_heir;
                ALTER TABLE seller OWNER TO %1$s_owner; GRANT SELECT ON parcel TO %1$s;
                ALTER TABLE parcel ENABLE ROW LEVEL SECURITY""".formatted(role));
        try (EngineFixture reader = asRole()) {
            Capture capture = reader.capture();
            capture.inspect(List.of(watch("seller"), watch("parcel")));
            Optional<String> last = capture.unannouncedStamp(Patience.FULL);
            Parcels.change(database);
            assertThat(capture.unannouncedStamp(Patience.FULL)).isPresent().isEqualTo(last);
            for (String change : List.of(
                    "GRANT %1$s_owner TO %1$s",
                    "REASSIGN OWNED BY %1$s_owner TO %1$s_heir",
                    "ALTER ROLE %1$s BYPASSRLS",
                    "ALTER ROLE %1$s SET lc_time = 'C'",
                    "ALTER DATABASE %2$s SET search_path = elsewhere, public",
                    "ALTER EVENT TRIGGER readshape_default_ddl_end DISABLE; ALTER EVENT TRIGGER readshape_default_ddl_end ENABLE ALWAYS")) {
                database.execute(change.formatted(role, database.name()));
                assertThat(capture.unannouncedStamp(Patience.FULL))
                        .as(change)
                        .isPresent()
                        .isNotEqualTo(last);
                last = capture.unannouncedStamp(Patience.FULL);
            }
            database.execute("ALTER TABLE parcel DISABLE ROW LEVEL SECURITY");
            for (String damage : List.of(
                    "ALTER EVENT TRIGGER readshape_default_ddl_drop ENABLE",
                    "DROP EVENT TRIGGER readshape_default_ddl_end",
                    "CREATE OR REPLACE FUNCTION readshape_default_ddl.announce() RETURNS event_trigger LANGUAGE plpgsql SECURITY DEFINER AS 'BEGIN END'")) {
                database.execute(damage);
                assertThat(capture.unannouncedStamp(Patience.FULL)).as(damage).isEmpty();
                assertThat(capture.mend(List.of())).as("without the right").isEmpty();
                fixture.setup();
                assertThat(capture.unannouncedStamp(Patience.FULL)).isPresent();
            }
        }
    }

    @Test
    void aRunningServerRestoresItButNotAfterTeardown() {
        fixture.serve();
        database.execute("DROP SCHEMA readshape_default_ddl CASCADE");
        Capture capture = fixture.capture();
        fixture.await(
                "it is back", () -> capture.unannouncedStamp(Patience.FULL).isPresent());
        fixture.stop();
        capture.teardown(false);
        assertThat(capture.mend(fixture.check().watches())).isEmpty();
        assertThat(database.number("SELECT count(*) FROM pg_event_trigger")).isZero();
    }

    @Test
    void withoutTheRightSetupSaysWhatIsLostAndASuperuserCanAddIt() {
        database.execute(LOGS);
        database.execute("""
                CREATE ROLE %1$s LOGIN REPLICATION; GRANT CREATE ON DATABASE %2$s TO %1$s; GRANT CREATE ON SCHEMA public TO %1$s;
                ALTER TABLE seller OWNER TO %1$s; ALTER TABLE log OWNER TO %1$s""".formatted(role, database.name()));
        try (EngineFixture owner = asRole().model(LOGS_MODEL)) {
            assertThat(owner.setup().notes()).anyMatch(note -> note.contains("no event trigger"));
            assertThat(owner.capture().unannouncedStamp(Patience.FULL)).isEmpty();
            assertThat(fixture.capture().mend(List.of()))
                    .as("it was never made")
                    .isEmpty();

            fixture.model(LOGS_MODEL).setup();
            Capture.Report again = owner.setup();
            assertThat(again.statements()).isEmpty();
            assertThat(again.notes()).noneMatch(note -> note.contains("no event trigger"));
            database.execute(
                    "SET LOCAL ROLE %s; CREATE TABLE log_1 PARTITION OF log FOR VALUES IN (1)".formatted(role));
            assertThat(database.column(PUBLISHED)).containsExactly("log_1 f", "seller f");

            assertThat(owner.capture().teardown(false).notes()).anyMatch(note -> note.contains("trigger stays"));
            database.execute("CREATE TABLE log_2 PARTITION OF log FOR VALUES IN (2)");
            assertThat(fullIdentities()).isZero();
        }
    }

    @Test
    void newPartitionsArePublishedInTheirOwnTransaction() {
        database.execute(LOGS);
        fixture.model(LOGS_MODEL).instance("second").setup();
        fixture.instance(Capture.DEFAULT_INSTANCE).serve();
        database.execute("""
                BEGIN;
                CREATE TABLE "Log 1" PARTITION OF log FOR VALUES IN (1);
                CREATE TABLE log_2(LIKE log) PARTITION BY LIST (id);
                CREATE TABLE log_2_1 PARTITION OF log_2 DEFAULT;
                ALTER TABLE log ATTACH PARTITION log_2 FOR VALUES IN (2);
                CREATE TABLE other_1 PARTITION OF other DEFAULT;
                INSERT INTO log VALUES (1, 1), (1, 2), (2, 2);
                UPDATE log SET id = 3 - id;
                COMMIT""");
        assertThat(database.column(PUBLISHED)).containsExactlyInAnyOrder("Log 1 f", "log_2_1 f", "seller f");
        fixture.assertHeldEqualsSql();
        database.execute("DELETE FROM log WHERE id = 1");
        assertThat(fixture.assertEqualsSql()).isZero();
        assertThat(fixture.setup().statements()).isEmpty();

        fixture.stop();
        fixture.capture().teardown(false);
        fixture.instance("second").capture().teardown(false);
        assertThat(fullIdentities()).isZero();
    }

    @Test
    void aRepairThatFailsDoesNotFailTheMigration() throws SQLException {
        database.execute(LOGS);
        fixture.model(LOGS_MODEL).setup();
        database.execute("""
                CREATE FUNCTION refuse() RETURNS event_trigger LANGUAGE plpgsql AS $$BEGIN RAISE 'not here'; END$$;
                CREATE EVENT TRIGGER theirs ON ddl_command_start WHEN TAG IN ('ALTER PUBLICATION') EXECUTE FUNCTION refuse()""");
        try (ChangeStream stream = fixture.capture().open(fixture.check().watches(), null);
                Connection application = database.connect()) {
            Delivery.upToNow(stream);
            Jdbc.execute(
                    application,
                    "CREATE TABLE log_1 PARTITION OF log DEFAULT; INSERT INTO log VALUES (1); DELETE FROM log");
            assertThat(database.column(PUBLISHED)).containsExactly("seller f");
            assertThat(migrations(stream)).isEqualTo(1);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            15 | CREATE PUBLICATION theirs FOR TABLE parcel(id, note)
            14 | ALTER TABLE parcel REPLICA IDENTITY NOTHING
            18 | ALTER TABLE parcel ADD twice integer GENERATED ALWAYS AS (id * 2)
            18 | CREATE PUBLICATION theirs FOR TABLE parcel; ALTER TABLE parcel ADD twice integer GENERATED ALWAYS AS (id * 2) STORED
            18 | ALTER TABLE event DROP CONSTRAINT event_pkey, ADD twice integer GENERATED ALWAYS AS (seq * 2)
            """)
    void noMigrationMakesTheApplicationsUpdatesFail(int fromVersion, String migration) {
        assumeTrue(database.number("SHOW server_version_num") >= fromVersion * 10_000L, "needs version " + fromVersion);
        fixture.serve();
        database.execute("BEGIN; %s; UPDATE parcel SET note = 'same'; DELETE FROM event WHERE seq = 2; COMMIT"
                .formatted(migration));
        Parcels.change(database);
        fixture.assertEqualsSql();
        assertThat(fixture.status("sellers").state()).isEqualTo("serving");
    }

    private long fullIdentities() {
        return database.number("SELECT count(*) FROM pg_class WHERE relreplident = 'f'");
    }

    private Watch watch(String name) {
        return Watch.of(
                fixture.source().catalog().tables().stream()
                        .filter(table -> table.toString().equals(name))
                        .findFirst()
                        .orElseThrow(),
                List.of(),
                List.of());
    }

    private EngineFixture asRole() {
        return new EngineFixture(database.url().replace(PostgresServer.SUPERUSER + "@", role + "@"), Parcels.MODEL);
    }

    private static long migrations(ChangeStream stream) {
        return Delivery.upToNow(stream).transactions().stream()
                .flatMap(transaction -> transaction.changes().stream())
                .filter(Change.Migration.class::isInstance)
                .count();
    }
}
