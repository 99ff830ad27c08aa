package dev.readshape.tests.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.engine.DocumentShape;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.PostgresServer;
import dev.readshape.tests.support.EngineFixture;
import dev.readshape.tests.support.Scene;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A commit that waits for an absent synchronous standby is in the stream, though no query sees it. */
class InvisibleCommitTest {
    private static final String WAITING = "FROM pg_stat_activity WHERE wait_event = 'SyncRep'";
    private static PostgresServer server;

    @BeforeAll
    static void launch() {
        server = PostgresServer.launch(
                Map.of("synchronous_standby_names", "absent", "synchronous_commit", "local", "fsync", "off"));
    }

    @AfterAll
    static void shutDown() {
        server.close();
    }

    @ParameterizedTest(name = "restart: {0}")
    @ValueSource(booleans = {false, true})
    void noQueryTakesAnAnswerBackInTime(boolean restart) throws Exception {
        try (Scene scene = Scene.serving(server.newDatabase())) {
            Database database = scene.database();
            EngineFixture fixture = scene.fixture();
            FutureTask<Boolean> commit = new FutureTask<>(() -> database.execute("""
                    BEGIN; SET LOCAL synchronous_commit = on;
                    UPDATE seller SET name = 'Renamed' WHERE id = 1;
                    DELETE FROM event WHERE parcel_id = 1 AND seq > 1;
                    COMMIT"""), true);
            new Thread(commit).start();
            fixture.await("the commit waits", () -> database.number("SELECT count(*) " + WAITING) == 1);
            // A sync would not wait for it, since it has not finished.
            fixture.await(
                    "the stream has the commit",
                    () -> fixture.read("sellers", "1").json().contains("Renamed"));
            assertThat(database.string("SELECT name FROM seller WHERE id = 1")).isEqualTo("Acme");
            if (restart) {
                fixture.stop();
                fixture.start();
            }

            DocumentShape sellers = fixture.engine().documents("sellers");
            CompletableFuture<Optional<byte[]>> queried =
                    sellers.fetch(sellers.key(List.of("1")).orElseThrow(), null);
            CompletableFuture<EngineFixture.Answer> rebuilt =
                    CompletableFuture.supplyAsync(() -> fixture.read("tracking", "1"));
            // Neither can be answered yet. This gives a wrong answer the time to arrive.
            CompletableFuture.anyOf(queried, rebuilt)
                    .completeOnTimeout(true, 500, TimeUnit.MILLISECONDS)
                    .join();

            database.rows("SELECT pg_cancel_backend(pid) " + WAITING);
            commit.get();
            assertThat(new String(queried.get().orElseThrow(), UTF_8)).contains("Renamed");
            assertThat(rebuilt.get().json()).contains("Renamed", "\"events\":1");
            scene.assertFollows();
        }
    }
}
