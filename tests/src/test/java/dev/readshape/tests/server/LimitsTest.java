package dev.readshape.tests.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.server.Access;
import dev.readshape.server.Budget;
import dev.readshape.server.Limits;
import dev.readshape.server.Traffic;
import dev.readshape.testkit.Await;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class LimitsTest {
    private static final String APPLE = "/v1/documents/items/a";
    private static final String BIG = "/v1/documents/items/big";
    private static final Duration LONG = Duration.ofMinutes(5);
    private static final Duration SHORT = Duration.ofMillis(400);

    @Test
    void turnsAwayConnectionsAndEventStreamsPastTheLimit() {
        String watch = Wire.get(APPLE, "Accept: text/event-stream");
        try (Shop shop = new Shop(new Access(null), Limits.DEFAULT.withConnections(2));
                Wire first = new Wire(shop.httpPort)) {
            first.send(watch).through(Shop.APPLE);
            try (Wire second = new Wire(shop.httpPort)) {
                assertThat(second.send(watch).through("}"))
                        .startsWith("HTTP/1.1 503 ")
                        .contains("event streams");
                assertThat(Wire.exchange(shop.httpPort, Wire.get(APPLE)))
                        .startsWith("HTTP/1.1 503 ")
                        .contains("Retry-After");
                assertThat(Wire.exchange(shop.redisPort, "PING\r\n")).startsWith("-TRYAGAIN");
                second.send(Wire.get(APPLE)).through(Shop.APPLE);
            }
            Await.until(
                    "there is room again",
                    () -> shop.network.traffic().connections().used() == 1);
            assertThat(Wire.exchange(shop.redisPort, "PING\r\n")).isEqualTo("+PONG\r\n");
        }
    }

    @Test
    void bodiesShareOneBudgetAndSmallRequestsNeedNone() {
        String head = "POST /v1/documents/items HTTP/1.1\r\nContent-Length: 900002\r\n\r\n";
        String padding = " ".repeat(900_000);
        try (Shop shop = new Shop(new Access(null), new Limits(100, 100, 2 << 20, 1 << 20, LONG, LONG, LONG));
                Wire slow = new Wire(shop.httpPort)) {
            Budget input = shop.network.traffic().input();
            slow.send(head + padding);
            Await.until("the body is held", () -> input.used() > padding.length());
            assertThat(Wire.exchange(shop.httpPort, head.replace("900002", "3000000") + padding + padding))
                    .startsWith("HTTP/1.1 503 ");
            assertThat(Wire.exchange(shop.redisPort, "*1\r\n$3000000\r\n" + padding + padding))
                    .startsWith("-TRYAGAIN");
            assertThat(shop.http.get(APPLE).body()).isEqualTo(Shop.APPLE);
            assertThat(slow.send("[]").through("[]")).startsWith("HTTP/1.1 200 ");
            Await.until("the memory is given back", () -> input.used() == 0);
        }
    }

    @Test
    void aClientThatNeverReadsHoldsOneAnswerAndLosesNone() {
        try (Shop shop = new Shop();
                Wire http = new Wire(shop.httpPort);
                Wire redis = new Wire(shop.redisPort)) {
            shop.addBigItem();
            Budget output = shop.network.traffic().output();
            http.send(Wire.get(BIG + "?fresh=true").repeat(29) + Wire.get(BIG, "Connection: close"));
            redis.send(Wire.command("GET", "items:big").repeat(30) + "QUIT\r\n");
            Await.until("the clients are behind", () -> output.used() > 0);
            for (int i = 0; i < 50; i++) {
                assertThat(shop.http.get(APPLE).body()).isEqualTo(Shop.APPLE);
                assertThat(output.used()).isLessThan(2_200_000);
            }
            assertThat(http.rest().split("\"stars\"", -1).length).isEqualTo(31);
            assertThat(redis.rest().split("\"stars\"", -1).length).isEqualTo(31);
        }
    }

    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aRedisClientMayWriteALongPipelineBeforeItReads() {
        String word = "w".repeat(1000);
        try (Shop shop = new Shop()) {
            String replies =
                    Wire.exchange(shop.redisPort, Wire.command("ECHO", word).repeat(25_000));
            assertThat(replies.length()).isEqualTo(Wire.bulk(word).length() * 25_000);
            assertThat(replies.replace(Wire.bulk(word), "")).isEmpty();
            Await.until(
                    "the memory is given back",
                    () -> shop.network.traffic().input().used() == 0);
        }
    }

    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aPipelineThatCannotBeKeptEndsInAnError() {
        String word = "w".repeat(1000);
        Duration stall = Duration.ofSeconds(3);
        try (Shop shop = new Shop(new Access(null), new Limits(100, 100, 1 << 20, 8 << 20, stall, LONG, LONG))) {
            String replies =
                    Wire.exchange(shop.redisPort, Wire.command("ECHO", word).repeat(50_000));
            assertThat(replies.startsWith(Wire.bulk(word))).isTrue();
            assertThat(replies.replace(Wire.bulk(word), "")).startsWith("-").contains("the pipeline is too long");
        }
    }

    @Test
    void aClientThatShutsItsSendingSideGetsAllOfALargeAnswer() {
        try (Shop shop = new Shop();
                Wire http = new Wire(shop.httpPort);
                Wire redis = new Wire(shop.redisPort)) {
            shop.addBigItem();
            http.send(Wire.get(BIG + "?fresh=true").repeat(10)).finish();
            redis.send("RS.SYNC\r\n" + "GET items:big\r\n".repeat(10)).finish();

            assertThat(http.rest().split("\"stars\"", -1).length).isEqualTo(11);
            assertThat(redis.rest().split("\"stars\"", -1).length).isEqualTo(11);
        }
    }

    @Test
    void refusesALargeAnswerThatThereIsNoRoomFor() {
        try (Shop shop = new Shop(new Access(null), new Limits(100, 100, 1 << 20, 1 << 20, LONG, LONG, LONG))) {
            shop.addBigItem();
            assertThat(Wire.exchange(shop.httpPort, Wire.get(BIG) + Wire.get(APPLE)))
                    .startsWith("HTTP/1.1 503 ")
                    .endsWith(Shop.APPLE);
            assertThat(Wire.exchange(shop.redisPort, "MGET items:a items:big\r\nPING\r\n"))
                    .startsWith("-TRYAGAIN")
                    .endsWith("\r\n+PONG\r\n");
        }
    }

    @Test
    void hangsUpOnClientsThatAreIdleSlowOrStuck() {
        try (Shop shop = new Shop(new Access(Shop.TOKEN), new Limits(100, 100, 1 << 20, 8 << 20, SHORT, SHORT, LONG))) {
            shop.addBigItem();
            Traffic traffic = shop.network.traffic();
            try (Wire pooled = new Wire(shop.redisPort).send(Wire.command("AUTH", Shop.TOKEN));
                    Wire stranger = new Wire(shop.redisPort);
                    Wire idle = new Wire(shop.httpPort);
                    Wire slow = new Wire(shop.httpPort).send("GET /live HT");
                    Wire stuck = new Wire(shop.httpPort)) {
                stuck.send(Wire.get(BIG, "Authorization: Bearer " + Shop.TOKEN).repeat(30))
                        .through("200 OK");
                assertThat(stranger.rest() + idle.rest() + slow.rest()).isEmpty();
                Await.until(
                        "only the pool's connection is left",
                        () -> traffic.connections().used() == 1);
                Await.until(
                        "the memory is given back",
                        () -> traffic.input().used() + traffic.output().used() == 0);
                assertThat(pooled.send("PING\r\n").through("PONG")).isEqualTo("+OK\r\n+PONG");
            }
        }
    }
}
