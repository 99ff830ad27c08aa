package dev.readshape.tests.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.server.Access;
import dev.readshape.server.Network;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.Http;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Queries while the rows, the model and the schema change. */
class LiveQueriesTest {
    private static final String MODEL = """
            queries:
              stars: SELECT stars FROM review WHERE code = :code ORDER BY id
              item: {sql: "SELECT name FROM item WHERE code = :code", one: true}
              lucky: SELECT count(*) AS n FROM review WHERE random() IS NOT NULL
            """;

    @ParameterizedTest
    @EnumSource
    void aStreamSendsOnlyRealChanges(Database.Kind kind) {
        try (Shop shop = shop(kind);
                Wire stars = shop.watch("queries/stars?code=b");
                Wire item = shop.watch("queries/item?code=c")) {
            assertThat(stars.event()).isEqualTo("message\ndata: []");
            assertThat(item.event()).isEqualTo("deleted\ndata: null");

            shop.commit("UPDATE review SET stars = 1");
            shop.commit("INSERT INTO item(code, name) VALUES ('c', 'Corn')");
            assertThat(item.event()).isEqualTo("message\ndata: {\"name\":\"Corn\"}");
            shop.commit("INSERT INTO review VALUES (4, 'b', 2)");
            assertThat(stars.through("]\n\n")).containsOnlyOnce("\n\n").endsWith("[{\"stars\":2}]\n\n");
        }
    }

    @Test
    void neitherWritesNorWatchersMultiplyTheReadsOfTheSource() {
        List<Wire> wires = new ArrayList<>();
        try (Shop shop = shop(Database.Kind.SQLITE)) {
            long start = System.nanoTime();
            IntStream.range(0, 20).forEach(watcher -> wires.add(shop.watch("queries/lucky")));
            for (int id = 4; id <= 40; id++) {
                shop.commit("INSERT INTO review VALUES (%d, 'a', 1)".formatted(id));
            }
            wires.forEach(wire -> wire.through("[{\"n\":40}]"));

            assertThat(shop.fixture.status("lucky").misses())
                    .isBetween(
                            1L, 1 + Duration.ofNanos(System.nanoTime() - start).toMillis() / 500);
        } finally {
            wires.forEach(Wire::close);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aReloadAddsChangesAndRemovesQueries(Database.Kind kind) {
        try (Shop shop = shop(kind);
                Wire stars = shop.watch("queries/stars?code=a")) {
            assertThat(stars.event()).endsWith("[{\"stars\":5},{\"stars\":4},{\"stars\":3}]");

            shop.fixture.model(
                    MODEL.replace("ORDER BY id", "ORDER BY id LIMIT 1").replace("lucky", "happy"));
            assertThat(shop.http.post("/v1/reload", "").orThrow())
                    .isEqualTo(
                            "{\"added\":[\"query happy\"],\"changed\":[\"query stars\"],\"removed\":[\"query lucky\"]}");
            assertThat(stars.event()).endsWith("data: [{\"stars\":5}]");
            assertThat(shop.http.get("/v1/queries/lucky").status()).isEqualTo(404);
            assertThat(Wire.exchange(shop.redisPort, "GET happy\r\nGET lucky\r\n"))
                    .isEqualTo(Wire.bulk("[{\"n\":3}]") + "$-1\r\n");

            shop.fixture.write(MODEL.replace("SELECT stars", "SELECT strs"));
            Http.Response refused = shop.http.post("/v1/reload", "");
            assertThat(refused.status()).isEqualTo(400);
            assertThat(refused.body()).contains("strs");
            assertThat(shop.http.get("/v1/queries/stars?code=a").orThrow()).isEqualTo("[{\"stars\":5}]");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aMigrationBreaksOnlyItsOwnQueriesAndOnlyUntilItIsUndone(Database.Kind kind) {
        try (Shop shop = shop(kind);
                Wire item = shop.watch("queries/item?code=a")) {
            item.event();

            shop.database.execute("ALTER TABLE item RENAME COLUMN name TO title");
            Http.Response broken = shop.http.get("/v1/queries/item?code=a&fresh=true");
            assertThat(broken.status()).isEqualTo(503);
            assertThat(broken.body()).contains("shape_broken", "name");
            assertThat(item.event()).startsWith("failure");
            assertThat(shop.http.get("/v1/queries/stars?code=b").orThrow()).isEqualTo("[]");
            assertThat(shop.http.get("/openapi.json").orThrow())
                    .contains("queries/stars")
                    .doesNotContain("queries/item");
            assertThat(shop.http.get("/v1/console/model").status()).isEqualTo(200);

            shop.database.execute("ALTER TABLE item RENAME COLUMN title TO name");
            assertThat(shop.http.get("/v1/queries/item?code=a&fresh=true").orThrow())
                    .isEqualTo("{\"name\":\"Apple\"}");
            item.through("event: message\ndata: {\"name\":\"Apple\"}");
        }
    }

    private static Shop shop(Database.Kind kind) {
        return new Shop(kind.create(), MODEL, new Network(new Access(null)));
    }
}
