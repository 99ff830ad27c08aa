package dev.readshape.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.model.error.ReadshapeException;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import dev.readshape.tests.support.Folders;
import dev.readshape.tests.support.Parcels;
import dev.readshape.tests.support.Scene;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class DataFolderTest {
    /** Ways to spoil one file, as a function of its bytes. */
    enum Damage {
        CHECKPOINT_BYTE("checkpoint-", bytes -> flip(bytes, bytes.length / 2)),
        CHECKPOINT_CUT_SHORT("checkpoint-", bytes -> Arrays.copyOf(bytes, bytes.length - 9)),
        CHECKPOINT_EMPTY("checkpoint-", bytes -> new byte[0]),
        CHECKPOINT_MISSING("checkpoint-", null),
        JOURNAL_HEADER("journal-", bytes -> flip(bytes, 12)),
        JOURNAL_FIRST_RECORD("journal-", bytes -> flip(bytes, 70)),
        JOURNAL_TORN("journal-", bytes -> Arrays.copyOf(bytes, written(bytes) - 70)),
        JOURNAL_WITH_GARBAGE_AFTER(
                "journal-", bytes -> flip(Arrays.copyOf(bytes, written(bytes) + 99), written(bytes) + 50)),
        JOURNAL_MISSING("journal-", null);

        private final String prefix;

        @SuppressWarnings("ImmutableEnumChecker") // They hold no state.
        private final @Nullable UnaryOperator<byte[]> change;

        Damage(String prefix, @Nullable UnaryOperator<byte[]> change) {
            this.prefix = prefix;
            this.change = change;
        }

        void inflict(Path folder) throws IOException {
            Path newest = newest(folder, prefix);
            if (change == null) {
                Files.delete(newest);
            } else {
                Files.write(newest, change.apply(Files.readAllBytes(newest)));
            }
        }

        private static Path newest(Path folder, String prefix) {
            return Collections.max(Folders.files(folder.resolve("shapes"), prefix));
        }

        private static byte[] flip(byte[] bytes, int at) {
            bytes[at] ^= 0x55;
            return bytes;
        }

        /** A segment is filled with zeros ahead of its end. */
        static int written(byte[] bytes) {
            int end = bytes.length;
            while (bytes[end - 1] == 0) {
                end--;
            }
            return end;
        }
    }

    @ParameterizedTest
    @EnumSource
    void aCleanRestartReadsNothingAgain(Database.Kind kind) {
        try (Scene scene = Scene.serving(kind)) {
            scene.assertFollows();
            scene.fixture().restart();
            assertThat(scene.fixture().assertEqualsSql()).isZero();
            assertThat(scene.fixture().snapshotReads()).isZero();
        }
    }

    @Test
    void aCrashResumesFromCheckpointJournalAndStream() {
        try (Scene scene = Scene.serving(Database.Kind.POSTGRES)) {
            scene.fixture().restart();
            scene.assertFollows();
            scene.fixture().crash();
            Parcels.change(scene.database());
            scene.fixture().restart();
            assertThat(scene.fixture().assertEqualsSql()).isZero();
            assertThat(scene.fixture().snapshotReads()).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource
    void noAnswerAfterARestartIsOlderThanOneBeforeIt(Database.Kind kind, @TempDir Path old) {
        try (Scene scene = Scene.serving(kind)) {
            EngineFixture fixture = scene.fixture();
            fixture.stop();
            Folders.copy(fixture.dataFolder(), old);
            fixture.restart();
            scene.assertFollows();
            String latest = fixture.read("tracking", "1").json();
            fixture.stop();
            Folders.copy(old, fixture.dataFolder());
            assertThat(fixture.start().read("tracking", "1").json()).isEqualTo(latest);
        }
    }

    @ParameterizedTest
    @EnumSource
    void damageCostsALoadAtMost(Damage damage) throws IOException {
        try (Scene scene = Scene.serving(Database.Kind.POSTGRES)) {
            EngineFixture fixture = scene.fixture();
            fixture.restart();
            fixture.await("the journal has several commits", () -> {
                scene.assertFollows();
                return Damage.written(Files.readAllBytes(Damage.newest(fixture.dataFolder(), "journal-"))) > 1500;
            });
            fixture.crash();
            damage.inflict(fixture.dataFolder());
            fixture.start().assertEqualsSql();
            scene.assertFollows();
            fixture.restart();
            assertThat(fixture.assertEqualsSql()).isZero();
            assertThat(fixture.snapshotReads())
                    .as("readings once the folder has healed")
                    .isZero();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aMissingFolderIsLoadedAgain(Database.Kind kind) {
        try (Scene scene = Scene.serving(kind)) {
            scene.assertFollows();
            scene.fixture().stop();
            Folders.delete(scene.fixture().dataFolder());
            Parcels.change(scene.database());
            scene.fixture().start().assertHeldEqualsSql();
        }
    }

    @ParameterizedTest
    @EnumSource
    void anotherDatabasesFolderIsNotTrusted(Database.Kind kind) {
        try (Scene first = Scene.serving(kind);
                Scene second = Scene.serving(kind)) {
            first.assertFollows();
            first.fixture().stop();
            second.fixture().stop();
            Folders.copy(first.fixture().dataFolder(), second.fixture().dataFolder());
            second.fixture().start();
            assertThat(second.fixture().read("sellers", "1").json()).isEqualTo("{\"name\":\"Acme\"}");
            second.assertFollows();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "search/notes.txt",
                "search/drafts/_1.txt",
                "search/0123456789abcdef0123456789abcdef/notes.txt",
                "shapes/journal-202401311200",
                "shapes/checkpoint-000000000002.draft"
            })
    void aFolderIsRefusedWhereSomebodysFileIsInTheWay(String name, @TempDir Path folder) throws IOException {
        Path file = writeUsersFile(folder, name);
        try (Database database = Parcels.fill(Database.sqlite());
                EngineFixture fixture = new EngineFixture(database, Parcels.MODEL).dataFolder(folder)) {
            fixture.setup();
            for (int attempt = 0; attempt < 2; attempt++) {
                assertThatThrownBy(fixture::start)
                        .hasMessageContaining("did not write")
                        .hasMessageContaining(folder.toString())
                        .isInstanceOfSatisfying(
                                ReadshapeException.class,
                                e -> assertThat(e.hint()).contains("--data"));
            }
            assertThat(file).hasContent("mine");
        }
    }

    @Test
    void otherFilesInTheFolderOutliveRestartsAndChangesOfModel(@TempDir Path folder) throws IOException {
        List<Path> files = new ArrayList<>();
        for (String name : List.of(".gitignore", "bound-volumes.txt", "shapes/circle.svg", "shapes/journal-1")) {
            files.add(writeUsersFile(folder, name));
        }
        String searched = Parcels.MODEL + "    search: [name]\n";
        try (Database database = Parcels.fill(Database.sqlite());
                EngineFixture fixture = new EngineFixture(database, searched).dataFolder(folder)) {
            fixture.serve().restart();
            fixture.stop();
            fixture.model(Parcels.MODEL).serve().assertEqualsSql();
        }
        assertThat(files).allSatisfy(file -> assertThat(file).hasContent("mine"));
        assertThat(folder.resolve("search")).isEmptyDirectory();
    }

    private static Path writeUsersFile(Path folder, String name) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.writeString(folder.resolve(name), "mine");
    }

    @Test
    void onlyOneEngineUsesAFolderAndOnlyItsOwnerReadsIt() throws IOException {
        try (Scene scene = Scene.serving(Database.Kind.SQLITE);
                EngineFixture rival = new EngineFixture(scene.database(), Parcels.MODEL)) {
            scene.fixture().restart();
            assertThatThrownBy(rival.dataFolder(scene.fixture().dataFolder())::start)
                    .isInstanceOfSatisfying(
                            ReadshapeException.class, e -> assertThat(e.hint()).contains("--data"));
            scene.assertFollows();
            scene.fixture().stop();
            for (Path path : Folders.files(scene.fixture().dataFolder(), "")) {
                assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
                        .as(path.toString())
                        .endsWith("------");
            }
            assertThat(Folders.files(scene.fixture().dataFolder(), "checkpoint-"))
                    .hasSize(1);
            assertThat(Folders.files(scene.fixture().dataFolder(), "journal-")).hasSize(1);
        }
    }
}
