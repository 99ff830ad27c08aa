package dev.readshape.tests.writes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.plan.source.Jdbc;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import dev.readshape.writes.append.Append;
import dev.readshape.writes.append.Appends;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Counters and appends beside an application that writes to the same SQLite file. */
class SqliteWritesTest {
    private static final String APPENDS = "appends: {pages: {table: page, fields: [id]}}";

    @Test
    void setupSaysWhatWritesMeanOnlyWhereThereAreSome() {
        try (Database database = Database.sqlite();
                Counting views = new Counting(database, "default", "flush: 1d");
                EngineFixture fixture = new EngineFixture(database, APPENDS)) {
            database.execute(Counting.TABLE);
            assertThat(views.setup(true).notes()).anyMatch(note -> note.contains("BEGIN IMMEDIATE"));
            assertThat(fixture.setup().notes()).anyMatch(note -> note.contains("BEGIN IMMEDIATE"));
            fixture.model("documents: {pages: {from: page, fields: [views]}}");
            assertThat(fixture.setup().notes()).noneMatch(note -> note.contains("BEGIN IMMEDIATE"));
        }
    }

    @Test
    void aFlushWaitsForQuietButNotForEver() throws Exception {
        try (Database database = Database.sqlite();
                Counting views = Counting.serve(database, "flush: 100ms")) {
            assertPutOff(database, Duration.ofSeconds(5), () -> views.add(1, 5), () -> views.stored(1) == 5);
        }
    }

    @Test
    void anAppendWaitsForQuietButNotForEver() throws Exception {
        try (Database database = Database.sqlite();
                EngineFixture fixture = new EngineFixture(database, APPENDS)) {
            database.execute(Counting.TABLE);
            fixture.serve();
            List<CompletableFuture<Append.Result>> answers = new ArrayList<>();
            assertPutOff(
                    database,
                    Duration.ofMillis(500),
                    () -> answers.add(
                            fixture.engine().feature(Appends.class).get("pages").insert("{\"id\": 9}".getBytes(UTF_8))),
                    () -> database.number("SELECT count(*) FROM page") == 4);
            assertThat(answers.get(0).join().inserted()).isOne();
        }
    }

    @Test
    void aDroppedTableOfFlushesIsMadeAgain() {
        try (Database database = Database.sqlite();
                Counting views = Counting.serve(database)) {
            views.add(1, 2);
            views.counter().flush();
            views.add(1, 3);
            database.execute("BEGIN; DROP TABLE readshape_flushes; DROP TABLE readshape_default_changes; COMMIT");
            views.fixture.settle();
            views.counter().flush();
            assertThat(views.stored(1)).isEqualTo(5);
            assertThat(views.read(1)).isEqualTo(5);
            assertThat(views.setup(false).statements()).isEmpty();
        }
    }

    /**
     * Commits without a pause until the write has happened. On a loaded machine there may be a pause after all, and then
     * the write is free to come early.
     */
    private static void assertPutOff(Database database, Duration least, Runnable request, Callable<Boolean> written)
            throws Exception {
        try (Connection application = database.connect()) {
            Jdbc.execute(application, "PRAGMA synchronous = OFF");
            long start = System.nanoTime();
            long longestPause = 0;
            long last = start;
            for (int round = 0; !written.call(); round++) {
                long now = System.nanoTime();
                Jdbc.execute(application, "UPDATE page SET views = views + 1 WHERE id = 2");
                if (round == 0) {
                    request.run();
                }
                longestPause = Math.max(longestPause, System.nanoTime() - last);
                last = now;
                assertThat(Duration.ofNanos(now - start))
                        .as("the write has starved")
                        .isLessThan(Duration.ofMinutes(1));
                Thread.sleep(5);
            }
            if (Math.max(longestPause, System.nanoTime() - last)
                    < Duration.ofMillis(45).toNanos()) {
                assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(least);
            }
        }
    }
}
