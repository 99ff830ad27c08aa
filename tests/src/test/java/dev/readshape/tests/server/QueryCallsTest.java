package dev.readshape.tests.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.readshape.plan.value.CellJson;
import dev.readshape.server.Access;
import dev.readshape.server.Network;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.Http;
import io.swagger.v3.parser.OpenAPIV3Parser;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Calls of queries over both ports. Nothing here writes, so one server for each source does. */
@ParameterizedClass
@EnumSource(Database.Kind.class)
class QueryCallsTest {
    private static final String MODEL = """
            documents:
              items: {from: item, fields: [name]}
            queries:
              best:
                sql: SELECT id, stars FROM review WHERE code = :code AND stars >= :least ORDER BY stars DESC
                defaults: {least: 4}
              item: {sql: "SELECT name FROM item WHERE code = :code", one: true}
              shelf: {sql: "SELECT label FROM shelf WHERE aisle = :aisle AND place = :place", one: true}
              total: SELECT count(*) AS n FROM review
              newer: SELECT id FROM review WHERE id > :fresh ORDER BY id
              echo: {sql: "SELECT CAST(:text AS text) AS text", one: true}
              lucky: SELECT count(*) AS n FROM review WHERE code = :code AND random() IS NOT NULL
            """;
    private static final String POSTGRES_QUERIES = """
              among: SELECT id FROM review WHERE id = ANY(:ids) ORDER BY id
              exact: {sql: "SELECT CAST(:n AS numeric) AS n", one: true}
              member: {sql: "SELECT CAST(:object AS jsonb) -> 'a' ->> 'b' AS b", one: true}
              filler: SELECT repeat('x', :n) AS text FROM review
            """;
    private static final String SQLITE_QUERIES = """
              among: SELECT id FROM review WHERE id IN (SELECT value FROM json_each(:ids)) ORDER BY id
              exact: {sql: "SELECT :n AS n", one: true}
              member: {sql: "SELECT json_extract(:object, '$.a.b') AS b", one: true}
              filler: SELECT hex(zeroblob(:n / 2)) AS text FROM review
            """;
    private static final String BEST = "[{\"id\":1,\"stars\":5},{\"id\":2,\"stars\":4}]";
    private static final String ODD_CODE = "é/: %+";

    private static Shop shop;

    @Parameter
    Database.Kind kind;

    @BeforeParameterizedClassInvocation
    static void open(Database.Kind kind) {
        String own = kind == Database.Kind.POSTGRES ? POSTGRES_QUERIES : SQLITE_QUERIES;
        shop = new Shop(kind.create(), MODEL + own, new Network(new Access(null)));
    }

    @AfterParameterizedClassInvocation
    static void close() {
        shop.close();
    }

    @Test
    void parametersComeFromTheUrlTheBodyOrTheirDefaults() {
        assertThat(get("best?code=a").orThrow()).isEqualTo(BEST);
        assertThat(get("best?least=5&code=a&fresh=true").orThrow()).isEqualTo("[{\"id\":1,\"stars\":5}]");
        assertThat(get("best?code=none").orThrow()).isEqualTo("[]");
        assertThat(post("best?fresh=true", "{\"code\": \"a\"}").orThrow()).isEqualTo(BEST);
        assertThat(post("best", "{\"code\": \"a\", \"least\": null}").orThrow()).isEqualTo("[]");
        assertThat(post("total", "").orThrow()).isEqualTo("[{\"n\":3}]");
    }

    @Test
    void aBodyCarriesArraysObjectsAndEveryDigit() {
        String ids = "[{\"id\":1},{\"id\":3}]";
        String number = kind == Database.Kind.POSTGRES ? "0.12345678901234567890123" : "9007199254740993";

        assertThat(post("among", "{\"ids\": [3, null, 1, 9]}").orThrow()).isEqualTo(ids);
        assertThat(get("among?ids=" + encode(kind == Database.Kind.POSTGRES ? "{3,1}" : "[3,1]"))
                        .orThrow())
                .isEqualTo(ids);
        assertThat(post("exact", "{\"n\": " + number + "}").orThrow()).isEqualTo("{\"n\":" + number + "}");
        assertThat(post("member", "{\"object\": {\"z\": [1.10, {}], \"a\": {\"b\": \"é\\\"\"}}}")
                        .orThrow())
                .isEqualTo("{\"b\":\"é\\\"\"}");
    }

    @Test
    void oneRowIsAnObjectOrMissing() {
        assertThat(get("item?code=" + encode(ODD_CODE)).orThrow()).startsWith("{\"name\":\"Odd");
        assertRefused(get("item?code=none"), 404, "item has no row");
        assertThat(get("item?code=none").header("Readshape-Served-From")).isEqualTo("memory");
    }

    @Test
    void anAnswerSaysWhereItCameFromAndHasATag() {
        Http.Response held = get("best?code=a");
        Http.Response passed = get("lucky?code=a");

        assertThat(held.header("Readshape-Served-From")).isEqualTo("memory");
        assertThat(passed.header("Readshape-Served-From")).isEqualTo("source");
        Http knowing = shop.http.withHeader("If-None-Match", held.header("ETag") + ", " + passed.header("ETag"));
        assertThat(knowing.get("/v1/queries/best?code=a").status()).isEqualTo(304);
        assertThat(knowing.get("/v1/queries/lucky?code=a").status()).isEqualTo(304);
        assertThat(knowing.get("/v1/queries/best?code=b").status()).isEqualTo(200);
        assertThat(Wire.exchange(
                        shop.httpPort, Wire.get("/v1/queries/best?code=a").replace("GET", "HEAD")))
                .contains(held.header("ETag"), "Content-Length: " + BEST.length())
                .endsWith("\r\n\r\n");
    }

    @Test
    void aParameterMayHaveTheNameOfAnOption() {
        assertThat(get("newer?fresh=2").orThrow()).isEqualTo("[{\"id\":3}]");
        assertThat(post("newer?fresh=true", "{\"fresh\": 2}").orThrow()).isEqualTo("[{\"id\":3}]");
    }

    @Test
    void aWrongCallNamesItsMistake() {
        assertRefused(get("best"), 400, "code is missing");
        assertRefused(get("best?code=a&lest=1"), 400, "no parameter lest", "did you mean least?");
        assertRefused(get("best?code=a&code=b"), 400, "code is given more than once");
        assertRefused(get("best?code=a&fresh=maybe"), 400, "fresh cannot be maybe");
        assertRefused(post("best", "{\"code\": \"a\", \"code\": \"b\"}"), 400, "code is given more than once");
        assertRefused(post("best?code=a", "{}"), 400, "code", "in the body");
        assertRefused(post("best", "[\"a\"]"), 400, "not an object");
        assertRefused(post("best", "{\"code\": [\"a\""), 400, "not valid JSON");
        assertRefused(post("among", "{\"ids\": [" + "1,".repeat(200_000) + "1]}"), 413, "too_large");
        assertRefused(post("among", "{\"ids\": " + "[".repeat(5_000) + "]".repeat(5_000) + "}"), 413, "too_large");
        assertRefused(get("bets"), 404, "did you mean best?");
        assertRefused(get("best/a"), 404, "?{parameter}");
        assertThat(shop.http.send("PUT", "/v1/queries/best", "").header("Allow"))
                .isEqualTo("GET, HEAD, POST");
        if (kind == Database.Kind.POSTGRES) {
            assertRefused(get("best?code=a&least=many"), 400, "least", "integer");
            assertRefused(get("best?code=a&least=2147483648"), 400, "least", "integer");
            assertRefused(get("best?code=a%00"), 400, "code");
            assertRefused(get("among?ids=1"), 400, "ids", "{1,2}");
        }
    }

    @Test
    void halfACharacterIsRefusedRatherThanReadAsAQuestionMark() {
        assertThat(post("echo", "{\"text\": \"\\ud83d\\ude00\"}").orThrow()).isEqualTo("{\"text\":\"😀\"}");

        assertRefused(post("echo", "{\"text\": \"a\\ud83d\"}"), 400, "surrogate");
        assertRefused(post("among", "{\"ids\": [\"\\ude00\"]}"), 400, "surrogate");
        assertRefused(post("member", "{\"object\": {\"a\": \"\\ud83dx\"}}"), 400, "surrogate");
        assertRefused(shop.http.post("/v1/documents/items", "[\"\\ud83d\"]"), 400, "surrogate");
    }

    @Test
    void aParameterThatLooksLikeSqlIsOnlyText() {
        for (String text : List.of("a' OR '1'='1", "'; DELETE FROM review; --", ":code", "$1 ? \\", "NULL")) {
            assertThat(get("best?code=" + encode(text)).orThrow()).isEqualTo("[]");
            assertThat(get("lucky?code=" + encode(text)).orThrow()).isEqualTo("[{\"n\":0}]");
            assertThat(get("echo?text=" + encode(text)).orThrow()).isEqualTo("{\"text\":" + CellJson.quote(text) + "}");
        }
        assertThat(shop.database.number("SELECT count(*) FROM review")).isEqualTo(3);
        assertThat(shop.http.get("/metrics").orThrow() + shop.fixture.log()).doesNotContain("DELETE FROM review");
    }

    @Test
    void anAnswerThatIsTooLargeIsRefused() {
        assertThat(get("filler?n=1000000").orThrow()).hasSizeGreaterThan(3_000_000);
        assertRefused(get("filler?n=6000000"), 413, "too_large");
        assertThat(redis("GET filler:6000000")).startsWith("-ERR").contains("16 MiB");
        assertThat(redis("MGET filler:3000000 filler:3000002"))
                .startsWith("-ERR")
                .contains("16 MiB");
    }

    @Test
    void aRedisNameIsTheQueryAndItsValues() {
        String fruit = Wire.bulk("{\"label\":\"Fruit\"}");
        String passed = Wire.bulk("[{\"n\":3}]");

        assertThat(redis("GET best:a:4", "GET lucky:a", "GET best:a", "GET item:none", "GET total", "GET shelf:x:1"))
                .isEqualTo(Wire.bulk(BEST) + passed + Wire.bulk(BEST) + "$-1\r\n" + passed + fruit);
        assertThat(redis("GET shelf:y%3A/%25:2")).isEqualTo(Wire.bulk("{\"label\":\"Rest\"}"));
        assertThat(redis("GET echo:a:%3A")).isEqualTo(Wire.bulk("{\"text\":\"a:%3A\"}"));
        assertThat(redis("MGET lucky:a items:b shelf:x:1 shelf:x:2 totals lucky:b"))
                .isEqualTo("*6\r\n" + passed + Wire.bulk("{\"name\":\"Bread\"}") + fruit + "$-1\r\n$-1\r\n"
                        + Wire.bulk("[{\"n\":0}]"));
        assertThat(redis("EXISTS item:a item:none best:none", "TYPE total")).isEqualTo(":2\r\n+string\r\n");
        assertThat(redis("SCAN 0")).contains("items:a").doesNotContain("total");
    }

    @Test
    void aWrongRedisNameIsAnErrorInItsPlace() {
        assertThat(redis("GET shelf:x", "GET total", "GET total:1", "MGET total best", "INCR best:a")
                        .lines())
                .satisfiesExactly(
                        line -> assertThat(line)
                                .startsWith("-ERR")
                                .contains("place is missing", "shelf:<aisle>:<place>"),
                        line -> assertThat(line).isEqualTo("$9"),
                        line -> assertThat(line).isEqualTo("[{\"n\":3}]"),
                        line -> assertThat(line).startsWith("-ERR total has 0 parameter"),
                        line -> assertThat(line).startsWith("-ERR").contains("code is missing"),
                        line -> assertThat(line).startsWith("-READONLY"));
    }

    @Test
    void openApiDescribesTheParametersAndTheRows() throws IOException {
        String description = shop.http.get("/openapi.json").orThrow();
        JsonNode root = new ObjectMapper().readTree(description);
        JsonNode best = root.requiredAt("/paths/~1v1~1queries~1best");
        Schema row = schema(root.requiredAt("/components/schemas/best"));
        Schema body = schema(best.requiredAt("/post/requestBody/content/application~1json/schema"));

        assertThat(new OpenAPIV3Parser().readContents(description).getMessages())
                .isEmpty();
        assertThat(best.at("/get/parameters").findValuesAsText("name")).startsWith("code", "least", "fresh");
        assertThat(best.at("/get/parameters").findValuesAsText("required")).startsWith("true", "false");
        assertThat(best.at("/get/parameters/1/schema/default").asInt()).isEqualTo(4);
        assertThat(row.validate("{\"id\":1,\"stars\":5}", InputFormat.JSON)).isEmpty();
        assertThat(row.validate("{\"id\":1}", InputFormat.JSON)).isNotEmpty();
        assertThat(body.validate("{\"code\":\"a\"}", InputFormat.JSON)).isEmpty();
        assertThat(body.validate("{\"least\":1}", InputFormat.JSON)).isNotEmpty();
    }

    @Test
    void metricsHaveEachQuerysStrategy() {
        assertThat(shop.http.get("/metrics").orThrow().lines())
                .contains(
                        "readshape_query_strategy{shape=\"best\",strategy=\"maintained\"} 1.0",
                        "readshape_query_strategy{shape=\"lucky\",strategy=\"passed\"} 1.0")
                .anyMatch(line -> line.startsWith("readshape_shape_hits_total{kind=\"query\",shape=\"best\"}"));
    }

    private static Http.Response get(String call) {
        return shop.http.get("/v1/queries/" + call);
    }

    private static Http.Response post(String call, String body) {
        return shop.http.post("/v1/queries/" + call, body);
    }

    /** Sends the commands as one pipeline. */
    private static String redis(String... commands) {
        return Wire.exchange(
                shop.redisPort,
                Stream.of(commands)
                        .map(command -> Wire.command(command.split(" ", -1)))
                        .collect(joining()));
    }

    private static void assertRefused(Http.Response response, int status, String... words) {
        assertThat(response.body()).contains(words);
        assertThat(response.status()).as(response.body()).isEqualTo(status);
    }

    private static Schema schema(JsonNode node) {
        return SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                .getSchema(node.toString());
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8);
    }
}
