package dev.readshape.tests.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.readshape.server.Access;
import dev.readshape.server.Network;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.Http;
import io.swagger.v3.parser.OpenAPIV3Parser;
import io.swagger.v3.parser.core.models.SwaggerParseResult;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DescriptionsTest {
    private static final String MODEL = Shop.MODEL.replace("documents:\n", """
            documents:
              rich:
                from: review
                search: [item.name]
                fields:
                  - id
                  - item: {one: item, fields: [name, {reviews: {count: review}}, {mean: {avg: review.stars}}]}
                  - "twice é": {sql: stars * 2}
                  - limit: {one: review, join: {id: stars}, where: stars > 3, value: code}
                  - "same item": {many: review, join: {code: code}, fields: [stars]}
            """);

    @ParameterizedTest
    @EnumSource
    void openApiIsValidAndItsSchemasFitTheAnswers(Database.Kind kind) throws IOException {
        try (Shop shop = new Shop(kind.create(), MODEL, new Network(new Access(Shop.TOKEN)))) {
            Http http = shop.http.withHeader("Authorization", "Bearer " + Shop.TOKEN);
            String description = http.get("/openapi.json").orThrow();
            SwaggerParseResult parsed = new OpenAPIV3Parser().readContents(description);
            assertThat(parsed.getMessages()).isEmpty();
            assertThat(parsed.getOpenAPI().getPaths())
                    .containsKeys(
                            "/v1/documents/shelves/{aisle}/{place}",
                            "/v1/documents/rich/{id}/same%20item",
                            "/v1/lists/reviews/{code}",
                            "/v1/search/rich",
                            "/v1/counters/views/{code}",
                            "/v1/appends/new_reviews")
                    .doesNotContainKey("/v1/search/items");
            assertThat(parsed.getOpenAPI()
                            .getPaths()
                            .get("/v1/search/rich")
                            .getGet()
                            .getParameters())
                    .extracting(parameter -> parameter.getName())
                    .contains("select", "order", "Prefer");
            Schema hits = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                    .getSchema(new ObjectMapper()
                            .readTree(description)
                            .requiredAt("/paths/~1v1~1search~1rich/get/responses/200/content/application~1json/schema")
                            .toString());
            String selected =
                    http.get("/v1/search/rich?q=apple&select=id&fresh=true").orThrow();
            assertThat(selected).contains("{\"id\":1}");
            assertThat(hits.validate(selected, InputFormat.JSON)).isEmpty();

            Schema rich = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                    .getSchema(new ObjectMapper()
                            .readTree(description)
                            .at("/components/schemas/rich")
                            .toString());
            String document = http.get("/v1/documents/rich/1").orThrow();
            assertThat(rich.validate(document, InputFormat.JSON)).isEmpty();
            assertThat(rich.validate(document.replace("\"Apple\"", "[]"), InputFormat.JSON))
                    .isNotEmpty();
        }
    }

    @Test
    void metricsCountWhatHappened() {
        try (Shop shop = new Shop()) {
            shop.http.get("/v1/documents/items/a");
            shop.http.get("/v1/documents/items/none");
            Wire.exchange(shop.redisPort, "GET names:a\r\nINCR views:a\r\n");
            assertThat(shop.http.get("/metrics").orThrow().lines())
                    .contains(
                            "readshape_ready 1.0",
                            "readshape_http_responses_total{status=\"2xx\"} 1.0",
                            "readshape_http_responses_total{status=\"4xx\"} 1.0",
                            "readshape_redis_commands_total 2.0",
                            "readshape_shape_keys{kind=\"document\",shape=\"items\"} 3.0",
                            "readshape_shape_hits_total{kind=\"document\",shape=\"items\"} 2.0",
                            "readshape_shape_misses_total{kind=\"document\",shape=\"names\"} 1.0",
                            "readshape_counter_increments{shape=\"views\"} 1.0")
                    .anyMatch(line -> line.startsWith("jvm_memory_used_bytes"));
        }
    }
}
