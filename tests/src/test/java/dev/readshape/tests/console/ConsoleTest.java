package dev.readshape.tests.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.testkit.Database;
import dev.readshape.testkit.Http;
import dev.readshape.tests.examples.Served;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

class ConsoleTest {
    private static final String TOKEN = "a-token-for-this-test";
    private static final String MARKUP = "<img src=x onerror=alert(1)>";
    private static final String MODEL = """
            documents:
              shelves:
                from: shelf
                fields: [label, serial, {items: {many: item, limit: 1, fields: [name]}}]
                search: [label]
            lists:
              stock: {from: item, partition: shelf_code, fields: [name, price]}
            counters:
              visits: {table: shelf, column: visits}
            """;

    @AutoClose
    private static final Browser BROWSER = new Browser();

    @AutoClose
    private final Database database = Database.sqlite();

    @BeforeEach
    void fill() {
        database.execute("""
                CREATE TABLE shelf(code text PRIMARY KEY, label text, serial bigint, visits bigint NOT NULL DEFAULT 7);
                CREATE TABLE item(id integer PRIMARY KEY, shelf_code text NOT NULL REFERENCES shelf, name text, price int);
                INSERT INTO shelf(code, label, serial) VALUES ('a/b #1', 'Crème %1$s', 9007199254740993);
                INSERT INTO item VALUES (1, 'a/b #1', 'whisk', 4), (2, 'a/b #1', '%1$s', 12), (3, 'a/b #1', 'C++ & 50%%', 30)""".formatted(MARKUP));
    }

    @AfterEach
    void noScriptHasFailed() {
        assertThat(BROWSER.errors()).isEmpty();
    }

    @Test
    void theExplorerShowsEveryKindOfShapeExactlyAndAsText() {
        try (Served served = new Served(database, MODEL)) {
            BROWSER.open(served.http().uri("/#explore"));
            BROWSER.awaitText("#answer", "from memory", MARKUP, "9007199254740993");
            BROWSER.click("#answer button");
            BROWSER.awaitText("#answer table", "whisk", MARKUP);
            assertThat(BROWSER.count("main img")).isZero();
            BROWSER.click("summary");
            BROWSER.awaitText(".sql", "SELECT", "shelf");

            BROWSER.click("#targets .list");
            BROWSER.awaitText("#query h2", "stock");
            BROWSER.submit(".wide input", "select=total:price.sum()&price=gt.4");
            BROWSER.awaitText("#answer td", "42");
            BROWSER.submit(".wide input", "name=like.C++*50%");
            BROWSER.awaitText("#answer td", "C++ & 50%");
            BROWSER.submit(".wide input", "prise=gt.4");
            BROWSER.awaitText("#answer .notice", "prise", "price");

            BROWSER.click("#targets .search");
            BROWSER.awaitText("#query h2", "shelves.search");
            BROWSER.submit(".wide input", "creme");
            BROWSER.awaitText("#answer", "score", MARKUP);

            BROWSER.click("#targets .counter");
            BROWSER.awaitText("#query h2", "visits");
            BROWSER.submit("#query input", "a/b #1");
            BROWSER.awaitText("#answer", "\"value\": 7");
        }
    }

    @Test
    void aQueryHasItsStrategyAndAFormForItsParameters() {
        try (Served served = new Served(database, """
                queries:
                  dear:
                    sql: SELECT name FROM item WHERE shelf_code = :shelf AND price > :least AND random() IS NOT NULL
                    defaults: {least: 10}
                """)) {
            BROWSER.open(served.http().uri("/"));
            BROWSER.awaitText("#flow a.query", "dear", "passed");
            BROWSER.click("#flow a.query");
            BROWSER.awaitText("#query", "random");
            BROWSER.submit("#query input", "a/b #1");
            BROWSER.awaitText("#answer", "from source", MARKUP, "C++ & 50%");
            assertThat(BROWSER.text("#answer")).doesNotContain("whisk");
        }
    }

    @Test
    void theKeyboardAloneSignsInAndReadsAList() {
        try (Served served = new Served(database, MODEL, TOKEN)) {
            BROWSER.open(served.http().uri("/"));
            BROWSER.awaitText("dialog", "needs a token");
            assertThat(BROWSER.text("body")).doesNotContain("shelves");
            BROWSER.press("a-guess", Keys.ENTER);
            BROWSER.awaitText("dialog", "wrong");
            BROWSER.press(TOKEN, Keys.ENTER);
            BROWSER.awaitText("#health", "following");

            BROWSER.tabTo("#flow a.list");
            BROWSER.press(Keys.ENTER);
            BROWSER.tabTo("#query input");
            BROWSER.press("a/b #1", Keys.ENTER);
            BROWSER.awaitText("#answer", "from memory", "whisk");
        }
    }

    @Test
    void aBrokenShapeAndAStoppedServerAreReported() {
        try (Served served = new Served(database, "documents: {labels: {from: shelf, fields: [label]}}")) {
            BROWSER.open(served.http().uri("/#plan"));
            BROWSER.awaitText("#predictions", "labels: documents\t1\t1\t100%");
            database.execute("ALTER TABLE shelf RENAME COLUMN label TO title");
            served.fixture().sync();
            BROWSER.open(served.http().uri("/"));
            BROWSER.awaitText("#problems", "labels:", "label");
            BROWSER.awaitText("#flow .troubled", "broken");
        }
        BROWSER.awaitText("#problems", "The server does not answer");
    }

    @Test
    void thePageIsOpenAndItsDataNeedsTheToken() {
        try (Served served = new Served(database, MODEL, TOKEN)) {
            Http.Response page = served.http().get("/");
            assertThat(page.status()).isEqualTo(200);
            assertThat(page.header("Content-Security-Policy"))
                    .startsWith("default-src 'none'")
                    .doesNotContain("unsafe");

            Http signedIn = served.http().withHeader("Authorization", "Bearer " + TOKEN);
            for (String path : List.of("model", "plan", "keys/shelves")) {
                assertThat(served.http().get("/v1/console/" + path).status()).isEqualTo(401);
                assertThat(signedIn.get("/v1/console/" + path).status()).isEqualTo(200);
            }
            assertThat(List.of(
                            "/console/..%2FConsole.class",
                            "/console/absent.js", "/demo/tracking", "/v1/console/keys/absent"))
                    .allMatch(path -> signedIn.get(path).status() == 404);
        }
    }
}
