package dev.readshape.tests.search;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.source.Capture;
import dev.readshape.testkit.Database.Kind;
import dev.readshape.testkit.PostgresServer;
import dev.readshape.tests.support.Folders;
import dev.readshape.tests.support.MovingClock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The index across restarts, damage, changes of model and losses of capture. */
class IndexLifeTest {
    @Test
    void aRestartIndexesNothingAgain() {
        try (SearchFixture parcels = new SearchFixture(Kind.SQLITE).serve()) {
            parcels.find("oslo");
            parcels.engine.stop();
            List<Path> before = files(parcels);

            parcels.engine.restart();
            assertThat(parcels.find("oslo")).containsExactly(2, 3);
            parcels.engine.stop();
            assertThat(files(parcels)).isEqualTo(before);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aCrashLosesNoChange(Kind kind) {
        try (SearchFixture parcels = new SearchFixture(kind).serve()) {
            for (String town : List.of("bergen", "bodo", "molde")) {
                parcels.database.execute("UPDATE parcel SET town = '%s' WHERE id = 2".formatted(town));
                assertThat(parcels.find(town)).containsExactly(2);
                parcels.engine.crash();
                parcels.database.execute("UPDATE step SET note = '%s' WHERE id = 1".formatted(town));

                parcels.engine.start();
                assertThat(SearchFixture.keys(parcels.search(town, 0, 10))).containsExactlyInAnyOrder(1, 2);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"folder", "segments", "_"})
    void aDamagedOrMissingIndexIsBuiltAgain(String victim) throws IOException {
        try (SearchFixture parcels = new SearchFixture(Kind.SQLITE).serve()) {
            parcels.find("oslo");
            parcels.engine.stop();
            if (victim.equals("folder")) {
                Folders.delete(folder(parcels));
            } else {
                Path file = Folders.files(folder(parcels), victim).stream()
                        .max(Comparator.comparingLong(path -> path.toFile().length()))
                        .orElseThrow();
                byte[] bytes = Files.readAllBytes(file);
                bytes[bytes.length / 2] ^= 1;
                Files.write(file, bytes);
            }

            parcels.engine.restart();
            assertThat(parcels.find("oslo")).containsExactly(2, 3);
            assertThat(parcels.engine.log().stream().anyMatch(line -> line.contains("is built again")))
                    .isEqualTo(!victim.equals("folder"));
        }
    }

    @Test
    void anIndexThatFailsWhileRunningIsBuiltAgain() {
        try (SearchFixture parcels = new SearchFixture(Kind.SQLITE).serve()) {
            parcels.find("oslo");
            Folders.delete(folder(parcels));
            parcels.database.execute("UPDATE parcel SET town = 'Oslo' WHERE id = 1");

            parcels.engine.await("search works again", () -> {
                try {
                    assertThat(parcels.find("oslo")).containsExactlyInAnyOrder(1, 2, 3);
                    return true;
                } catch (ReadshapeException e) {
                    assertThat(e.code()).isEqualTo(ErrorCode.STORAGE_FAILED);
                    return false;
                }
            });
        }
    }

    @Test
    void followsTheModelAndKeepsItsFilesPrivate() throws IOException {
        try (SearchFixture parcels = new SearchFixture(Kind.SQLITE).serve()) {
            parcels.engine
                    .model(SearchFixture.MODEL.replace("[town, seller, steps.note]", "[steps]"))
                    .restart();
            assertThat(parcels.find("hidden customs")).containsExactly(1);
            assertThat(parcels.find("oslo")).isEmpty();

            parcels.engine.stop();
            for (Path file : files(parcels)) {
                assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                        .endsWith("------");
            }

            parcels.engine
                    .model(SearchFixture.MODEL.replaceFirst("search: .*", ""))
                    .restart();
            assertThat(folder(parcels)).isEmptyDirectory();
        }
    }

    @ParameterizedTest
    @EnumSource
    void coversWhatKeepCovers(Kind kind) {
        MovingClock clock = new MovingClock(Instant.parse("2030-01-25T00:00:00Z"));
        try (SearchFixture parcels = new SearchFixture(kind)) {
            parcels.engine
                    .clock(clock)
                    .model(SearchFixture.MODEL + "    keep: 10d after sent")
                    .serve();
            assertThat(parcels.find("acme")).containsExactly(2);

            clock.advance(Duration.ofDays(10));
            assertThat(parcels.find("oslo")).containsExactly(3);
        }
    }

    @Test
    void coversDocumentsThatLoadOnDemand() {
        try (SearchFixture parcels = new SearchFixture(Kind.POSTGRES)) {
            parcels.engine.model(SearchFixture.MODEL + "    load: on-demand").serve();
            parcels.database.execute("UPDATE seller SET name = 'Cedar' WHERE id = 1");

            assertThat(parcels.find("cedar")).containsExactlyInAnyOrder(1, 2);
        }
    }

    @Test
    void refusesWhileCaptureIsBrokenAndRecoversWithSetup() {
        try (SearchFixture parcels = new SearchFixture(Kind.SQLITE).serve()) {
            parcels.engine.capture().setup(List.of(), new Capture.SetupOptions(false, false));
            parcels.database.execute("DELETE FROM parcel WHERE id = 2; UPDATE parcel SET town = 'Oslo'");

            parcels.engine.sync();
            assertThatThrownBy(() -> parcels.search("oslo", 0, 10))
                    .isInstanceOfSatisfying(
                            ReadshapeException.class,
                            failure -> assertThat(failure.code()).isEqualTo(ErrorCode.SOURCE_NOT_READY));
            assertThat(parcels.engine.status("parcel.search").state()).isEqualTo("broken");

            parcels.engine.setup();
            assertThat(parcels.find("oslo")).containsExactlyInAnyOrder(1, 3);
            assertThat(parcels.engine.status("parcel.search").keys()).isEqualTo(2);
        }
    }

    @Test
    void answersFromWhatItHoldsWhileTheSourceIsDown() {
        try (PostgresServer server = PostgresServer.launch(Map.of());
                SearchFixture parcels = new SearchFixture(server.newDatabase()).serve()) {
            parcels.find("oslo");
            server.stop();
            parcels.engine.await(
                    "the outage is noticed",
                    () -> parcels.engine.engine().ageMillis().isPresent());

            assertThat(SearchFixture.keys(parcels.search("oslo", 0, 10))).containsExactly(2, 3);
            server.start();
        }
    }

    private static Path folder(SearchFixture parcels) {
        return parcels.engine.dataFolder().resolve("search");
    }

    private static List<Path> files(SearchFixture parcels) {
        return Folders.files(folder(parcels), "");
    }
}
