package dev.readshape.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.plan.source.Jdbc;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import dev.readshape.tests.support.Parcels;
import dev.readshape.tests.support.Scene;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server restores what {@code setup} made in an SQLite file, and nothing else. */
class SqliteRepairTest {
    private static final String DROP_LOG = "DROP TABLE readshape_default_changes";
    private static final String REBUILD = """
            BEGIN;
            CREATE TABLE next(parcel_id integer NOT NULL REFERENCES parcel, seq integer NOT NULL, state text, PRIMARY KEY (parcel_id, seq));
            INSERT INTO next SELECT parcel_id, seq, upper(state) FROM event;
            DROP TABLE event;
            ALTER TABLE next RENAME TO event;
            COMMIT""";
    private static final String OWNERS = """
            CREATE TABLE owner(id integer PRIMARY KEY);
            CREATE TABLE item(id integer PRIMARY KEY, code, owner);
            INSERT INTO owner VALUES (1), (2);
            INSERT INTO item VALUES (1, 'a', 1)""";
    private static final String OWNERS_MODEL =
            "documents: {owners: {from: owner, fields: [{items: {count: item, join: {owner: id}}}]}}";

    @ParameterizedTest
    @ValueSource(
            strings = {
                DROP_LOG,
                REBUILD,
                REBUILD + ";" + DROP_LOG,
                "DROP VIEW readshape_default_coverage;" + DROP_LOG,
                "DROP TRIGGER readshape_default_on_event_insert",
                "DROP TRIGGER readshape_default_trim",
                "DELETE FROM readshape_default_changes",
                "CREATE UNIQUE INDEX one_each ON parcel(secret)"
            })
    void brokenCaptureIsMendedWithNoRequestAndEachStatementIsLogged(String migration) {
        try (Scene scene = Scene.serving(Database.Kind.SQLITE)) {
            scene.database().execute(migration);
            scene.fixture()
                    .await("capture is mended", () -> !repairs(scene.fixture()).isEmpty());
            scene.assertFollows();
            scene.database().execute("REPLACE INTO parcel VALUES (4, 2, 'takes the place of the first', 'x')");
            scene.fixture().assertHeldEqualsSql();
            assertThat(scene.fixture().setup().statements()).isEmpty();
        }
    }

    @Test
    void whatBrokeWhileTheServerWasStoppedIsMendedAtItsStart() {
        try (Scene scene = Scene.serving(Database.Kind.SQLITE)) {
            scene.fixture().stop();
            scene.database().execute(REBUILD + ";" + DROP_LOG);
            scene.fixture().start().assertHeldEqualsSql();
            scene.assertFollows();
            assertThat(repairs(scene.fixture()))
                    .anyMatch(line -> line.contains("CREATE TABLE \"readshape_default_changes\""))
                    .anyMatch(line -> line.contains("CREATE TRIGGER \"readshape_default_on_event_insert\""));
        }
    }

    @Test
    void shapesAreReadThroughWhileTheApplicationHoldsTheLock() throws SQLException {
        try (Scene scene = Scene.serving(Database.Kind.SQLITE);
                Connection application = scene.database().connect()) {
            scene.fixture().stop();
            scene.database().execute(REBUILD);
            Jdbc.execute(application, "BEGIN IMMEDIATE");
            scene.fixture().start().assertEqualsSql();
            assertThat(scene.fixture().status("tracking").state()).isEqualTo("read_through");
            Jdbc.execute(application, "COMMIT");
            scene.fixture().assertHeldEqualsSql();
        }
    }

    @Test
    void teardownIsNotUndone() {
        try (Scene scene = Scene.serving(Database.Kind.SQLITE)) {
            scene.fixture().capture().teardown(false);
            Parcels.change(scene.database());
            assertThat(scene.fixture().assertEqualsSql()).isPositive();
            assertThat(scene.database().column("SELECT name FROM sqlite_schema WHERE name GLOB 'readshape*'"))
                    .isEmpty();
            MigrationTest.assertReadThroughUntilSetup(scene.fixture(), "tracking");
        }
    }

    @Test
    void aServerCoversNoTableThatSetupLeftOut() {
        try (Scene scene = Scene.serving(Database.Kind.SQLITE)) {
            scene.fixture()
                    .model("documents: {sellers: {from: seller, fields: [name]}}")
                    .setup();
            scene.database().execute(DROP_LOG);
            scene.fixture().assertEqualsSql();
            assertThat(scene.database().column("SELECT DISTINCT tbl_name FROM sqlite_schema WHERE type = 'trigger'"))
                    .containsExactlyInAnyOrder("seller", "readshape_default_changes");
            MigrationTest.assertReadThroughUntilSetup(scene.fixture().model(Parcels.MODEL), "tracking");
        }
    }

    @Test
    void aJoinedColumnCanBeRenamedDroppedAndAddedAgain() {
        try (Database database = Database.sqlite();
                EngineFixture fixture = new EngineFixture(database, OWNERS_MODEL)) {
            database.execute(OWNERS);
            fixture.serve();
            database.execute("ALTER TABLE item RENAME owner TO former");
            fixture.sync();
            database.execute("ALTER TABLE item DROP former; INSERT INTO item VALUES (2, 'b')");
            fixture.sync();
            assertThatThrownBy(() -> fixture.read("owners", "1")).hasMessageContaining("no column owner");
            database.execute("ALTER TABLE item ADD owner DEFAULT 2");
            fixture.assertHeldEqualsSql();
            database.execute("UPDATE item SET owner = 1 WHERE id = 2");
            fixture.assertHeldEqualsSql();
            assertThat(fixture.read("owners", "1").json()).isEqualTo("{\"items\":1}");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theFirstReleasesTriggersAreReplacedBySetupOrByTheServer(boolean bySetup) throws IOException {
        try (Database database = Database.sqlite();
                EngineFixture fixture = new EngineFixture(database, OWNERS_MODEL)) {
            database.execute(OWNERS);
            database.execute(Files.readString(Path.of("src/test/resources/fixtures/sqlite/setup-0.1.0.sql")));
            database.execute("INSERT INTO item VALUES (2, 'b', 2)");
            assertThatThrownBy(() -> database.execute("ALTER TABLE item DROP owner"))
                    .hasMessageContaining("error in trigger");
            if (bySetup) {
                fixture.setup();
            }
            fixture.start().assertHeldEqualsSql();
            assertThat(repairs(fixture).isEmpty()).isEqualTo(bySetup);
            database.execute("UPDATE item SET owner = 2");
            fixture.assertHeldEqualsSql();
            database.execute("ALTER TABLE item DROP owner; INSERT INTO item VALUES (3, 'c')");
        }
    }

    private static List<String> repairs(EngineFixture fixture) {
        return fixture.log().stream()
                .filter(line -> line.startsWith("INFO mended capture: "))
                .toList();
    }
}
