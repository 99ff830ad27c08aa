package dev.readshape.tests.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.engine.DocumentShape;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.work.Waits;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Pages of a {@code many} field that lie past the rows which memory holds. */
class FieldPagesTest {
    /** Both databases fail to take {@code abs} of the second box's weight. */
    private static final String SCHEMA = """
            CREATE TABLE shelf(id integer PRIMARY KEY);
            CREATE TABLE box(id integer PRIMARY KEY, shelf_id integer REFERENCES shelf, weight bigint);
            CREATE TABLE tag(id integer PRIMARY KEY, box_id integer REFERENCES box);
            INSERT INTO shelf VALUES (1);
            INSERT INTO box VALUES (1, 1, -1), (2, 1, -9223372036854775807 - 1), (3, 1, -3), (4, 1, -4), (5, 1, -5);
            INSERT INTO tag VALUES (1, 4), (2, 4)""";

    private static final String MODEL = """
            documents:
              shelves:
                from: shelf
                fields:
                  - boxes: {many: box, order: id, limit: 1, fields: [size: {sql: abs(weight)}, tags: {count: tag}]}
                  - marks: {many: box, order: id, limit: 1, fields: [mark: {sql: "1 + 1"}]}
            """;

    private static final String WITH_LIMITS = """
            CREATE TABLE shelf(id integer PRIMARY KEY, lightest integer, hidden integer);
            CREATE TABLE box(id integer PRIMARY KEY, shelf_id integer, weight integer);
            INSERT INTO shelf VALUES (1, 20, 0), (2, 0, 1);
            INSERT INTO box VALUES (1, 1, 10), (2, 1, 20), (3, 1, 30), (4, 1, 40), (5, 2, 1), (6, 2, 2), (7, 3, 1), (8, 3, 2)""";

    private static final String LIMITED = """
            documents:
              shelves:
                from: %s
                key: id
                load: %s
                where: hidden = 0
                fields:
                  - weights: {many: box, join: {shelf_id: id}, where: weight >= parent.lightest, order: id, limit: 1, value: weight}
            """;

    @ParameterizedTest
    @EnumSource
    void nothingIsWorkedOutFromTheRowsThatAreSkipped(Database.Kind kind) {
        try (Database database = kind.create();
                EngineFixture fixture = new EngineFixture(database, MODEL)) {
            database.execute(SCHEMA);
            fixture.serve();

            assertThat(page(fixture, "boxes")).isEqualTo("[{\"size\":3,\"tags\":0},{\"size\":4,\"tags\":2}]");
            assertThat(page(fixture, "marks")).isEqualTo("[{\"mark\":2},{\"mark\":2}]");
        }
    }

    @ParameterizedTest
    @CsvSource({"POSTGRES, all", "POSTGRES, on-demand", "SQLITE, all", "SQLITE, on-demand"})
    void aPagePastTheEndIsEmptyUnlessThereIsNoDocument(Database.Kind kind, String load) {
        try (Database database = kind.create();
                EngineFixture fixture = new EngineFixture(database, LIMITED.formatted("shelf", load))) {
            database.execute(WITH_LIMITS);
            fixture.serve();

            assertThat(weights(fixture, 1, 1)).isEqualTo("[30,40]");
            assertThat(weights(fixture, 1, 3)).isEqualTo("[]");
            assertThat(weights(fixture, 2, 1)).as("hidden").isEqualTo("null");
            assertThat(weights(fixture, 3, 1)).as("missing").isEqualTo("null");
        }
    }

    /** The stream does not carry an asynchronous commit at once, so memory still has the shelf's earlier row. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "UPDATE shelf SET lightest = 31; UPDATE box SET weight = weight + 1 | [41]",
                "UPDATE shelf SET hidden = 1; UPDATE box SET weight = weight + 1    | null"
            })
    void aPageIsOfOneMomentWithItsDocument(String change, String expected) {
        try (Database database = Database.Kind.POSTGRES.create();
                EngineFixture fixture = new EngineFixture(database, LIMITED.formatted("shelf", "all"))) {
            database.execute(WITH_LIMITS);
            fixture.serve().settle();
            DocumentShape shelves = fixture.engine().documents("shelves");
            Key key = shelves.key(List.of("1")).orElseThrow();
            Supplier<String> fetch = () -> Waits.result(shelves.fetch(key, shelves.page("weights", 1, 5)))
                    .map(json -> new String(json, UTF_8))
                    .orElse("null");
            assertThat(fetch.get()).isEqualTo("[30,40]");

            database.execute("BEGIN; SET LOCAL synchronous_commit = off; " + change + "; COMMIT");

            assertThat(fetch.get()).isEqualTo(expected);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void aKeyThatAViewRepeatsHasNoPage(int offset) {
        try (Database database = Database.Kind.POSTGRES.create();
                EngineFixture fixture = new EngineFixture(database, LIMITED.formatted("twice", "on-demand"))) {
            database.execute(WITH_LIMITS + "; CREATE VIEW twice AS SELECT * FROM shelf UNION ALL SELECT * FROM shelf");
            fixture.serve();

            assertThatThrownBy(() -> weights(fixture, 1, offset)).hasMessageContaining("several rows for one key");
        }
    }

    private static String weights(EngineFixture fixture, int shelf, int offset) {
        return fixture.read(
                        "shelves",
                        List.of(Integer.toString(shelf)),
                        fixture.engine().documents("shelves").page("weights", offset, 5))
                .json();
    }

    private static String page(EngineFixture fixture, String field) {
        return fixture.read(
                        "shelves",
                        List.of("1"),
                        fixture.engine().documents("shelves").page(field, 2, 2))
                .json();
    }
}
