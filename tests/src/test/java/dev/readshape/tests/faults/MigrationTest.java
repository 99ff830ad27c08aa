package dev.readshape.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.engine.Status;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import dev.readshape.tests.support.Parcels;
import dev.readshape.tests.support.Scene;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class MigrationTest {
    private static final String PARTITIONED = """
            CREATE TABLE account(id integer PRIMARY KEY);
            CREATE TABLE entry(account_id integer REFERENCES account, year integer, amount integer) PARTITION BY LIST (year);
            CREATE TABLE entry_1 PARTITION OF entry FOR VALUES IN (1);
            CREATE TABLE entry_2(amount integer, year integer, account_id integer);
            ALTER TABLE entry ATTACH PARTITION entry_2 FOR VALUES IN (2);
            INSERT INTO account VALUES (1), (2);
            INSERT INTO entry VALUES (1, 1, 10), (1, 2, 20), (2, 2, 5)""";

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            POSTGRES | ALTER TABLE parcel ALTER note TYPE text USING upper(note)
            POSTGRES | ALTER TABLE event ALTER seq TYPE bigint USING seq * 2
            POSTGRES | ALTER TABLE parcel DROP note; ALTER TABLE parcel ADD note text DEFAULT 'anew'
            POSTGRES | ALTER TABLE parcel RENAME note TO t; ALTER TABLE parcel RENAME secret TO note
            POSTGRES | ALTER TABLE event REPLICA IDENTITY DEFAULT; UPDATE event SET state = 'lost'; ALTER TABLE event REPLICA IDENTITY FULL
            POSTGRES | ALTER PUBLICATION readshape_default DROP TABLE event; UPDATE event SET state = 'lost'; ALTER PUBLICATION readshape_default ADD TABLE event
            POSTGRES | ALTER PUBLICATION readshape_default SET (publish = 'insert'); UPDATE event SET state = 'lost'; ALTER PUBLICATION readshape_default SET (publish = 'insert, update, delete, truncate')
            POSTGRES | TRUNCATE event; INSERT INTO event VALUES (1, 9, 'alone')
            POSTGRES | VACUUM FULL parcel
            SQLITE   | ALTER TABLE parcel DROP note; ALTER TABLE parcel ADD note text DEFAULT 'anew'
            SQLITE   | ALTER TABLE parcel RENAME note TO t; ALTER TABLE parcel RENAME secret TO note
            SQLITE   | VACUUM
            """)
    void aChangeThatSendsNoRowsIsSeenByTheNextSync(Database.Kind kind, String migration) {
        try (Scene scene = Scene.serving(kind)) {
            scene.database().execute(migration);
            scene.fixture().assertEqualsSql();
            scene.assertFollows();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aMigrationIsSeenWithoutASyncAndWhileStopped(Database.Kind kind) {
        String replaceNotes =
                "BEGIN; ALTER TABLE parcel DROP note; ALTER TABLE parcel ADD note text DEFAULT '%s'; COMMIT";
        try (Scene scene = Scene.serving(kind)) {
            EngineFixture fixture = scene.fixture();
            scene.database().execute(replaceNotes.formatted("first"));
            fixture.await(
                    "the new column is served",
                    () -> fixture.read("tracking", "1").json().contains("first"));
            fixture.settle();
            fixture.stop();
            scene.database().execute(replaceNotes.formatted("second"));
            assertThat(fixture.start().read("tracking", "1").json()).contains("second");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aColumnThatHasGoneBreaksOnlyItsOwnShape(Database.Kind kind) {
        try (Scene scene = Scene.serving(kind)) {
            EngineFixture fixture = scene.fixture();
            scene.database().execute("ALTER TABLE parcel RENAME note TO remark");
            for (int run = 0; run < 2; run++) {
                scene.database().execute("UPDATE seller SET name = name || '*'");
                fixture.settle();
                assertThat(fixture.status("tracking").state()).isEqualTo("broken");
                assertThatThrownBy(() -> fixture.read("tracking", "1")).hasMessageContaining("no column note");
                assertThat(fixture.assertEqualsSql("sellers")).isZero();
                fixture.restart();
            }
            scene.database().execute("ALTER TABLE parcel RENAME remark TO note");
            scene.assertFollows();
        }
    }

    @Test
    void aReplacedPostgresTableIsPublishedAgain() {
        try (Scene scene = Scene.serving(Database.Kind.POSTGRES)) {
            scene.database().execute("""
                    BEGIN;
                    CREATE TABLE next(parcel_id integer NOT NULL REFERENCES parcel, seq integer NOT NULL, state text, PRIMARY KEY (parcel_id, seq));
                    INSERT INTO next SELECT parcel_id, seq, upper(state) FROM event;
                    DROP TABLE event;
                    ALTER TABLE next RENAME TO event;
                    COMMIT""");
            Parcels.change(scene.database());
            PostgresMendingTest.assertMended(scene.fixture(), "ADD TABLE ONLY public.event");
            scene.assertFollows();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TABLE parcel ADD extra integer DEFAULT 1",
                "ALTER TABLE parcel DROP secret",
                "CREATE TABLE other(id integer); CREATE TYPE colour AS ENUM ('red'); COMMENT ON TABLE parcel IS 'Parcels'",
                "ANALYZE; GRANT SELECT ON parcel TO PUBLIC"
            })
    void aMigrationThatNoShapeShowsLoadsNothing(String migration) {
        try (Scene scene = Scene.serving(Database.Kind.POSTGRES)) {
            long snapshotReads = scene.fixture().snapshotReads();
            scene.database().execute(migration);
            scene.assertFollows();
            assertThat(scene.fixture().snapshotReads()).isEqualTo(snapshotReads);
        }
    }

    @Test
    void aRewriteLoadsOnlyTheShapesOverThatTable() {
        try (Scene scene = Scene.serving(Database.Kind.POSTGRES)) {
            scene.database().execute("ALTER TABLE event ALTER state TYPE text USING upper(state)");
            scene.assertFollows();
            assertThat(loads(scene.fixture(), "tracking")).isEqualTo(2);
            assertThat(loads(scene.fixture(), "sellers")).isEqualTo(1);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aChangedModelLoadsOnlyTheShapesThatChanged(Database.Kind kind) {
        try (Scene scene = Scene.serving(kind)) {
            scene.fixture()
                    .model(Parcels.MODEL.replace("- note", "- note\n      - secret"))
                    .restart();
            scene.assertFollows();
            assertThat(scene.fixture().read("tracking", "1").json()).contains("secret");
            assertThat(loads(scene.fixture(), "tracking")).isEqualTo(2);
            assertThat(loads(scene.fixture(), "sellers")).isEqualTo(1);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aShapeThatWasLeftOutForAWhileDoesNotComeBackStale(Database.Kind kind) {
        try (Scene scene = Scene.serving(kind)) {
            scene.fixture()
                    .model("documents: {sellers: {from: seller, fields: [name]}}")
                    .restart();
            scene.assertFollows();
            scene.fixture().crash();
            scene.fixture().model(Parcels.MODEL).restart();
            scene.fixture().assertHeldEqualsSql();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void partitionsComeAndGo(boolean withEventTrigger) {
        try (Database database = Database.Kind.POSTGRES.create();
                EngineFixture fixture = new EngineFixture(
                        database, "documents: {accounts: {from: account, fields: [{total: {sum: entry.amount}}]}}")) {
            database.execute(PARTITIONED);
            fixture.serve();
            database.execute("UPDATE entry SET year = 3 - year, amount = amount + 1");
            assertThat(fixture.assertEqualsSql()).isZero();

            if (!withEventTrigger) {
                database.execute("ALTER EVENT TRIGGER readshape_default_ddl_end DISABLE");
            }
            // Published or not, the application can update the new partition.
            database.execute("""
                    CREATE TABLE entry_3 PARTITION OF entry FOR VALUES IN (3);
                    INSERT INTO entry VALUES (2, 3, 100);
                    UPDATE entry SET amount = amount + 1""");
            if (withEventTrigger) {
                fixture.assertHeldEqualsSql();
            } else {
                PostgresMendingTest.assertMended(fixture, "ADD TABLE ONLY public.entry_3");
            }

            for (String change : List.of(
                    "UPDATE entry_3 SET amount = 7",
                    "ALTER TABLE entry DETACH PARTITION entry_1; UPDATE entry_1 SET amount = 999",
                    "ALTER TABLE entry ATTACH PARTITION entry_1 FOR VALUES IN (1)",
                    "TRUNCATE entry_2",
                    "DROP TABLE entry_3")) {
                database.execute(change);
                fixture.assertHeldEqualsSql();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TYPE mood RENAME VALUE 'sad' TO 'blue'",
                "ALTER TYPE hue RENAME VALUE 'red' TO 'scarlet'",
                "ALTER TYPE look RENAME ATTRIBUTE size TO width",
                "ALTER TYPE look ADD ATTRIBUTE depth integer"
            })
    void aChangedTypeChangesItsValues(String migration) {
        try (Database database = Database.Kind.POSTGRES.create();
                EngineFixture fixture = new EngineFixture(database, """
                        documents:
                          moods: {from: thing, fields: [mood]}
                          histories: {from: thing, fields: [history]}
                          looks: {from: thing, fields: [look]}
                          albums: {from: thing, fields: [album]}
                        """)) {
            database.execute("""
                    CREATE TYPE mood AS ENUM ('sad', 'glad');
                    CREATE TYPE hue AS ENUM ('red');
                    CREATE TYPE look AS (size integer, hue hue);
                    CREATE DOMAIN album AS look[];
                    CREATE TABLE thing(id integer PRIMARY KEY, mood mood, history mood[], look look, album album);
                    INSERT INTO thing VALUES (1, 'sad', '{sad,glad}', '(1,red)', '{"(2,red)"}')""");
            fixture.serve();
            database.execute(migration);
            fixture.assertHeldEqualsSql();
        }
    }

    static void assertReadThroughUntilSetup(EngineFixture fixture, String shape) {
        fixture.sync();
        assertThat(fixture.assertEqualsSql(shape)).as("answers from the source").isPositive();
        Status.ShapeStatus status = fixture.status(shape);
        assertThat(status.state()).isEqualTo("read_through");
        assertThat(status.needsSetup()).isTrue();
        assertThat(status.hint()).contains("readshape setup");

        fixture.setup();
        fixture.assertHeldEqualsSql();
        assertThat(fixture.status(shape).state()).isEqualTo("serving");
    }

    private static long loads(EngineFixture fixture, String shape) {
        return fixture.log().stream()
                .filter(line -> line.contains(shape + ": loaded"))
                .count();
    }
}
