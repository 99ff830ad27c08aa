package dev.readshape.tests.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.server.Access;
import dev.readshape.server.Network;
import dev.readshape.server.tenant.SignedTokens;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.Http;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Each way in, for the holder of a signed token. Anna is owner 1, and owner 2's rows all say "secret". */
@ParameterizedClass
@EnumSource(Database.Kind.class)
class TenantAccessTest {
    private static final String MODEL = """
            documents:
              owners: {from: owner, access: {id: sub}, fields: [name]}
              notes:
                from: note
                access: {owner_id: sub}
                fields: [{by: owner_id}, body, {tags: {many: tag, limit: 1, value: word}}]
                search: [body]
              lazy: {from: note, load: on-demand, access: {owner_id: org.id}, fields: [owner_id, body]}
              items: {from: item, access: public, fields: [name]}
              closed: {from: note, fields: [body], search: [body]}
            lists:
              mine: {from: note, partition: owner_id, access: {owner_id: sub}, fields: [body]}
              every: {from: note, fields: [body]}
            queries:
              latest: {sql: "SELECT body FROM note WHERE id > :above AND owner_id = :viewer ORDER BY id", access: {viewer: sub}}
              hidden: SELECT body FROM note
            counters:
              views: {table: item, key: code, column: views}
            """;
    private static final String NOTE = "{\"by\":1,\"body\":\"plain word\",\"tags\":[\"a\"]}";
    private static final String LATEST = "[{\"body\":\"plain word\"}]";

    @Parameter
    private Database.Kind kind;

    private final String token = Tenants.token(Map.of("sub", "1", "org", Map.of("id", 1)));
    private Shop shop;
    private Http anna;

    @BeforeEach
    void open() {
        Database database = kind.create();
        database.execute("""
                CREATE TABLE owner(id int PRIMARY KEY, name text);
                CREATE TABLE note(id int PRIMARY KEY, owner_id int REFERENCES owner, body text);
                CREATE TABLE tag(id int PRIMARY KEY, note_id int REFERENCES note, word text);
                INSERT INTO owner VALUES (1, 'Anna'), (2, 'secret');
                INSERT INTO note VALUES (1, 1, 'plain word'), (2, 2, 'secret word'), (3, NULL, 'secret word');
                INSERT INTO tag VALUES (1, 1, 'a'), (2, 1, 'b'), (3, 2, 'secret')""");
        SignedTokens signed = new SignedTokens(new SignedTokens.Options(Tenants.SECRET, null, null, null));
        shop = new Shop(database, MODEL, new Network(new Access(Shop.TOKEN, signed, List.of())));
        anna = as(token);
    }

    @AfterEach
    void close() {
        shop.close();
    }

    @Test
    void readsItsOwn() {
        Map.of(
                        "documents/owners/1", "{\"name\":\"Anna\"}",
                        "documents/notes/1?fresh=true", NOTE,
                        "documents/notes/1/tags?offset=1", "[\"b\"]",
                        "documents/lazy/1", "{\"owner_id\":1,\"body\":\"plain word\"}",
                        "documents/items/a", "{\"name\":\"Apple\"}",
                        "lists/mine/1", LATEST,
                        "lists/mine", LATEST,
                        "queries/latest?above=0", LATEST,
                        "queries/latest?above=0&viewer=1", LATEST)
                .forEach((path, body) ->
                        assertThat(anna.get("/v1/" + path).body()).as(path).isEqualTo(body));
        assertThat(anna.post("/v1/documents/notes", "[2, 1, 3, 9]").body()).isEqualTo("[null," + NOTE + ",null,null]");
        assertThat(anna.post("/v1/queries/latest", "{\"above\": 0, \"viewer\": \"1\"}")
                        .body())
                .isEqualTo(LATEST);
        assertThat(as(Shop.TOKEN).get("/v1/documents/notes/2").body()).contains("secret");
    }

    @Test
    void isRefusedAllElse() {
        for (String path : """
                /v1/documents/owners/2 /v1/documents/owners/9 /v1/documents/closed/1 /v1/documents/closd/1 /v1/lists/mine/2 \
                /v1/lists/every /v1/queries/latest?above=0&viewer=2 /v1/queries/hidden /v1/search/closed?q=word /v1/search/owners?q=a \
                /v1/counters/views/a /v1/status /v1/statements /v1/console/model /v1/other /metrics /openapi.json""".split(" ", -1)) {
            Http.Response response = anna.get(path);
            assertThat(response.status()).as(path).isEqualTo(403);
            assertThat(response.body()).doesNotContain("secret", "closed");
        }
        Map.of(
                        "documents/owners", "[1, 2]",
                        "queries/latest", "{\"above\": 0, \"viewer\": null}",
                        "counters/views/a", "",
                        "appends/any", "[]",
                        "sync", "",
                        "reload", "",
                        "verify", "")
                .forEach((path, body) -> assertThat(
                                anna.post("/v1/" + path, body).status())
                        .as(path)
                        .isEqualTo(403));
        for (Object claim : List.of("absent", List.of(1), 1.5)) {
            assertThat(as(Tenants.token(Map.of("org", Map.of("id", claim))))
                            .get("/v1/documents/lazy/1")
                            .status())
                    .isIn(403, 404);
            assertThat(as(Tenants.token(Map.of("sub", "absent", "other", claim)))
                            .get("/v1/lists/mine")
                            .status())
                    .isEqualTo(403);
        }
        assertThat(shop.http.get("/v1/documents/items/a").status()).isEqualTo(401);
    }

    @Test
    void cannotTellAnothersRowFromNone() {
        for (String path : List.of("notes/#", "lazy/#", "notes/#/tags")) {
            for (String other : List.of("2", "3")) {
                assertThat(ask(path.replace("#", other)).replace("document " + other, "document 9"))
                        .startsWith("HTTP/1.1 404 ")
                        .isEqualTo(ask(path.replace("#", "9")));
            }
        }
    }

    @Test
    void anothersRowsDoNotCountTowardsAnAnswersSize() {
        shop.commit("UPDATE note SET body = '%s' WHERE id = 2".formatted("x".repeat(20_000)));
        String keys = "[" + "2,".repeat(9000) + "1]";
        assertThat(as(Shop.TOKEN).post("/v1/documents/notes", keys).status()).isEqualTo(413);
        assertThat(as(Tenants.token(Map.of("sub", 2)))
                        .post("/v1/documents/notes", keys)
                        .status())
                .isEqualTo(413);
        assertThat(anna.post("/v1/documents/notes", keys).body()).isEqualTo("[" + "null,".repeat(9000) + NOTE + "]");
    }

    @Test
    void aValuePastAJsonParsersUsualLimitsNeitherFailsNorTellsOfItsRow() {

        String huge = "1" + "0".repeat(2000);
        String deep = "[".repeat(1100) + "]".repeat(1100);
        boolean isPostgres = kind == Database.Kind.POSTGRES;
        shop.commit("ALTER TABLE note ADD size %s DEFAULT '%s'".formatted(isPostgres ? "numeric" : "text", huge));
        shop.commit("ALTER TABLE note ADD tree %s DEFAULT '%s'".formatted(isPostgres ? "jsonb" : "text", deep));
        shop.fixture.model(MODEL.replace("[{by: owner_id}, body,", "[size, tree, {by: owner_id}, body,"));
        as(Shop.TOKEN).post("/v1/reload", "").orThrow();

        assertThat(anna.get("/v1/documents/notes/2").status()).isEqualTo(404);
        assertThat(anna.get("/v1/documents/notes/1").body()).contains(huge, deep);
        assertThat(anna.get("/v1/search/notes?q=word").body()).contains(huge).doesNotContain("secret");
    }

    @Test
    void searchesItsOwnWhateverTheFilters() {
        for (String filter : List.of("", "&or=(by.eq.2,by.eq.1)", "&and=(by.not.is.null)", "&select=body&order=body")) {
            Http.Response response = anna.withHeader("Prefer", "count=exact").get("/v1/search/notes?q=word" + filter);
            assertThat(response.body()).contains("plain").doesNotContain("secret");
            assertThat(response.header("Content-Range")).isEqualTo("0-0/1");
        }
        assertThat(anna.get("/v1/search/notes?q=word&by=eq.2").body()).isEqualTo("[]");
    }

    @Test
    void itsScoresTellNothingOfOtherTenantsWords() {
        List<String> searches =
                List.of("/v1/search/notes?fresh=true&q=plain", "/v1/search/notes?fresh=true&q=word+plain*");
        List<String> before =
                searches.stream().map(path -> anna.get(path).body()).toList();
        assertThat(before).allMatch(body -> body.contains("\"score\""));
        shop.commit("INSERT INTO note VALUES (4, 2, 'plain and rather long secret word'), (5, 2, 'plain secret')");
        assertThat(searches.stream().map(path -> anna.get(path).body())).isEqualTo(before);
    }

    @Test
    void aStreamLosesARowThatChangesHands() {
        try (Wire stream = watch("documents/notes/1", token)) {
            assertThat(stream.event()).endsWith(NOTE);
            shop.commit("UPDATE note SET owner_id = 2, body = 'secret' WHERE id = 1");
            assertThat(stream.event()).startsWith("deleted");
        }
    }

    @Test
    void streamsAndRedisSessionsEndWithTheToken() {
        assertThat(anna.get("/v1/queries/latest?above=0").body()).isEqualTo(LATEST);
        String brief = Tenants.token(Map.of("sub", "1", "exp", Tenants.inSeconds(4)));
        try (Wire redis = new Wire(shop.redisPort).send(Wire.command("AUTH", brief));
                Wire stream = watch("queries/latest?above=0", brief)) {
            assertThat(stream.rest()).contains(LATEST, "event: failure", "the token has expired");
            assertThat(redis.send("GET items:a\r\n" + Wire.command("AUTH", token) + "GET items:a\r\n")
                            .finish()
                            .rest())
                    .startsWith("+OK\r\n-NOAUTH the token has expired")
                    .endsWith("+OK\r\n" + Wire.bulk("{\"name\":\"Apple\"}"));
        }
        assertThat(as(brief).get("/v1/documents/items/a").status()).isEqualTo(401);
    }

    @Test
    void theRedisPortHasTheSameRules() {
        assertThat(redis("GET notes:1")).isEqualTo(Wire.bulk(NOTE));
        assertThat(redis("GET latest:0")).isEqualTo(Wire.bulk(LATEST)).isEqualTo(redis("GET latest:0:1"));
        for (String command :
                List.of("GET notes:#", "EXISTS lazy:#", "TYPE notes:#", "MGET notes:# notes:1", "JSON.GET notes:# $")) {
            assertThat(redis(command.replace("#", "2")))
                    .doesNotStartWith("-")
                    .isEqualTo(redis(command.replace("#", "9")));
        }
        for (String command : List.of(
                "GET owners:2",
                "MGET owners:1 owners:2",
                "GET closed:1",
                "GET none:1",
                "GET latest:0:2",
                "GET hidden",
                "GET views:a",
                "INCR views:a",
                "SCAN 0",
                "INFO")) {
            assertThat(redis(command)).as(command).startsWith("-NOPERM").hasLineCount(1);
        }
    }

    @Test
    void aReloadThatChangesOnlyAccessTakesEffect() {
        try (Wire stream = watch("documents/items/a", token)) {
            assertThat(stream.event()).contains("Apple");
            shop.fixture.model(MODEL.replace("access: public, ", "")
                    .replace("{id: sub}", "{id: other}")
                    .replace("{owner_id: sub}", "{owner_id: other}")
                    .replace("{viewer: sub}", "{viewer: other}"));
            as(Shop.TOKEN).post("/v1/reload", "").orThrow();
            shop.commit("UPDATE item SET name = 'secret'");
            assertThat(stream.rest()).contains("forbidden").doesNotContain("secret");
        }
        for (String path : List.of(
                "documents/owners/1",
                "documents/notes/1",
                "lists/mine",
                "queries/latest?above=0",
                "search/notes?q=word")) {
            assertThat(anna.get("/v1/" + path).status()).as(path).isEqualTo(403);
            assertThat(as(Tenants.token(Map.of("other", 1))).get("/v1/" + path).status())
                    .as(path)
                    .isEqualTo(200);
        }
    }

    @Test
    void aFailureOfTheServersSaysNothingOfIt() {
        shop.commit("ALTER TABLE owner RENAME COLUMN name TO hush");
        assertThat(as(Shop.TOKEN).get("/v1/documents/owners/1").body()).contains("name");
        Http.Response response = anna.get("/v1/documents/owners/1");
        assertThat(response.status()).isEqualTo(503);
        assertThat(response.body() + redis("GET owners:1")).doesNotContain("name", "hush");
    }

    @Test
    void aRuleThatCouldNotBeCheckedIsRefused() {
        Map.of(
                        "documents: {a: {from: note, access: {owner_id: sub}, fields: [body]}}", "does not show",
                        "documents: {a: {from: note, access: {id: sub}, fields: [body], search: [body]}}",
                                "does not show",
                        "lists: {a: {from: note, access: {owner_id: sub}, fields: [owner_id]}}",
                                "no part of the partition",
                        "queries: {a: {sql: SELECT body FROM note, access: {viewer: sub}}}", "no parameter viewer")
                .forEach((model, reason) -> {
                    shop.fixture.write(model);
                    assertThat(as(Shop.TOKEN).post("/v1/reload", "").body()).contains(reason);
                });
    }

    private Http as(String bearer) {
        return shop.http.withHeader("Authorization", "Bearer " + bearer);
    }

    private String ask(String document) {
        return Wire.exchange(
                shop.httpPort,
                Wire.get("/v1/documents/" + document, "Authorization: Bearer " + token, "If-None-Match: *"));
    }

    private Wire watch(String path, String bearer) {
        return new Wire(shop.httpPort)
                .send(Wire.get(
                        "/v1/" + path,
                        "Authorization: Bearer " + bearer,
                        "Accept: text/event-stream",
                        "Connection: close"));
    }

    private String redis(String command) {
        return Wire.exchange(shop.redisPort, Wire.command("AUTH", token) + Wire.command(command.split(" ", -1)))
                .substring("+OK\r\n".length());
    }
}
