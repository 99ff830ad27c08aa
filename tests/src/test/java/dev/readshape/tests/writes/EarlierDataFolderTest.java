package dev.readshape.tests.writes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.plan.work.Waits;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import dev.readshape.tests.support.Folders;
import dev.readshape.writes.counter.Counters;
import dev.readshape.writes.counter.DurableCounter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * The fixture is a database and a data folder as commit 06e7b1d left them. That server counted 5 and 7 on pages 1 and 2, and was
 * stopped. Then it counted 10, 20 and -30 on pages 1 to 3 and 4 on a vote, and was killed before any flush.
 */
class EarlierDataFolderTest {
    private static final Path FIXTURE =
            Path.of(System.getProperty("readshape.root"), "tests/src/test/resources/fixtures/folder-06e7b1d");

    /** Within a day of the fixture's making, after which its idempotency key expires. */
    private static final Clock SOON_AFTER = Clock.fixed(Instant.parse("2027-01-03T04:00:00Z"), ZoneOffset.UTC);

    @Test
    void opensWithAllItsCountersAndUnflushedIncrementsAndNeedsNoSetup() throws IOException {
        try (Database database = Database.sqlite();
                EngineFixture fixture =
                        new EngineFixture(database, Files.readString(FIXTURE.resolve("readshape.yaml")))) {
            Files.copy(
                    FIXTURE.resolve("source.sqlite-file"),
                    Path.of(database.name()),
                    StandardCopyOption.REPLACE_EXISTING);
            Folders.copy(FIXTURE.resolve("data"), fixture.dataFolder());
            assertThat(database.column("SELECT views FROM page ORDER BY id")).containsExactly("105", "207", "300");

            fixture.clock(SOON_AFTER).start().awaitReady().assertHeldEqualsSql();
            DurableCounter views = fixture.engine().feature(Counters.class).get("views");
            assertThat(List.of(read(views, "1"), read(views, "2"), read(views, "3")))
                    .containsExactly(115L, 227L, 270L);
            assertThat(read(fixture.engine().feature(Counters.class).get("scores"), "1", "b/é"))
                    .isEqualTo(6);
            assertThat(Waits.result(views.incrementAll(Map.of(views.requireKey(List.of("2")), 7L), "first")))
                    .as("whether a batch that was applied then is applied again")
                    .isFalse();
            fixture.await(
                    "nothing is wrong",
                    () -> fixture.engine().status().problems().isEmpty());

            fixture.stop();
            assertThat(database.column("SELECT views FROM page ORDER BY id")).containsExactly("115", "227", "270");
            assertThat(database.column("SELECT score FROM vote ORDER BY voter")).containsExactly("1", "6");
        }
    }

    private static long read(DurableCounter counter, String... key) {
        return Waits.result(counter.read(counter.requireKey(List.of(key))))
                .orElseThrow()
                .value();
    }
}
