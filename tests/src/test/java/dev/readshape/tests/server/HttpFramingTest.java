package dev.readshape.tests.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.plan.work.Waits;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class HttpFramingTest {
    private static final String APPLE = "/v1/documents/items/a";
    private static final String POST = "POST /v1/documents/items HTTP/1.1\r\n";
    private static final String CHUNKED = POST + "Transfer-Encoding: chunked\r\n\r\n";
    private static Shop shop;

    @BeforeAll
    static void open() {
        shop = new Shop();
    }

    @AfterAll
    static void close() {
        shop.close();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void answersAPipelineInOrderHoweverItIsCut(long seed) {
        String requests = Wire.get("/v1/documents/items/b?fresh=true")
                + POST + "content-length:5\r\n\r\n[\"a\"]\r\n"
                + CHUNKED + "2;note=x\r\n[\"\r\n3\r\nb\"]\r\n0\r\nChecksum: 1\r\n\r\n"
                + Wire.get(APPLE);
        String whole = Wire.exchange(shop.httpPort, requests);
        assertThat(whole.split("HTTP/1.1 200 OK\r\n(?s:.*?)\r\n\r\n", -1))
                .containsExactly("", Shop.BREAD, "[" + Shop.APPLE + "]", "[" + Shop.BREAD + "]", Shop.APPLE);
        try (Wire wire = new Wire(shop.httpPort)) {
            assertThat(wire.dribble(requests, seed).finish().rest()).isEqualTo(whole);
        }
    }

    @Test
    void aTargetInAbsoluteFormNamesTheHost() {
        assertThat(Wire.exchange(
                        shop.httpPort, Wire.get("HTTP://localhost:1" + APPLE + "?fresh", "Host: shop.example")))
                .endsWith(Shop.APPLE);
        assertThat(Wire.exchange(shop.httpPort, Wire.get("http://shop.example" + APPLE, "Host: localhost")))
                .startsWith("HTTP/1.1 403 ");
        assertThat(Wire.exchange(shop.httpPort, Wire.get("http://localhost") + Wire.get("http://localhost?a=b")))
                .isEqualTo(Wire.exchange(shop.httpPort, Wire.get("/") + Wire.get("/?a=b")));
    }

    @Test
    void answersALongPipelineInFull() {
        int count = 3000;
        try (Wire wire = new Wire(shop.httpPort)) {
            CompletableFuture<Wire> sent = CompletableFuture.supplyAsync(
                    () -> wire.send(Wire.get(APPLE).repeat(count)).finish());
            assertThat(wire.rest().split("Apple", -1)).hasSize(count + 1);
            sent.join();
        }
    }

    /** Short answers and long ones take different ways to the socket, which fills while the client writes. */
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void keepsShortAndLongAnswersInOrderForAClientThatIsBehind(long seed) {
        Random random = new Random(seed);
        List<String> keys = IntStream.range(0, 1500)
                .mapToObj(n -> n + "-" + "x".repeat(random.nextInt(20) == 0 ? 9000 : random.nextInt(2000)))
                .toList();
        try (Wire wire = new Wire(shop.httpPort)) {
            CompletableFuture<Void> sent = CompletableFuture.runAsync(() -> {
                keys.forEach(key -> wire.send(Wire.get("/v1/documents/items/" + key)));
                wire.finish();
            });
            Waits.sleep(Duration.ofMillis(200));
            assertThat(Pattern.compile("has no document ([^\"]*)\"")
                            .matcher(wire.rest())
                            .results()
                            .map(found -> found.group(1)))
                    .containsExactlyElementsOf(keys);
            sent.join();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "?, 200 OK",
        "?&&fresh&, 200 OK",
        "?fresh=no&fresh=true, 200 OK",
        "?%66resh=%74rue#part?x=1, 200 OK",
        "?fresh=a+b%2B=, fresh cannot be a b+=",
        "?a;b=1, unknown parameter a;b",
        "?fresh=%f, starts no escape",
        "?after=1&after=2, more than once"
    })
    void readsAQueryAsAFormWritesIt(String query, String expected) {
        assertThat(Wire.exchange(shop.httpPort, Wire.get(APPLE + query))).contains(expected);
    }

    @ParameterizedTest
    @MethodSource
    void refusesWhatCouldBeReadTwoWays(String request) {
        try (Wire wire = new Wire(shop.httpPort)) {
            assertThat(wire.send(request + Wire.get(APPLE)).rest())
                    .startsWith("HTTP/1.1 400 ")
                    .contains("Connection: close", "not valid HTTP/1.1")
                    .doesNotContain("Apple");
        }
    }

    static Stream<String> refusesWhatCouldBeReadTwoWays() {
        return Stream.of(
                "GET /live HTTP/1.1\n\n",
                "GET /live\r\n\r\n",
                "GET /a b HTTP/1.1\r\n\r\n",
                "GET http:///live HTTP/1.1\r\n\r\n",
                "GET http://shop.example@localhost/live HTTP/1.1\r\n\r\n",
                "GET  HTTP/1.1\r\n\r\n",
                "GET HTTP/1.1\r\n\r\n",
                "G(T /live HTTP/1.1\r\n\r\n",
                "x\r\nA: b c\r\n\r\n",
                "GET /live HTTP/2.0\r\n\r\n",
                "\u0016\u0003\u0001",
                Wire.get("/live", "A: b\rC: d"),
                Wire.get("/live", "A: b", " folded"),
                Wire.get("/live", "No colon"),
                Wire.get("/live", "Content-Length : 0"),
                Wire.get("/live", "Content-Length: +0"),
                Wire.get("/live", "Content-Length:"),
                Wire.get("/live", "Content-Length: 0", "Content-Length: 0"),
                Wire.get("/live", "Content-Length: 0", "Transfer-Encoding: chunked"),
                Wire.get("/live", "Transfer-Encoding: gzip, chunked"),
                CHUNKED + "2\n[]\r\n0\r\n\r\n",
                CHUNKED + "1\r\n[]\r\n0\r\n\r\n",
                CHUNKED + "-2\r\n[]\r\n0\r\n\r\n",
                CHUNKED + "2\r\n[]\r\n0\r\n");
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource
    void refusesWhatIsTooLargeWhileItIsStillComing(String request) {
        try (Wire wire = new Wire(shop.httpPort)) {
            assertThat(wire.send(request).rest()).startsWith("HTTP/1.1 413 ").contains("too_large");
        }
    }

    static Stream<String> refusesWhatIsTooLargeWhileItIsStillComing() {
        return Stream.of(
                "GET /" + "a".repeat(40_000),
                "GET / HTTP/1.1\r\n" + "a:b\r\n".repeat(300),
                POST + "Content-Length: 5000000\r\n\r\n" + " ".repeat(2_000_000),
                CHUNKED + "300000\r\n" + " ".repeat(0x300000) + "\r\n300000\r\n");
    }

    @Test
    void invitesABodyThatIsBeingHeldBack() {
        try (Wire wire = new Wire(shop.httpPort)) {
            wire.send(POST + "Expect: 100-continue\r\nContent-Length: 5\r\n\r\n");
            assertThat(wire.through("\r\n\r\n")).isEqualTo("HTTP/1.1 100 Continue\r\n\r\n");
            assertThat(wire.send("[\"b\"]").through(Shop.BREAD)).startsWith("HTTP/1.1 200 ");
        }
    }

    @Test
    void headGivesTheLengthAndNoBody() {
        assertThat(Wire.exchange(shop.httpPort, "HEAD " + APPLE + " HTTP/1.1\r\n\r\n"))
                .endsWith("Content-Length: " + Shop.APPLE.length() + "\r\n\r\n");
    }

    @Test
    void closesWhenAskedAndByDefaultInHttp10() {
        String old = "GET " + APPLE + " HTTP/1.0\r\n";
        for (String last : List.of(old + "\r\n", Wire.get(APPLE, "Connection: Close"))) {
            try (Wire wire = new Wire(shop.httpPort)) {
                wire.send(old + "Connection: keep-alive\r\n\r\n" + last + Wire.get("/live"));
                assertThat(wire.rest())
                        .containsSubsequence("keep-alive", Shop.APPLE, "close")
                        .endsWith(Shop.APPLE);
            }
        }
    }
}
