package dev.readshape.tests.writes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.testkit.Await;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.Http;
import dev.readshape.testkit.ReadshapeProcess;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Clients write over HTTP and send again whatever goes unanswered, while the server is killed again and again. */
class KillTest {
    private static final int CLIENTS = 4;
    private static final int KILLS = 3;
    private static final String MODEL = """
            source: ${DATABASE_URL}
            appends: {events: {table: event, fields: [client, seq]}}
            counters:
              views: {table: page, column: views, flush: 20ms}
              slow: {table: page, column: slow, flush: 1d}
            """;

    private final AtomicInteger acknowledged = new AtomicInteger();
    private final AtomicBoolean stopping = new AtomicBoolean();

    @ParameterizedTest
    @EnumSource
    void nothingAcknowledgedIsLostOrDoubled(Database.Kind kind) throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(CLIENTS);
        try (Database database = kind.create();
                ReadshapeProcess readshape = new ReadshapeProcess().model(MODEL).source(database)) {
            database.execute("""
                    CREATE TABLE event(client int, seq int, PRIMARY KEY (client, seq));
                    CREATE TABLE page(site text, id int, views bigint, slow bigint, PRIMARY KEY (site, id));
                    INSERT INTO page VALUES ('a/b', 1, 0, 0)""");
            readshape.run("setup").orThrow();
            readshape.serve();
            Http http = readshape.http();
            List<Future<Integer>> clients = IntStream.range(0, CLIENTS)
                    .mapToObj(client -> threads.submit(() -> write(http, client)))
                    .toList();
            for (int kill = 1; kill <= KILLS; kill++) {
                assertThat(http.post("/v1/counters/slow/a%2Fb/1?by=2", "").orThrow())
                        .isEqualTo("{\"value\":%d}".formatted(2 * kill));
                int enough = acknowledged.get() + 40;
                Await.until("more writes are acknowledged", () -> acknowledged.get() >= enough);
                readshape.kill();
                readshape.serve();
            }
            stopping.set(true);
            long rounds = 0;
            for (Future<Integer> client : clients) {
                rounds += client.get();
            }

            assertThat(http.get("/v1/counters/views/a%2Fb/1").orThrow()).isEqualTo("{\"value\":%d}".formatted(rounds));
            assertRefusals(http);
            readshape.stop();
            assertThat(database.rows("SELECT (SELECT count(*) FROM event), views, slow FROM page"))
                    .containsExactly(List.of("" + rounds, "" + rounds, "" + 2 * KILLS));
            readshape.run("teardown").orThrow();
        } finally {
            threads.shutdownNow();
        }
    }

    private static void assertRefusals(Http http) {
        assertThat(Stream.of(
                                http.post("/v1/counters/views/a%2Fb/1?by=1.5", ""),
                                http.post("/v1/counters/views/a%2Fb", ""),
                                http.post("/v1/counters/views", "{\"a%2Fb/1\": \"3\"}"),
                                http.post("/v1/appends/events", ""),
                                http.post("/v1/counters/views/a%2Fb/one", ""),
                                http.get("/v1/counters/views/a%2Fb/2"),
                                http.post("/v1/appends/evnets", "{}"),
                                http.get("/v1/appends/events"))
                        .map(Http.Response::status))
                .containsExactly(400, 400, 400, 400, 404, 404, 404, 405);
    }

    /** Returns how many rows, and as many increments, were acknowledged. */
    private int write(Http http, int client) {
        int seq = 0;
        for (; !stopping.get(); seq++) {
            sendUntilAnswered(http, "/v1/appends/events", "{\"client\": %d, \"seq\": %d}".formatted(client, seq));
            sendUntilAnswered(
                    http.withHeader("Idempotency-Key", client + "-" + seq), "/v1/counters/views", "{\"a%2Fb/1\": 1}");
            acknowledged.incrementAndGet();
        }
        return seq;
    }

    private static void sendUntilAnswered(Http http, String path, String json) {
        Await.until(path + " answers", () -> {
            try {
                Http.Response response = http.post(path, json);
                assertThat(response.status()).as(response.body()).isIn(200, 201, 503);
                return response.status() != 503;
            } catch (IllegalStateException killed) {
                assertThat(killed).hasCauseInstanceOf(IOException.class);
                return false;
            }
        });
    }
}
