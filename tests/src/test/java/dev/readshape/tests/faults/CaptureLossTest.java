package dev.readshape.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.testkit.Await;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.Parcels;
import dev.readshape.tests.support.Scene;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The source's side of capture is lost, moved or left to grow. */
class CaptureLossTest {
    private static final String SLOT = " FROM pg_replication_slots WHERE database = current_database()";

    @Test
    void withMendingOffADroppedSlotIsReadThroughUntilSetupHasRun() {
        try (Scene scene = Scene.serving(Database.Kind.POSTGRES)) {
            stopAndAwaitIdleSlot(scene);
            scene.database().rows("SELECT pg_drop_replication_slot(slot_name)" + SLOT);
            Parcels.change(scene.database());
            MigrationTest.assertReadThroughUntilSetup(scene.fixture().noMend().start(), "tracking");
            scene.assertFollows();
        }
    }

    @Test
    void aSlotThatIsAheadCostsALoad() {
        try (Scene scene = Scene.serving(Database.Kind.POSTGRES)) {
            stopAndAwaitIdleSlot(scene);
            Parcels.change(scene.database());
            scene.database().rows("SELECT pg_replication_slot_advance(slot_name, pg_current_wal_lsn())" + SLOT);
            scene.fixture().start().assertHeldEqualsSql();
            assertThat(scene.fixture().log()).anyMatch(line -> line.contains("slot has moved past"));
        }
    }

    @ParameterizedTest
    @EnumSource
    void changesBetweenATeardownAndASetupAreNotMissed(Database.Kind kind) {
        try (Scene scene = Scene.serving(kind)) {
            scene.fixture().stop();
            scene.fixture().capture().teardown(false);
            Parcels.change(scene.database());
            scene.fixture().serve().assertHeldEqualsSql();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            POSTGRES | DROP PUBLICATION readshape_default
                        POSTGRES | ALTER PUBLICATION readshape_default SET (publish = 'delete')
            POSTGRES | ALTER TABLE parcel REPLICA IDENTITY USING INDEX parcel_pkey
            """)
    void captureThatWasTamperedWithIsReadThroughUntilSetupHasRun(Database.Kind kind, String tampering) {
        try (Scene scene = Scene.serving(kind)) {
            scene.database().execute(tampering);
            Parcels.change(scene.database());
            MigrationTest.assertReadThroughUntilSetup(scene.fixture(), "tracking");
            scene.assertFollows();
        }
    }

    @Test
    void anEmptiedChangeTableLosesNothing() {
        try (Scene scene = Scene.serving(Database.Kind.SQLITE)) {
            scene.fixture().stop();
            Parcels.change(scene.database());
            scene.database().execute("DELETE FROM readshape_default_changes");
            Parcels.change(scene.database());
            scene.fixture().start().assertHeldEqualsSql();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anSqliteFileThatIsRestoredFromABackupIsLoadedAgain(boolean whileRunning, @TempDir Path folder) {
        try (Scene scene = Scene.serving(Database.Kind.SQLITE)) {
            scene.database().execute("backup to " + folder.resolve("backup.db"));
            scene.assertFollows();
            if (!whileRunning) {
                scene.fixture().stop();
            }
            scene.database().execute("restore from " + folder.resolve("backup.db"));
            // The other history grows past the position that was reached.
            scene.database().execute("UPDATE event SET state = 'other'; UPDATE event SET state = 'history'");
            (whileRunning ? scene.fixture() : scene.fixture().start()).assertHeldEqualsSql();
        }
    }

    @Test
    void anIdleSlotLetsGoOfTheLog() {
        try (Scene scene = Scene.serving(Database.Kind.POSTGRES);
                Database busy = Database.Kind.POSTGRES.create()) {
            busy.execute("CREATE TABLE noise AS SELECT generate_series(1, 20000)");
            String end = busy.string("SELECT pg_current_wal_lsn()");
            scene.fixture()
                    .await(
                            "the slot has passed the other database's writes",
                            () -> scene.database()
                                            .number(
                                                    "SELECT count(*)" + SLOT + " AND confirmed_flush_lsn >= ?::pg_lsn",
                                                    end)
                                    == 1);
            assertThat(scene.fixture().engine().status().source().whileStopped())
                    .contains("4GB", "max_slot_wal_keep_size");
        }
    }

    private static void stopAndAwaitIdleSlot(Scene scene) {
        scene.fixture().stop();
        Await.until("the slot is idle", () -> scene.database().number("SELECT count(*)" + SLOT + " AND active") == 0);
    }
}
