package dev.readshape.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.plan.source.Jdbc;
import dev.readshape.testkit.Await;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import dev.readshape.tests.support.Parcels;
import dev.readshape.tests.support.Scene;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

/** A running server restores the capture that {@code setup} made, and no more than that. */
class PostgresMendingTest {
    private static final String SLOT = " FROM pg_replication_slots WHERE database = current_database()";
    private static final String UNPUBLISH = "ALTER PUBLICATION readshape_default DROP TABLE event";

    @Test
    void aNewSlotWaitsForAnOpenTransactionWhileReadsGoOn() throws SQLException {
        try (Scene scene = Scene.serving(Database.Kind.POSTGRES);
                Connection open = scene.database().connect()) {
            dropSlot(scene);
            Parcels.change(scene.database());
            open.setAutoCommit(false);
            Jdbc.execute(open, "UPDATE event SET state = 'late'");
            scene.fixture().start().sync();
            assertThat(scene.fixture().assertEqualsSql())
                    .as("answers from the source")
                    .isPositive();
            open.commit();
            assertMended(scene.fixture(), "pg_create_logical_replication_slot");
            scene.assertFollows();
        }
    }

    @Test
    void aTableInUseIsPublishedOnceItIsFree() throws SQLException {
        try (Scene scene = Scene.serving(Database.Kind.POSTGRES);
                Connection open = scene.database().connect()) {
            scene.fixture().stop();
            scene.database().execute(UNPUBLISH);
            open.setAutoCommit(false);
            Jdbc.execute(open, "UPDATE event SET state = 'late'");
            scene.fixture().start().sync();
            assertThat(scene.fixture().status("tracking").state()).isEqualTo("read_through");
            open.commit();
            assertMended(scene.fixture(), "ADD TABLE ONLY public.event");
            scene.assertFollows();
        }
    }

    @Test
    void teardownPutsBackTheIdentityOfATableThatWasMended() {
        try (Scene scene = Scene.serving(Database.Kind.POSTGRES)) {
            scene.database()
                    .execute(
                            "ALTER TABLE event RENAME TO old; CREATE TABLE event(LIKE old INCLUDING ALL, FOREIGN KEY (parcel_id) REFERENCES parcel)");
            assertMended(scene.fixture(), "ADD TABLE ONLY public.event");
            scene.fixture().stop();
            scene.fixture().capture().teardown(false);
            assertThat(scene.database().number("SELECT count(*) FROM pg_class WHERE relreplident = 'f'"))
                    .isZero();
        }
    }

    @Test
    void nothingIsMendedOnceATeardownHasBegun() {
        try (Scene scene = Scene.serving(Database.Kind.POSTGRES)) {
            stop(scene);
            scene.database()
                    .execute(scene.fixture()
                            .capture()
                            .teardown(true)
                            .statements()
                            .get(0));
            scene.database().execute(UNPUBLISH);
            MigrationTest.assertReadThroughUntilSetup(scene.fixture().start(), "tracking");
            assertThat(scene.fixture().log()).noneMatch(line -> line.contains("mended capture"));
        }
    }

    @Test
    void aTableThatSetupDidNotCoverStaysUnpublished() {
        try (Scene scene = Scene.serving(Database.Kind.POSTGRES)) {
            scene.fixture().stop();
            scene.database().execute("CREATE TABLE extra(id int PRIMARY KEY); INSERT INTO extra VALUES (1)");
            scene.fixture()
                    .model("documents: {extra: {from: extra, fields: [id]}}")
                    .start();
            MigrationTest.assertReadThroughUntilSetup(scene.fixture(), "extra");
        }
    }

    @Test
    void withoutTheRightsItGivesTheStatements() {
        try (Scene scene = Scene.serving(Database.Kind.POSTGRES)) {
            Database database = scene.database();
            String role = "reader_" + database.name();
            stop(scene);
            database.execute(
                    "CREATE ROLE %1$s LOGIN REPLICATION; GRANT SELECT ON ALL TABLES IN SCHEMA public TO %1$s; %2$s"
                            .formatted(role, UNPUBLISH));
            try (EngineFixture reader =
                    new EngineFixture(database.url().replaceFirst("//\\w+", "//" + role), Parcels.MODEL).start()) {
                reader.await(
                        "it names the statements",
                        () -> String.valueOf(reader.status("tracking").hint()).contains("as the owner run"));
                database.execute(String.valueOf(reader.status("tracking").hint())
                        .replaceFirst("(?s).*as the owner run `(.*)`", "$1"));
                reader.assertHeldEqualsSql();
            }
        }
    }

    static void assertMended(EngineFixture fixture, String statement) {
        fixture.await(
                "it has run " + statement,
                () -> fixture.log().stream()
                        .anyMatch(line -> line.contains("mended capture") && line.contains(statement)));
        fixture.await("it is ready", () -> fixture.engine().isReady());
        fixture.assertHeldEqualsSql();
    }

    private static void dropSlot(Scene scene) {
        stop(scene);
        scene.database().rows("SELECT pg_drop_replication_slot(slot_name)" + SLOT);
    }

    private static void stop(Scene scene) {
        scene.fixture().stop();
        Await.until("the slot is idle", () -> scene.database().number("SELECT count(*)" + SLOT + " AND active") == 0);
    }
}
