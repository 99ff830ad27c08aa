package dev.readshape.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.testkit.Database;
import dev.readshape.testkit.PostgresServer;
import dev.readshape.tests.support.EngineFixture;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Changes on PostgreSQL that alter a query's results although no table is touched. */
class DefinitionsTest {
    private static final String SCHEMA = """
            CREATE TABLE item(id integer PRIMARY KEY, price integer);
            INSERT INTO item VALUES (1, 10), (2, 20);
            CREATE FUNCTION rate() RETURNS integer IMMUTABLE LANGUAGE sql AS 'SELECT 2';
            CREATE FUNCTION quoted(n integer) RETURNS integer IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN n * RATE(); END';
            CREATE FUNCTION "Standard one"(n integer) RETURNS integer IMMUTABLE RETURN n * rate();
            CREATE FUNCTION defaulted(n integer DEFAULT rate()) RETURNS integer IMMUTABLE RETURN n;
            CREATE OPERATOR ### (RIGHTARG = integer, FUNCTION = quoted)""";
    private static final String REPLACE =
            "CREATE OR REPLACE FUNCTION rate() RETURNS integer %s LANGUAGE sql AS 'SELECT %d'";
    private static final String MODEL = """
            documents:
              direct: {from: item, fields: [{gross: {sql: "price * rate()"}}]}
              filtered: {from: item, where: "price > 7 * rate()", fields: [id]}
              summed: {from: item, fields: [{total: {sum: item, join: {id: id}, of: "quoted(price)"}}]}
              chained: {from: item, fields: [{net: price}, {gross: {sql: '"Standard one"(net)'}}]}
              implied: {from: item, fields: [{gross: {sql: "price * defaulted()"}}]}
              operated: {from: item, fields: [{gross: {sql: "### price"}}]}
              plain: {from: item, fields: [price, {words: {sql: "to_tsvector(price || ' parcels')"}}]}
            """;

    @Test
    void aReplacedFunctionLoadsTheShapesThatReachIt() {
        try (Database database = Database.Kind.POSTGRES.create();
                EngineFixture fixture = new EngineFixture(database, MODEL)) {
            database.execute(SCHEMA);
            fixture.serve().assertHeldEqualsSql();

            database.execute(REPLACE.formatted("IMMUTABLE", 1));
            fixture.assertEqualsSql();
            fixture.assertHeldEqualsSql();
            assertThat(fixture.read("direct", "1").json()).isEqualTo("{\"gross\":10}");

            fixture.stop();
            database.execute(REPLACE.formatted("IMMUTABLE", 3));
            fixture.start().assertHeldEqualsSql();

            long snapshotReads = fixture.snapshotReads();
            database.execute(REPLACE.formatted("IMMUTABLE", 3));
            database.execute("CREATE FUNCTION other() RETURNS integer RETURN 1; CREATE EXTENSION citext");
            fixture.assertHeldEqualsSql();
            assertThat(fixture.snapshotReads()).isEqualTo(snapshotReads);
            assertThat(fixture.log())
                    .filteredOn(line -> line.contains("plain: loaded"))
                    .hasSize(1);

            database.execute(REPLACE.formatted("VOLATILE", 3));
            fixture.sync();
            assertThat(fixture.status("direct").state()).isEqualTo("broken");
        }
    }

    @Test
    void aSettingThatFunctionsReadLoadsTheShapesAgain() {
        try (PostgresServer server =
                        PostgresServer.launch(Map.of("default_text_search_config", "english", "fsync", "off"));
                Database database = server.newDatabase();
                EngineFixture fixture = new EngineFixture(database, MODEL)) {
            database.execute(SCHEMA);
            assertThat(fixture.serve().read("plain", "1").json()).contains("'parcel'");
            server.configure(Map.of("default_text_search_config", "simple"));
            database.execute("SELECT pg_reload_conf()");
            fixture.await(
                    "the words are no longer stemmed",
                    () -> fixture.read("plain", "1").json().contains("'parcels'"));
            fixture.assertHeldEqualsSql();
        }
    }
}
