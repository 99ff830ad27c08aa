package dev.readshape.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.engine.list.Answer;
import dev.readshape.model.error.ModelException;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.work.Waits;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Documents and lists from relations that are no ordinary tables. */
class RelationsTest {
    private static final String TABLES = """
            CREATE TABLE shop(id integer PRIMARY KEY, name text);
            CREATE TABLE sale(id integer PRIMARY KEY, shop_id integer, amount integer);
            CREATE INDEX sale_by_shop ON sale(shop_id);
            INSERT INTO shop VALUES (1, 'north'), (2, 'south');
            INSERT INTO sale VALUES (1, 1, 10), (2, 1, 5), (3, 2, 7);
            CREATE VIEW takings AS
              SELECT s.id, s.name, sum(x.amount) AS total FROM shop s LEFT JOIN sale x ON x.shop_id = s.id GROUP BY s.id, s.name;
            CREATE VIEW receipt AS SELECT x.id, x.shop_id, x.amount, s.name FROM sale x JOIN shop s ON s.id = x.shop_id;
            """;

    private static final List<String> WRITES = List.of(
            "UPDATE shop SET name = 'east' WHERE id = 1",
            "UPDATE sale SET shop_id = 2 WHERE id = 1",
            "INSERT INTO shop VALUES (3, 'west'); INSERT INTO sale VALUES (4, 3, 1)",
            "DELETE FROM shop WHERE id = 2");

    @ParameterizedTest
    @EnumSource(Database.Kind.class)
    void aViewThatFindsEachTableByTheKeyIsMaintained(Database.Kind kind) {
        try (Database database = kind.create();
                EngineFixture fixture = new EngineFixture(
                        database, "documents: {takings: {from: takings, key: id, fields: [name, total]}}")) {
            database.execute(TABLES);
            fixture.serve();
            assertThat(fixture.status("takings").strategy()).isEqualTo("maintained");
            for (String write : WRITES) {
                database.execute(write);
                fixture.settle();
                assertThat(fixture.assertEqualsSql())
                        .as("misses after %s", write)
                        .isZero();
            }
            assertThat(fixture.engine().verify(false))
                    .allMatch(result -> result.compared() > 0 && result.different() == 0);
        }
    }

    @ParameterizedTest
    @EnumSource(Database.Kind.class)
    void anyOtherIsCachedUntilATableChanges(Database.Kind kind) {
        try (Database database = kind.create();
                EngineFixture fixture = new EngineFixture(database, """
                        documents: {receipts: {from: receipt, key: id, fields: [amount, name]}}
                        lists: {large: {from: receipt, partition: amount, key: id, fields: [id, name]}}""")) {
            database.execute(TABLES);
            fixture.serve();
            assertThat(fixture.status("receipts").strategy()).isEqualTo("cached");
            assertThat(fixture.status("receipts").reason()).contains("receipt", "shop");
            assertThat(list(fixture, "10")).isEqualTo("[{\"id\":1,\"name\":\"north\"}]");
            for (String write : WRITES) {
                fixture.assertHeldEqualsSql();
                database.execute(write);
                fixture.assertEqualsSql();
            }
            assertThat(list(fixture, "10")).isEqualTo("[]");
            assertThat(list(fixture, "5")).isEqualTo("[{\"id\":2,\"name\":\"east\"}]");
        }
    }

    @ParameterizedTest
    @EnumSource(Database.Kind.class)
    void aViewThatIsDefinedAnewIsLoadedAgain(Database.Kind kind) {
        try (Database database = kind.create();
                EngineFixture fixture =
                        new EngineFixture(database, "documents: {names: {from: shown, key: id, fields: [name]}}")) {
            database.execute(TABLES + "CREATE VIEW shown AS SELECT id, name FROM shop");
            fixture.serve().assertHeldEqualsSql();
            database.execute(
                    "BEGIN; DROP VIEW shown; CREATE VIEW shown AS SELECT id, upper(name) AS name FROM shop; COMMIT");
            fixture.sync();
            assertThat(fixture.read("names", "1").json()).isEqualTo("{\"name\":\"NORTH\"}");
        }
    }

    @ParameterizedTest
    @CsvSource({"POSTGRES, shop_id", "POSTGRES, name", "SQLITE, shop_id", "SQLITE, name"})
    void aKeyWithSeveralRowsFailsItsDocumentAlone(Database.Kind kind, String key) {
        try (Database database = kind.create();
                EngineFixture fixture = new EngineFixture(
                        database, "documents: {last: {from: receipt, key: %s, fields: [amount]}}".formatted(key))) {
            List<String> shops = key.equals("name") ? List.of("north", "south") : List.of("1", "2");
            database.execute(TABLES + "INSERT INTO sale VALUES (4, 1, 3)");
            fixture.serve();
            assertThatThrownBy(() -> fixture.read("last", shops.get(0))).hasMessageContaining("several rows");
            assertThat(fixture.read("last", shops.get(1)).json()).isEqualTo("{\"amount\":7}");

            database.execute("UPDATE sale SET shop_id = 2 WHERE id IN (1, 2)");
            fixture.settle();
            assertThat(fixture.read("last", shops.get(0)).json()).isEqualTo("{\"amount\":3}");
            assertThatThrownBy(() -> fixture.read("last", shops.get(1))).hasMessageContaining("several rows");
        }
    }

    @Test
    void aViewOnSqliteComparesAsItsTableDoes() {
        try (Database database = Database.Kind.SQLITE.create();
                EngineFixture fixture =
                        new EngineFixture(database, "documents: {users: {from: shown, key: name, fields: [age]}}")) {
            database.execute("""
                    CREATE TABLE person(name text COLLATE NOCASE PRIMARY KEY, age integer); INSERT INTO person VALUES ('Ada', 36);
                    CREATE VIEW shown AS SELECT name, age FROM person""");
            fixture.serve().settle();
            assertThat(fixture.read("users", "ADA").json()).isEqualTo("{\"age\":36}");
            database.execute("UPDATE person SET age = 37");
            fixture.sync();
            assertThat(fixture.read("users", "ada").json()).isEqualTo("{\"age\":37}");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            CREATE MATERIALIZED VIEW other AS TABLE shop             | REFRESH MATERIALIZED VIEW other | materialized view
            CREATE UNLOGGED TABLE other AS TABLE shop                | UPDATE other SET name = 'east'  | unlogged
            CREATE VIEW other AS SELECT * FROM shop WHERE now() > '2000-01-01' | SELECT                | the present time
            """)
    void whatNoStreamCarriesIsPassed(String create, String refresh, String reason) {
        try (Database database = Database.Kind.POSTGRES.create();
                EngineFixture fixture =
                        new EngineFixture(database, "documents: {names: {from: other, key: id, fields: [name]}}")) {
            database.execute(TABLES + create);
            fixture.serve();
            assertThat(fixture.read("names", "1")).isEqualTo(new EngineFixture.Answer("{\"name\":\"north\"}", false));
            database.execute(WRITES.get(0) + "; " + refresh);
            assertThat(fixture.read("names", "1")).isEqualTo(new EngineFixture.Answer("{\"name\":\"east\"}", false));
            assertThat(fixture.status("names").strategy()).isEqualTo("passed");
            assertThat(fixture.status("names").reason()).contains(reason);
            assertThat(fixture.engine().status().problems()).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            documents: {d: {from: takings, fields: [name]}}                           | has no primary key
            lists: {l: {from: sale, key: id, fields: [amount]}}                       | only a list from a view
            documents: {d: {from: shop, fields: [{t: {one: takings, value: total}}]}} | it is a view
            documents: {d: {from: loose, key: id, fields: [name], search: [name]}}    | cannot be searched
            """)
    void aMistakeIsNamed(String model, String complaint) {
        try (Database database = Database.Kind.POSTGRES.create();
                EngineFixture fixture = new EngineFixture(database, model)) {
            database.execute(TABLES + "CREATE UNLOGGED TABLE loose AS TABLE shop");
            assertThatThrownBy(fixture::check)
                    .isInstanceOf(ModelException.class)
                    .hasMessageContaining(complaint);
        }
    }

    private static String list(EngineFixture fixture, String partition) {
        Buffer json = new Buffer();
        try (Answer answer = Waits.result(fixture.engine().list("large").query(List.of(partition), Map.of(), false))) {
            answer.next(json);
        }
        return json.toString();
    }
}
