package dev.readshape.tests.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MissingIndexesTest {
    @ParameterizedTest
    @EnumSource
    void setupAndStatusNameEachOnceUntilItHasBeenPasted(Database.Kind kind) {
        try (Database database = kind.create();
                EngineFixture fixture = new EngineFixture(database, """
                        documents:
                          people:
                            from: person
                            fields:
                              - posts: {many: post, order: at desc, limit: 2, value: at}
                              - count: {count: post}
                          names: {from: names, key: id, fields: [handle]}
                        lists:
                          topics: {from: post, partition: topic, fields: [id]}
                        queries:
                          by_handle: SELECT id FROM person WHERE handle = :handle
                        """)) {
            database.execute("""
                    CREATE TABLE person(id integer PRIMARY KEY, handle text);
                    CREATE TABLE post(id integer PRIMARY KEY, person_id integer REFERENCES person, topic integer, at integer);
                    CREATE VIEW names AS SELECT id, handle FROM person""");
            List<String> indexes = fixture.setup().indexes();
            assertThat(indexes)
                    .extracting(statement -> statement.substring(statement.lastIndexOf(" (") + 1))
                    .satisfiesExactlyInAnyOrder(
                            terms -> assertThat(terms).startsWith("(\"person_id\", \"at\" DESC"),
                            terms -> assertThat(terms).isEqualTo("(\"topic\");"),
                            terms -> assertThat(terms).isEqualTo("(\"handle\");"));
            assertThat(fixture.start().awaitReady().engine().status().missingIndexes())
                    .containsExactlyInAnyOrderElementsOf(indexes);

            indexes.forEach(database::execute);
            fixture.await(
                    "none is missing",
                    () -> fixture.engine().status().missingIndexes().isEmpty());
            assertThat(fixture.setup().indexes()).isEmpty();
        }
    }

    @Test
    void partialAndExpressionIndexesCount() {
        try (Database database = Database.Kind.POSTGRES.create();
                EngineFixture fixture = new EngineFixture(database, """
                        queries:
                          by_handle: SELECT id FROM person WHERE lower(handle) = :handle
                          by_team: SELECT id FROM person WHERE team = :team AND active
                          by_city: SELECT id FROM person WHERE lower(city) = :city
                        """)) {
            database.execute("""
                    CREATE TABLE person(id integer PRIMARY KEY, handle text, team integer, city text, active boolean) PARTITION BY RANGE (id);
                    CREATE INDEX ON person(lower(handle), lower(city));
                    CREATE INDEX ON person(team) WHERE active""");
            List<String> indexes = fixture.setup().indexes();
            assertThat(indexes).singleElement().asString().contains("lower(", "city");
            indexes.forEach(database::execute);
            assertThat(fixture.setup().indexes()).isEmpty();
        }
    }
}
