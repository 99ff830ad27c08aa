package dev.readshape.tests.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.server.JsonBodies;
import dev.readshape.server.http.Exchange;
import dev.readshape.testkit.Http;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HttpDocumentsTest {
    private static final String ITEMS = "/v1/documents/items";
    private static Shop shop;

    @BeforeAll
    static void open() {
        shop = new Shop();
    }

    @AfterAll
    static void close() {
        shop.close();
    }

    @Test
    void saysWhereADocumentCameFrom() {
        Http.Response held = shop.http.get(ITEMS + "/a");
        assertThat(held.body()).isEqualTo(Shop.APPLE);
        assertThat(held.header("Content-Type")).isEqualTo("application/json");
        assertThat(held.header("Readshape-Served-From")).isEqualTo("memory");

        Http.Response fetched = shop.http.get("/v1/documents/names/b");
        assertThat(fetched.body()).isEqualTo("{\"name\":\"Bread\"}");
        assertThat(fetched.header("Readshape-Served-From")).isEqualTo("source");
    }

    @Test
    void withCaptureLostItIsNotReadyButStillAnswers() {
        try (Shop lost = new Shop()) {
            lost.fixture.capture().teardown(false);
            lost.fixture.await("the loss is noticed", () -> !lost.http.isOk("/ready"));
            lost.commit("UPDATE item SET name = 'Bun' WHERE code = 'b'");

            Http.Response read = lost.http.get(ITEMS + "/b?fresh=true");
            assertThat(read.body()).isEqualTo(Shop.BREAD.replace("Bread", "Bun"));
            assertThat(read.header("Readshape-Served-From")).isEqualTo("source");
            assertThat(lost.http.get("/ready").status()).isEqualTo(503);
            assertThat(lost.http.get("/live").status()).isEqualTo(200);
        }
    }

    @Test
    void theTagHoldsUntilTheDocumentChanges() {
        shop.commit("INSERT INTO item(code, name) VALUES ('t', 'Tea')");
        String tag = shop.http.get(ITEMS + "/t").header("ETag");
        for (String known : List.of(tag, "W/" + tag, "\"other\", " + tag, "*")) {
            Http.Response unchanged =
                    shop.http.withHeader("if-none-match", known).get(ITEMS + "/t");
            assertThat(unchanged.status()).isEqualTo(304);
            assertThat(unchanged.body()).isEmpty();
            assertThat(unchanged.header("ETag")).isEqualTo(tag);
        }

        shop.database.execute("UPDATE item SET name = 'Tonic' WHERE code = 't'");
        Http.Response changed = shop.http.withHeader("If-None-Match", tag).get(ITEMS + "/t?fresh=true");
        assertThat(changed.orThrow()).contains("Tonic");
        assertThat(changed.header("ETag")).isNotEqualTo(tag);
    }

    @Test
    void decodesEachSegmentOfAKeyOnItsOwn() {
        assertThat(shop.http.get(ITEMS + "/%C3%A9%2F:%20%25+").orThrow()).contains("Odd");
        assertThat(shop.http.get("/v1/documents/shelves/y:%2F%25/2").body()).isEqualTo("{\"label\":\"Rest\"}");
    }

    @Test
    void readsManyInOrder() {
        assertThat(shop.http.post(ITEMS, "[\"b\", \"none\", \"a\", \"b\"]").body())
                .isEqualTo("[%s,null,%s,%s]", Shop.BREAD, Shop.APPLE, Shop.BREAD);
        assertThat(shop.http
                        .post("/v1/documents/shelves", "[[\"x\", 2], [\"x\", 1]]")
                        .body())
                .isEqualTo("[null,{\"label\":\"Fruit\"}]");
        assertThat(shop.http.post("/v1/documents/names", "[\"none\", \"a\"]").body())
                .isEqualTo("[null,{\"name\":\"Apple\"}]");
        assertThat(shop.http.post(ITEMS, "[]").body()).isEqualTo("[]");
        assertThat(shop.http.post(ITEMS, "[" + "1,".repeat(10_000) + "1]").status())
                .isEqualTo(413);
    }

    @Test
    void pagesPastAFieldsLimit() {
        assertThat(shop.http.get(ITEMS + "/a/stars?offset=1&limit=5").body()).isEqualTo("[4,3]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            GET    | /v1/documents/items/none             | ''      | 404 | not_found          | fresh=true
            GET    | /v1/documents/itemz/a                | ''      | 404 | not_found          | items
            GET    | /v1/document/items/a                 | ''      | 404 | not_found          | /v1/documents
            GET    | /metric                              | ''      | 404 | not_found          | /metrics
            GET    | /v1/documents/items/a/name           | ''      | 404 | not_found          | stars
            GET    | /v1/documents/shelves/x              | ''      | 400 | invalid_argument   | aisle, place
            GET    | /v1/documents/items/a?frsh=true      | ''      | 400 | invalid_argument   | fresh
            GET    | /v1/documents/items/a?fresh=maybe    | ''      | 400 | invalid_argument   | true or false
            GET    | /v1/documents/items/a/stars?limit=-1 | ''      | 400 | invalid_argument   | whole number
            DELETE | /v1/documents/items/a                | ''      | 405 | method_not_allowed | GET or HEAD
            GET    | /v1/sync                             | ''      | 405 | method_not_allowed | POST
            POST   | /v1/documents/items                  | ''      | 400 | invalid_argument   | array of keys
            POST   | /v1/documents/items                  | [1,     | 400 | invalid_argument   | array of keys
            POST   | /v1/documents/items                  | [null]  | 400 | invalid_argument   | array of keys
            POST   | /v1/documents/items                  | [1] [2] | 400 | invalid_argument   | array of keys
            """)
    void explainsWhatIsWrong(String method, String path, String body, int status, String code, String hint)
            throws IOException {
        Http.Response response = shop.http.send(method, path, body);
        Exchange.Failure failure = JsonBodies.read(Exchange.Failure.class, response.body());
        assertThat(response.status()).isEqualTo(status);
        assertThat(response.header("Allow")).isEqualTo(status == 405 ? hint.replace(" or", ",") : "");
        assertThat(failure.code()).isEqualTo(code);
        assertThat(failure.hint()).contains(hint);
    }
}
