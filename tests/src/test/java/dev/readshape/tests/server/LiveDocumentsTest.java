package dev.readshape.tests.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.server.Access;
import dev.readshape.server.Limits;
import dev.readshape.server.Network;
import dev.readshape.testkit.Await;
import dev.readshape.testkit.PostgresServer;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LiveDocumentsTest {
    @ParameterizedTest
    @ValueSource(strings = {"items", "names"})
    void followsADocumentFromBeforeItsBirthToItsDeletion(String shape) {
        try (Shop shop = new Shop()) {
            try (Wire wire = shop.watch("documents/" + shape + "/c")) {
                assertThat(wire.event()).isEqualTo("deleted\ndata: null");
                shop.commit("INSERT INTO item(code, name) VALUES ('c', 'Corn')");
                assertThat(wire.event()).startsWith("message\ndata: {\"name\":\"Corn\"");
                shop.commit("UPDATE item SET name = 'Other' WHERE code = 'a'; UPDATE item SET views = 1");
                shop.commit("UPDATE item SET name = 'Two' || char(10) || 'lines' WHERE code = 'c'");
                assertThat(wire.event()).startsWith("message\ndata: {\"name\":\"Two\\nlines\"");
                shop.commit("DELETE FROM item WHERE code = 'c'");
                assertThat(wire.event()).isEqualTo("deleted\ndata: null");
            }
            Await.until(
                    "the reader is let go",
                    () -> shop.network.traffic().eventReaders().used() == 0);
        }
    }

    @Test
    void aSlowReaderSkipsToTheLatestAndHoldsUpNobody() {
        int versions = 25;
        try (Shop shop = new Shop()) {
            shop.addBigItem();
            try (Wire slow = shop.watch("documents/items/big");
                    Wire quick = shop.watch("documents/items/big")) {
                shop.commit("INSERT INTO review VALUES (9, 'big', 0)");
                for (int version = 1; version <= versions; version++) {
                    shop.commit("UPDATE review SET stars = " + version + " WHERE id = 9");
                    quick.through("[" + version + "]}");
                }
                assertThat(slow.through("[" + versions + "]}").split("event: ", -1).length)
                        .isLessThan(versions / 2);
            }
        }
    }

    @Test
    void beatsWhileNothingChangesAndEndsCleanlyWithTheServer() {
        Duration minute = Duration.ofMinutes(1);
        try (Shop shop = new Shop(
                        new Access(null), new Limits(9, 9, 1 << 20, 1 << 20, minute, minute, Duration.ofMillis(50)));
                Wire wire = shop.watch("documents/items/a")) {
            wire.event();
            assertThat(wire.through(":\n\n") + wire.through(":\n\n")).doesNotContain("event");
            CompletableFuture<Void> stopped = CompletableFuture.runAsync(shop.network::close);
            assertThat(wire.rest()).endsWith("\r\n0\r\n\r\n");
            stopped.join();
        }
    }

    @Test
    void noInterfaceIsSilentlyStaleWhileTheSourceIsDown() {
        Duration minute = Duration.ofMinutes(1);
        Limits limits = new Limits(9, 9, 1 << 20, 1 << 20, minute, minute, Duration.ofMillis(100));
        try (PostgresServer postgres = PostgresServer.launch(Map.of("fsync", "off"));
                Shop shop = new Shop(postgres.newDatabase(), Shop.MODEL, new Network(new Access(null), limits, null));
                Wire wire = shop.watch("documents/items/a")) {
            wire.event();
            postgres.crash();
            wire.through("event: stale\ndata: {\"ageMillis\":");
            assertThat(shop.http.get("/v1/documents/items/a").header("Readshape-Age-Millis"))
                    .isNotEmpty();
            assertThat(shop.http.get("/ready").status()).isEqualTo(503);
            assertThat(shop.http.get("/metrics").body()).contains("readshape_ready 0");
            assertThat(Wire.exchange(shop.redisPort, "GET items:a\r\nREADONLY\r\nGET items:a\r\n"))
                    .startsWith("-MASTERDOWN")
                    .endsWith("+OK\r\n" + Wire.bulk(Shop.APPLE));
            postgres.start();
            wire.through("event: message\ndata: " + Shop.APPLE);
        }
    }
}
