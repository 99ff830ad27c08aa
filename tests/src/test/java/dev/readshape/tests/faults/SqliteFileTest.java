package dev.readshape.tests.faults;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.source.SnapshotRead;
import dev.readshape.plan.source.Sql;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import dev.readshape.tests.support.Parcels;
import dev.readshape.tests.support.Scene;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server shares an SQLite file with the application, and with whoever restores it. */
class SqliteFileTest {
    private static final String MISTAKE = "UPDATE seller SET name = 'a mistake'";

    /** The first makes a copy that has no write-ahead logging. */
    @ParameterizedTest
    @ValueSource(strings = {"VACUUM INTO '%s'", "backup to %s"})
    void aBackupThatIsRenamedOverAnIdleFileIsIntactAndIsLoaded(String backUp) throws IOException {
        try (Scene scene = Scene.serving(Database.Kind.SQLITE)) {
            scene.database().execute(backUp.formatted(beside(scene, ".backup")));
            scene.database().execute(MISTAKE);
            scene.fixture().assertHeldEqualsSql();
            awaitNoWal(scene);
            Files.move(beside(scene, ".backup"), beside(scene, ""), ATOMIC_MOVE);
            assertRestored(scene);
        }
    }

    @Test
    void aBackupThatIsCopiedOverAnIdleFileIsLoaded() throws IOException {
        try (Scene scene = Scene.serving(Database.Kind.SQLITE)) {
            awaitNoWal(scene);
            byte[] backup = Files.readAllBytes(beside(scene, ""));
            scene.database().execute(MISTAKE);
            scene.fixture().assertHeldEqualsSql();
            awaitNoWal(scene);
            try (OutputStream inPlace = Files.newOutputStream(beside(scene, ""), StandardOpenOption.WRITE)) {
                inPlace.write(backup);
            }
            assertRestored(scene);
        }
    }

    @Test
    void aBackupThatArrivesWhileTheFileIsStillHeldIsSparedTheOldWal() throws IOException {
        try (Scene scene = Scene.serving(Database.Kind.SQLITE)) {
            scene.database().execute("backup to " + beside(scene, ".backup"));
            try (SnapshotRead snapshot = scene.fixture().source().read(List.of())) {
                snapshot.query(Sql.of("SELECT 1 FROM seller"), List.of(), row -> {});
                scene.database().execute(MISTAKE);
                scene.fixture().assertHeldEqualsSql();
                assertThat(beside(scene, "-wal")).isNotEmptyFile();
                Files.move(beside(scene, ".backup"), beside(scene, ""), ATOMIC_MOVE);
            }
            scene.fixture()
                    .await(
                            "the WAL is empty",
                            () -> beside(scene, "-wal").toFile().length() == 0);
            assertRestored(scene);
        }
    }

    @Test
    void steadyReadsDoNotKeepTheWal() {
        try (Scene scene = Scene.serving(Database.Kind.SQLITE)) {
            scene.fixture().source().withConnection(connection -> {
                Jdbc.strings(connection, "SELECT name FROM seller");
                scene.database().execute(MISTAKE);
                return assertThat(beside(scene, "-wal")).isNotEmptyFile();
            });
            scene.fixture().await("the WAL is empty", () -> {
                scene.fixture().assertEqualsSql();
                return beside(scene, "-wal").toFile().length() == 0;
            });
        }
    }

    @Test
    void aChangeToAFileThatWasLetGoOfArrivesWithNoRequest() {
        try (Scene scene = Scene.serving(Database.Kind.SQLITE)) {
            awaitNoWal(scene);
            scene.database().execute(MISTAKE);
            EngineFixture fixture = scene.fixture();
            fixture.await(
                    "the change is served",
                    () -> fixture.read("sellers", "1").json().contains("mistake"));
        }
    }

    /** The application is in this process, as where Readshape is embedded. */
    @Test
    void aSlowTransactionThatReadsFirstCanStillWrite() throws Exception {
        try (Scene scene = Scene.serving(Database.Kind.SQLITE);
                Connection application = scene.database().connect()) {
            Jdbc.execute(application, "PRAGMA busy_timeout = 0");
            scene.database().execute("UPDATE event SET state = state;".repeat(50));
            Jdbc.execute(application, List.of("BEGIN", "SELECT count(*) FROM event"));
            scene.fixture().restart();
            Thread.sleep(7000); // Time for any housekeeping. Load cannot make this fail.
            scene.fixture().assertHeldEqualsSql();
            scene.fixture().stop();
            Jdbc.execute(application, List.of(MISTAKE, "COMMIT"));
            scene.fixture().start().assertHeldEqualsSql();
        }
    }

    @Test
    void aLoadDoesNotReplayTheChangesThatCameBeforeIt() {
        try (Database database = Parcels.fill(Database.sqlite());
                EngineFixture fixture = new EngineFixture(database, Parcels.MODEL)) {
            fixture.setup();
            Parcels.change(database);
            fixture.start().assertHeldEqualsSql();
            assertThat(fixture.engine().status().source().changes()).isZero();
        }
    }

    private static void assertRestored(Scene scene) {
        assertThat(scene.database().column("SELECT name FROM seller")).containsExactly("Acme", "Bolt");
        assertThat(scene.database().string("PRAGMA integrity_check")).isEqualTo("ok");
        scene.fixture().assertHeldEqualsSql();
        assertThat(scene.fixture().read("sellers", "1").json()).contains("Acme");
        scene.assertFollows();
    }

    private static void awaitNoWal(Scene scene) {
        scene.fixture().await("the WAL has gone", () -> Files.notExists(beside(scene, "-wal")));
    }

    private static Path beside(Scene scene, String suffix) {
        return Path.of(scene.database().name() + suffix);
    }
}
