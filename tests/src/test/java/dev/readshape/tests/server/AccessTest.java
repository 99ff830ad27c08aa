package dev.readshape.tests.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.server.Access;
import dev.readshape.server.Address;
import dev.readshape.server.Limits;
import dev.readshape.testkit.Http;
import java.util.List;
import org.junit.jupiter.api.Test;

class AccessTest {
    private static final String APPLE = "/v1/documents/items/a";
    private static final String FRIEND = "https://shop.example";

    @Test
    void theTokenGuardsAllButTheProbes() {
        try (Shop shop = new Shop(new Access(Shop.TOKEN), Limits.DEFAULT)) {
            for (String path : List.of(APPLE, "/v1/status", "/v1/lists/reviews", "/metrics", "/openapi.json")) {
                for (String offered :
                        List.of("", "Bearer", "Bearer open-sesam", "Bearer open-sesame!", "Basic " + Shop.TOKEN)) {
                    Http.Response refused =
                            shop.http.withHeader("Authorization", offered).get(path);
                    assertThat(refused.status()).isEqualTo(401);
                    assertThat(refused.header("WWW-Authenticate")).isEqualTo("Bearer");
                }
                shop.http
                        .withHeader("Authorization", "bearer " + Shop.TOKEN)
                        .get(path)
                        .orThrow();
            }
            assertThat(shop.http.post("/v1/counters/views/a", "").status()).isEqualTo(401);
            assertThat(shop.http.isOk("/live") && shop.http.isOk("/ready")).isTrue();
        }
    }

    @Test
    void theTokenGuardsTheRedisPort() {
        try (Shop shop = new Shop(new Access(Shop.TOKEN), Limits.DEFAULT)) {
            String replies = Wire.exchange(shop.redisPort, """
                    GET items:a
                    HELLO 3
                    AUTH wrong
                    HELLO 3 AUTH default wrong
                    INCR views:a
                    AUTH open-sesame
                    INCR views:a
                    """);
            assertThat(replies.lines().map(line -> line.split(" ", -1)[0]))
                    .containsExactly("-NOAUTH", "-NOAUTH", "-WRONGPASS", "-WRONGPASS", "-NOAUTH", "+OK", ":1");
            assertThat(Wire.exchange(shop.redisPort, "*2\r\n$4\r\nECHO\r\n$20000\r\n"))
                    .contains("16 KiB");
        }
    }

    @Test
    void otherSitesCanNeitherReadNorIncrementThroughLoopback() {
        try (Shop shop = new Shop()) {
            for (String header : List.of(
                    "Host: rebound.example",
                    "Host: localhost.rebound.example:7470",
                    "Host: 127.0.0.1.rebound.example",
                    "Origin: " + FRIEND,
                    "Origin: null",
                    "Host: localhost:7470\r\nOrigin: http://localhost:3000",
                    "Sec-Fetch-Site: cross-site\r\nSec-Fetch-Dest: script")) {
                assertThat(Wire.exchange(shop.httpPort, Wire.get(APPLE, header)))
                        .startsWith("HTTP/1.1 403 ")
                        .doesNotContain("Access-Control");
                assertThat(Wire.exchange(shop.httpPort, "POST /v1/counters/views/a HTTP/1.1\r\n" + header + "\r\n\r\n"))
                        .startsWith("HTTP/1.1 403 ");
            }
            for (String first :
                    List.of("POST / HTTP/1.1", "GET /?x HTTP/1.1", "Host: localhost", "\u0016\u0003\u0001")) {
                assertThat(Wire.exchange(shop.redisPort, first + "\r\n\r\nINCR views:a\r\n"))
                        .startsWith("-ERR Protocol error")
                        .hasLineCount(1);
            }
            assertThat(shop.http.get("/v1/counters/views/a").body()).isEqualTo("{\"value\":0}");
            assertThat(Wire.exchange(shop.httpPort, Wire.get(APPLE, "Host: [::1]:7470", "Origin: http://[::1]:7470")))
                    .endsWith(Shop.APPLE);
        }
    }

    @Test
    void anInvitedOriginReadsAnswersAndErrorsButStillNeedsTheToken() {
        try (Shop shop = new Shop(new Access(Shop.TOKEN, List.of("HTTPS://shop.example:443/")), Limits.DEFAULT)) {
            Http friend = shop.http.withHeader("Origin", FRIEND);
            Http.Response preflight = friend.send("OPTIONS", APPLE, "");
            assertThat(preflight.status()).isEqualTo(204);
            assertThat(preflight.header("Access-Control-Allow-Headers")).contains("Authorization");

            Http trusted = friend.withHeader("Authorization", "Bearer " + Shop.TOKEN);
            List<Http.Response> responses = List.of(friend.get(APPLE), trusted.get(APPLE), trusted.get(APPLE + "?x"));
            assertThat(responses).extracting(Http.Response::status).containsExactly(401, 200, 400);
            assertThat(responses)
                    .allMatch(response ->
                            response.header("Access-Control-Allow-Origin").equals(FRIEND));

            Http.Response stranger =
                    trusted.withHeader("Origin", FRIEND + ".example").get(APPLE);
            assertThat(stranger.header("Access-Control-Allow-Origin")).isEmpty();
            assertThat(stranger.header("Vary")).isEqualTo("Origin");
        }
    }

    @Test
    void refusesSettingsThatWouldExposeEverything() {
        assertThatThrownBy(() -> new Access(" ").checkListening(Address.parse("0.0.0.0:7470")))
                .hasMessageContaining("anyone");
        assertThatThrownBy(() -> new Access(null, List.of("*"))).hasMessageContaining("any web page");
        assertThatThrownBy(() -> new Access(null, List.of("shop.example"))).hasMessageContaining("not an origin");
    }
}
