package dev.readshape.tests.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.plan.source.Jdbc;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.Http;
import dev.readshape.testkit.ReadshapeProcess;
import dev.readshape.tests.support.EngineFixture;
import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No setting changes an answer. What is expected comes from a twin database that has PostgreSQL's defaults. */
class PostgresSettingsTest {
    private static final List<String> SETTINGS = List.of(
            "DateStyle=German,DMY",
            "IntervalStyle=sql_standard",
            "TimeZone=Asia/Kathmandu",
            "timezone_abbreviations=Australia",
            "client_encoding=LATIN1",
            "bytea_output=escape",
            "extra_float_digits=-5",
            "xmlbinary=hex",
            "xmloption=document",
            "array_nulls=off",
            "standard_conforming_strings=off",
            "backslash_quote=off",
            "quote_all_identifiers=on",
            "transform_null_equals=on",
            "gin_fuzzy_search_limit=1",
            "enable_seqscan=off",
            "default_transaction_isolation=serializable",
            "default_transaction_read_only=on",
            "default_transaction_deferrable=on",
            "idle_in_transaction_session_timeout=1",
            "exit_on_error=on",
            "client_min_messages=debug5");

    private static final String SCHEMA = """
            CREATE TYPE mood AS ENUM ('sad', 'glad');
            CREATE TYPE visit AS (day date, took interval, mark bytea);
            CREATE TABLE sample(id int PRIMARY KEY, hits bigint NOT NULL DEFAULT 0, b bytea, bs bytea[], f float8, r real,
              n numeric, d date, ts timestamp, tz timestamptz, ttz timetz, i interval, span tstzrange, t text, texts text[],
              m mood, v visit, p point, x xml, j jsonb, u uuid, c regclass, y regtype, ip inet, cash money);
            CREATE TABLE note(id int PRIMARY KEY, sample_id int, tags int[]);
            CREATE INDEX ON note USING gin (tags);
            INSERT INTO note SELECT n, 1 + n % 3, '{1}' FROM generate_series(1, 3000) n""";

    /** As an append takes them. Several are read differently under other settings. */
    private static final String VALUES = """
            "b": "\\\\x00ff41", "bs": ["\\\\x41", null], "f": 0.1234567890123456, "r": 1.234567, "n": 1.50, "d": "2026-02-01",
            "ts": "2026-02-01T10:00:00.5", "tz": "2026-02-01T10:00:00+00:00", "ttz": "10:00 EST", "i": "-1 day 2:00:00",
            "span": "[01/02/2026 10:00,)", "t": "é€ \\\\ '", "texts": ["a b", null, "NULL"], "m": "glad",
            "v": {"day": "01/02/2026", "took": "3 days", "mark": "A"}, "p": "(0.1234567890123456,2)", "x": "a<b/>",
            "j": {"a": [1, null]}, "u": "00000000-0000-0000-0000-000000000001", "c": "note", "y": "mood", "ip": "::1",
            "cash": "1.5\"""";

    private static final String COLUMNS =
            "b, bs, f, r, n, d, ts, tz, ttz, i, span, t, texts, m, v, p, x, j, u, c, y, ip, cash";

    private static final Map<String, String> EXPRESSIONS = Map.of(
            "is_null", "t = NULL",
            "listed", "'{a,NULL}'::text[]",
            "escaped", "'a\\n' || E'\\''",
            "quoted", "quote_ident('a')",
            "read", "d = '01/02/2026'::date",
            "zoned", "tz - '2026-02-01 00:00 EST'::timestamptz",
            "printed", "concat(tz, i, f, b)",
            "markup", "xmlelement(name a, b)::text");

    @ParameterizedTest
    @ValueSource(strings = {"database", "url"})
    void answersAreThoseOfADatabaseWithTheDefaults(String where) throws SQLException {
        try (Database twin = Database.Kind.POSTGRES.create();
                Database database = Database.Kind.POSTGRES.create();
                ReadshapeProcess readshape = new ReadshapeProcess().model(model())) {
            Stream.of(twin, database).forEach(each -> each.execute(SCHEMA + "; " + insert(1) + insert(2)));
            twin.execute(insert(3));
            String options = SETTINGS.stream().map(setting -> "-c " + setting).collect(joining(" "));
            if (where.equals("url")) {
                readshape.env(
                        "DATABASE_URL",
                        database.url() + "?options="
                                + URLEncoder.encode(options, UTF_8).replace("+", "%20"));
            } else {
                database.execute(SETTINGS.stream()
                        .map(setting ->
                                "ALTER DATABASE %s SET %s';".formatted(database.name(), setting.replace("=", "='")))
                        .collect(joining()));
                readshape.source(database);
            }
            readshape.run("setup").orThrow();
            readshape.serve();
            Http http = readshape.http();
            http.post("/v1/appends/samples", "{\"id\": 3, " + VALUES + "}").orThrow();
            http.post("/v1/counters/hits/2", "").orThrow();
            readshape.sync();

            String stored = "SELECT to_jsonb(s) - 'id' - 'hits' FROM sample s WHERE id = ";
            String computed = EXPRESSIONS.entrySet().stream()
                    .map(field -> ", %s AS %s".formatted(field.getValue(), field.getKey()))
                    .collect(joining(
                            "", "SELECT to_jsonb(s) FROM (SELECT 1000 AS notes", " FROM sample WHERE id = 1) s"));
            for (int id = 1; id <= 3; id++) {
                assertSame(twin, http.get("/v1/documents/stored/" + id).orThrow(), stored + id);
                assertSame(
                        twin,
                        http.get("/v1/documents/streamed/" + id).orThrow(),
                        stored.replace("'hits'", "'hits' - 'v'") + id);
                assertSame(twin, http.get("/v1/documents/computed/" + id).orThrow(), computed);
            }
            assertThat(readshape.stop().stderr()).doesNotContain("WARN", "ERROR");
        }
    }

    @Test
    void aNewDefaultReachesEveryConnectionAtOnce() {
        String model = "documents: {words: {from: item, fields: [{words: {sql: \"to_tsvector(name)\"}}]}}";
        try (Database database = Database.Kind.POSTGRES.create();
                EngineFixture fixture = new EngineFixture(database, model)) {
            String alter = "ALTER DATABASE " + database.name() + " SET default_text_search_config = ";
            database.execute("CREATE TABLE item(id int PRIMARY KEY, name text); INSERT INTO item VALUES (1, 'boxes');"
                    + alter + "english");
            assertThat(fixture.serve().read("words", "1").json()).contains("'box'");
            database.execute(alter + "simple");
            fixture.sync();
            assertThat(fixture.read("words", "1").json())
                    .contains(database.string("SELECT to_tsvector(name) FROM item"))
                    .contains("'boxes'");
        }
    }

    @Test
    void namesArePrintedByTheLatestSearchPath() {
        try (Database database = Database.Kind.POSTGRES.create();
                EngineFixture fixture = new EngineFixture(database, "documents: {items: {from: item, fields: [c]}}")) {
            database.execute("""
                    CREATE SCHEMA other; CREATE TABLE other.far();
                    CREATE TABLE item(id int PRIMARY KEY, c regclass); INSERT INTO item VALUES (1, 'other.far')""");
            assertThat(fixture.serve().read("items", "1").json()).isEqualTo("{\"c\":\"other.far\"}");
            database.execute("ALTER DATABASE " + database.name() + " SET search_path = public, other");
            fixture.sync();
            assertThat(fixture.read("items", "1").json()).isEqualTo("{\"c\":\"far\"}");
        }
    }

    /** {@code streamed} has no column that the stream cannot give, so its new row never comes from a query. */
    private static String model() {
        return """
                source: ${DATABASE_URL}
                documents:
                  stored: {from: sample, load: on-demand, fields: [%1$s]}
                  streamed: {from: sample, fields: [%2$s]}
                  computed:
                    from: sample
                    fields:
                      - notes: {count: note, join: {sample_id: id}, where: "tags @> '{1}'"}
                %3$s
                counters:
                  hits: {table: sample, column: hits}
                appends:
                  samples: {table: sample, fields: [id, %1$s]}
                """.formatted(
                COLUMNS,
                COLUMNS.replace(" v,", ""),
                EXPRESSIONS.entrySet().stream()
                        .map(field -> "      - %s: {sql: '%s'}"
                                .formatted(field.getKey(), field.getValue().replace("'", "''")))
                        .collect(joining("\n")));
    }

    private static String insert(int id) {
        return "SET TimeZone = 'UTC'; INSERT INTO sample SELECT * FROM json_populate_record(NULL::sample, $${\"id\": %s, \"hits\": 0, %s}$$);"
                .formatted(id, VALUES);
    }

    private static void assertSame(Database twin, String json, String query) throws SQLException {
        try (Connection connection = twin.connect()) {
            Jdbc.execute(connection, "SET TimeZone = 'UTC'");
            assertThat(Jdbc.strings(connection, "SELECT CAST(? AS jsonb)", json))
                    .isEqualTo(Jdbc.strings(connection, query));
        }
    }
}
