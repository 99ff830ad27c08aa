package dev.readshape.tests.faults;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.engine.list.Answer;
import dev.readshape.model.Shape;
import dev.readshape.model.error.ModelException;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.work.Waits;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import dev.readshape.tests.support.Oracle;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Migrations that change no row, but change what a shape may assume or show. */
class CatalogChangesTest {
    private static final String TABLES = """
            CREATE TYPE mood AS ENUM ('sad', 'glad');
            CREATE COLLATION names (provider = icu, locale = 'en');
            CREATE TEXT SEARCH CONFIGURATION words (COPY = english);
            CREATE TABLE team(id int PRIMARY KEY, mood mood UNIQUE);
            CREATE TABLE member(id int PRIMARY KEY, team_id int NOT NULL REFERENCES team, name text,
              twice int GENERATED ALWAYS AS (id * 2) STORED);
            INSERT INTO team VALUES (1, 'glad');
            INSERT INTO member VALUES (1, 1, 'äpples'), (2, 1, 'zoos')""";

    private static final String MODEL = """
            documents:
              teams:
                from: team
                key: mood
                load: on-demand
                fields: [{names: {many: member, value: name}}]
              members:
                from: member
                key: id
                fields:
                  - twice
                  - early: {sql: "name COLLATE names < 'b'"}
                  - stem: {sql: "CAST(to_tsvector('words', name) AS text)"}
            lists:
              roster: {from: member, partition: team_id, fields: [id, twice]}""";

    private static final String SECURED = """
            CREATE TABLE open(id int PRIMARY KEY, hits int);
            CREATE TABLE secret(id int PRIMARY KEY, open_id int REFERENCES open, hits int) PARTITION BY HASH (id);
            CREATE TABLE part PARTITION OF secret FOR VALUES WITH (MODULUS 1, REMAINDER 0);
            CREATE TABLE far(id int PRIMARY KEY, secret_id int REFERENCES secret);
            INSERT INTO open VALUES (1, 0); INSERT INTO secret VALUES (1, 1, 0)""";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TABLE member ALTER team_id DROP NOT NULL; INSERT INTO member VALUES (3, NULL, 'c')",
                "ALTER TABLE member ALTER twice DROP EXPRESSION; UPDATE member SET twice = 7",
                "ALTER TABLE member DROP CONSTRAINT member_pkey, ADD PRIMARY KEY (name), ADD UNIQUE (id); INSERT INTO member VALUES (3, 1, 'c')",
                "ALTER TYPE mood RENAME TO temper; UPDATE member SET name = 'x'",
                "CREATE SCHEMA types; ALTER TYPE mood SET SCHEMA types; UPDATE member SET name = 'x'",
                "DROP COLLATION names; CREATE COLLATION names (provider = icu, locale = 'sv')",
                "ALTER TEXT SEARCH CONFIGURATION words ALTER MAPPING FOR asciiword, word WITH simple"
            })
    void answersFollowTheMigration(String migration) {
        try (Database database = Database.Kind.POSTGRES.create()) {
            database.execute(TABLES);
            try (EngineFixture fixture = new EngineFixture(database, MODEL).serve()) {
                assertCurrent(fixture);
                database.execute(migration);
                assertCurrent(fixture);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "documents: {s: {from: secret, fields: [id] #}}",
                "documents: {s: {from: part, fields: [id] #}}",
                "documents: {s: {from: open, fields: [{n: {count: secret}}] #}}",
                "documents: {s: {from: open, fields: [{o: {one: open, join: {id: id}, fields: [{ids: {many: secret, value: id}}]}}] #}}",
                "documents: {s: {from: open, fields: [{n: {count: far, through: secret}}] #}}",
                "lists: {s: {from: secret, fields: [id] #}}",
                "counters: {s: {table: secret, column: hits #}}",
                "appends: {s: {table: secret, fields: [id] #}}"
            })
    void rowSecurityIsBypassedOnlyOnRequest(String model) {
        try (Database database = Database.Kind.POSTGRES.create();
                EngineFixture fixture = new EngineFixture(database, model.replace("#", ""))) {
            database.execute(SECURED + "; ALTER TABLE secret ENABLE ROW LEVEL SECURITY");
            assertThatThrownBy(fixture::setup).isInstanceOfSatisfying(ModelException.class, e -> {
                assertThat(e.problems().get(0).message()).contains("has row security");
                assertThat(e.problems().get(0).hint()).contains("row_security: bypass");
            });
            assertThat(fixture.model(model.replace("#", ", row_security: bypass"))
                            .check())
                    .isNotNull();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"secret", "part"})
    void aShapeStopsWhileItsTableHasRowSecurity(String table) {
        String model =
                "documents: {s: {from: %s, fields: [id]}, bypassing: {from: %1$s, fields: [id], row_security: bypass}}"
                        .formatted(table);
        try (Database database = Database.Kind.POSTGRES.create();
                EngineFixture fixture = new EngineFixture(database, model)) {
            database.execute(SECURED);
            fixture.serve();
            database.execute("ALTER TABLE secret ENABLE ROW LEVEL SECURITY");
            fixture.sync();
            assertThatThrownBy(() -> fixture.read("s", "1")).hasMessageContaining("has row security");
            assertThat(fixture.read("bypassing", "1").json()).isEqualTo("{\"id\":1}");
            database.execute("ALTER TABLE secret DISABLE ROW LEVEL SECURITY");
            fixture.sync();
            assertThat(fixture.read("s", "1").json()).isEqualTo("{\"id\":1}");
        }
    }

    private static void assertCurrent(EngineFixture fixture) {
        fixture.assertHeldEqualsSql();
        Shape roster = fixture.check().model().shapes().get(2);
        try (Answer answer = Waits.result(fixture.engine().list("roster").query(List.of(), Map.of(), false))) {
            Buffer json = new Buffer();
            answer.next(json);
            assertThat(json.toString())
                    .isEqualTo(fixture.oracle().entries(roster).stream()
                            .map(Oracle.Entry::json)
                            .collect(joining(",", "[", "]")));
        }
    }
}
