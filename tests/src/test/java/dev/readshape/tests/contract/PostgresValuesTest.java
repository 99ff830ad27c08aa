package dev.readshape.tests.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertAll;

import dev.readshape.engine.DocumentShape;
import dev.readshape.model.error.ModelException;
import dev.readshape.plan.catalog.Names;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.work.Waits;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import dev.readshape.tests.support.Scene;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every kind of type reads as {@code to_jsonb} shows it, from a load and from the stream, whatever the defaults. */
class PostgresValuesTest {
    /** A type on each line, then its values. */
    private static final List<List<String>> TYPES =
            """
            boolean | t | f
            smallint | -32768 | 95 | 96
            integer | 2147483647 | -1
            bigint | -9223372036854775808 | 9223372036854775807
            numeric | 0.000 | -0.5 | 1e30 | 1e-30 | 9223372036854775808 | 0.0000000000000000001 | NaN | -Infinity
            numeric(5, 2) | 1 | -999.99
            real | 0.1 | 1e-45 | 3.4e38 | -0 | NaN
            double precision | 0.1 | 1e15 | 1e308 | 5e-324 | -0 | 1.2345678901234567e-5 | Infinity
            money | 1234.5 | -0.01
            text |  | é日本😀 | a"b\\c | {x, y} | NULL | null
            character varying(9) | a b
            character(4) | a |\s
            "char" | x | \\001
            name | nm
            bytea | \\x | \\x00ff5c22
            date | 2026-03-01 | 0001-01-01 | 4713-01-01 BC | 5874897-12-31 | -infinity
            timestamp | 2026-03-01 10:00:00.120 | 0001-12-31 23:59:59.999999 BC | 294276-12-31 23:59:59.999999 | infinity
            timestamptz | 2026-03-01 10:00+05:30 | 1800-01-01 00:00 Europe/Amsterdam | 0044-03-15 12:00Z BC | -infinity
            time | 24:00 | 01:02:03.5
            timetz | 10:00+05:30
            interval | 1 year 2 mons -3 days 04:05:06.7 | 0
            uuid | A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11
            json | {"b": 1.10,  "a": [1e2], "b": "\\u00e9"} | null | "x"
            jsonb | {"a b": "c\\" \\\\", "n": [1.10, -0, 1e40]} | "\\u0001 \\n" | null | true
            jsonpath | $.a[*] ? (@ > 1)
            xml | <a b="c">d</a>
            inet | 10.0.0.1 | 10.0.0.1/8 | ::1
            cidr | 10/8
            macaddr | 08-00-2b-01-02-03
            bit(3) | 101
            bit varying |  | 1
            point | (1.5,0.1)
            box | ((0,0),(1,1))
            polygon | ((0,0),(1,1),(1,0))
            circle | <(0,0),1>
            tsvector | a:1 b
            tsquery | a & !b
            int4range | [1,5] | empty
            tstzrange | [2026-03-01 10:00+01,)
            datemultirange | {[2026-01-01,2026-02-01)}
            oid | 4294967295
            xid8 | 5
            pg_lsn | 1/A
            int2vector | 1 2
            mood | so "so" | NULL
            price | 1.5
            pair | (1,"a b",2026-03-01 10:00+01) | (,,)
            hstore | a=>1, b=>NULL
            citext | MiXed
            integer[] | {} | [0:1]={1,2} | {{1,NULL},{3,4}}
            prices | {1,2.5}
            text[] | {a,"b c",NULL,"NULL",""}
            """.lines().map(line -> List.of(line.split(" \\| ", -1))).toList();

    private static final String DEFINITIONS = """
            CREATE EXTENSION hstore;
            CREATE EXTENSION citext;
            CREATE TYPE mood AS ENUM ('so "so"', 'NULL');
            CREATE DOMAIN price AS numeric(6, 2);
            CREATE DOMAIN prices AS price[];
            CREATE TYPE pair AS (n integer, s text, at timestamptz);
            ALTER DATABASE %1$s SET TimeZone = 'Asia/Kathmandu';
            ALTER DATABASE %1$s SET DateStyle = 'German';
            ALTER DATABASE %1$s SET IntervalStyle = 'iso_8601';
            ALTER DATABASE %1$s SET bytea_output = 'escape';
            ALTER DATABASE %1$s SET extra_float_digits = -5""";

    @Test
    void everyTypeAndItsArrayEqualsToJsonb() {
        try (Database database = Database.Kind.POSTGRES.create();
                EngineFixture fixture = new EngineFixture(
                        database,
                        forEachType(
                                "documents:\n",
                                (i, type) -> "  type%1$d: {from: type%1$d, fields: [one, several]}\n".formatted(i)))) {
            database.execute(DEFINITIONS.formatted(database.name()));
            database.execute(forEachType(
                    "",
                    (i, type) -> "CREATE TABLE type%d(id serial PRIMARY KEY, one %s, several %2$s[]);"
                            .formatted(i, type.get(0))));
            String inserts = forEachType("", PostgresValuesTest::inserts);
            database.execute(inserts);
            assertThat(fixture.serve().assertEqualsSql()).isZero();

            database.execute(inserts);
            fixture.assertHeldEqualsSql();
            database.execute(forEachType("", (i, type) -> "UPDATE type%d SET id = -id;".formatted(i)));
            fixture.assertHeldEqualsSql();
        }
    }

    @Test
    void typesServeAsKeysAndInJoins() {
        // These have no equality, or are refused as keys.
        Pattern unfit =
                Pattern.compile("json|jsonpath|xml|point|box|polygon|circle|hstore|int2vector|pair|prices|.*\\[]");
        BiFunction<String, BiFunction<Integer, List<String>, String>, String> forEachKey = (start, text) ->
                forEachType(start, (i, type) -> unfit.matcher(type.get(0)).matches() ? "" : text.apply(i, type));
        try (Database database = Database.Kind.POSTGRES.create();
                EngineFixture fixture = new EngineFixture(
                        database,
                        forEachKey.apply(
                                "documents:\n",
                                (i, type) ->
                                        "  type%1$d: {from: type%1$d, key: one, fields: [one, {same: {count: type%1$d, join: {one: one}}}]}\n"
                                                .formatted(i)))) {
            database.execute(DEFINITIONS.formatted(database.name()));
            database.execute(forEachKey.apply(
                    "", (i, type) -> "CREATE TABLE type%d(one %s UNIQUE, several %2$s[]);".formatted(i, type.get(0))));
            database.execute(forEachKey.apply("", PostgresValuesTest::inserts));
            fixture.serve().sync();
            assertAll(fixture.engine().allDocuments().stream()
                    .map(documents -> () -> fixture.assertEqualsSql(documents.name())));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            hstore     | documents: {d: {from: t, key: v, fields: [id]}}                     | cannot be written as a key
            integer[]  | documents: {d: {from: t, key: v, fields: [id]}}                     | cannot be written as a key
            int2vector | lists: {l: {from: t, partition: v, fields: [id]}}                   | cannot be written as a key
            integer[]  | documents: {d: {from: t, fields: [{w: v}, {first: {sql: "w[1]"}}]}} | held only as JSON
            """)
    void aValueThatItsJsonDoesNotGiveBackIsRefusedWhereThatMatters(String type, String model, String message) {
        try (Database database = Database.Kind.POSTGRES.create();
                EngineFixture fixture = new EngineFixture(database, model)) {
            database.execute(
                    "CREATE EXTENSION hstore; CREATE TABLE t(id integer PRIMARY KEY, v %s UNIQUE)".formatted(type));
            assertThatThrownBy(fixture::check)
                    .isInstanceOf(ModelException.class)
                    .hasMessageContaining(message);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            integer[]  | [0:1]={1,2}     | {1,2}       | parent.v[1] = 2
            jsonb[]    | {"null","[1]"}  | {NULL}      | parent.v[1] IS NOT NULL
            int2vector | 1 2             | 3           | parent.v[0] = 1
            hstore     | a=>1, b=>NULL   | a=>2        | parent.v -> 'a' = '1'
            holder     | ("[0:0]={1}")   | ({1})       | (parent.v).numbers[0] = 1
            """)
    void aValueThatItsJsonDoesNotGiveBackStillJoinsAndComputes(String type, String one, String other, String test) {
        String model = """
                documents:
                  d:
                    from: item
                    fields:
                      - same: {many: item, join: {v: v}, value: id}
                      - passed: {count: item, join: {id: id}, where: "%s"}
                      - number: id
                      - mixed: {sql: "number > 0 AND %s"}
                      - next: {one: item, join: {id: next}, value: v, default: '%s'}
                """.formatted(test, test.replace("parent.", ""), other);
        try (Database database = Database.Kind.POSTGRES.create();
                EngineFixture fixture = new EngineFixture(database, model)) {
            database.execute("""
                    CREATE EXTENSION hstore;
                    CREATE TYPE holder AS (numbers integer[]);
                    CREATE TABLE item(id integer PRIMARY KEY, next integer, v %s);
                    INSERT INTO item VALUES (1, 2, '%s'), (2, 3, '%2$s'), (3, 4, '%s'), (4, 5, NULL)""".formatted(type, one, other));
            fixture.serve().assertHeldEqualsSql();
            assertThat(fixture.read("d", "1").json())
                    .startsWith("{\"same\":[1,2],\"passed\":1,\"number\":1,\"mixed\":true");
            database.execute("UPDATE item SET v = (SELECT v FROM item other WHERE other.id = item.next)");
            fixture.assertHeldEqualsSql();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "inet, 10.0.0.1, nonsense",
        "interval, 1 day, soon",
        "jsonb, 1, {",
        "real, 1, 1e99",
        "date, 2026-03-01, 0000-01-01"
    })
    void aKeyThatIsNoValueOfItsTypeHasNoDocument(String type, String valid, String invalid) {
        try (Database database = Database.Kind.POSTGRES.create();
                EngineFixture fixture =
                        new EngineFixture(database, "documents: {d: {from: t, load: on-demand, fields: [n]}}")) {
            database.execute("CREATE TABLE t(k %s PRIMARY KEY, n integer); INSERT INTO t VALUES ('%s', 7)"
                    .formatted(type, valid));
            DocumentShape documents = fixture.serve().engine().documents("d");
            List<Optional<Key>> keys = Stream.of(invalid, valid, invalid + invalid)
                    .map(text -> documents.key(List.of(text)))
                    .toList();
            assertThat(Waits.result(documents.batch(keys).fetchArray()))
                    .asString(UTF_8)
                    .isEqualTo("[null,{\"n\":7},null]");
            assertThat(Waits.result(documents.batch(keys.subList(0, 1)).fetchArray()))
                    .asString(UTF_8)
                    .isEqualTo("[null]");
        }
    }

    @Test
    void aLargeValueThatAnUpdateLeavesAloneStays() {
        try (Scene scene = Scene.serving(Database.Kind.POSTGRES)) {
            long snapshotReads = scene.fixture().snapshotReads();
            scene.database()
                    .execute(
                            "UPDATE parcel SET note = (SELECT string_agg(md5(n::text), E'\\n') FROM generate_series(1, 9000) n)");
            scene.database().execute("UPDATE parcel SET seller_id = 3 - seller_id");
            assertThat(scene.fixture().assertEqualsSql()).isZero();
            assertThat(scene.fixture().snapshotReads()).isEqualTo(snapshotReads);
        }
    }

    private static String inserts(int table, List<String> type) {
        return type.stream()
                .skip(1)
                .map(value -> Names.literal(value) + "::" + type.get(0))
                .map(value -> "INSERT INTO type%d(one, several) VALUES (%s, ARRAY[%2$s, %s]);"
                        .formatted(table, value, type.get(0).endsWith("]") ? value : "NULL::" + type.get(0)))
                .collect(joining());
    }

    private static String forEachType(String start, BiFunction<Integer, List<String>, String> text) {
        return IntStream.range(0, TYPES.size())
                .mapToObj(i -> text.apply(i, TYPES.get(i)))
                .collect(joining("", start, ""));
    }
}
