package dev.readshape.tests.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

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

    private static String page(EngineFixture fixture, String field) {
        return fixture.read(
                        "shelves",
                        List.of("1"),
                        fixture.engine().documents("shelves").page(field, 2, 2))
                .json();
    }
}
