package dev.readshape.tests.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.engine.Explanation;
import dev.readshape.engine.QueryShape;
import dev.readshape.engine.layout.Layout;
import dev.readshape.model.Argument;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.work.Waits;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Forms of SQL that are easily misread, each with its strategy and the value that it must give. */
class QueryAnswersTest {
    private static final String SCHEMA = """
            CREATE TABLE parcel(id integer PRIMARY KEY, depot integer, weight integer);
            INSERT INTO parcel VALUES (1, 7, 7), (2, 7, NULL), (3, 8, -4), (4, 8, 5);
            CREATE TABLE closed(depot integer PRIMARY KEY);
            INSERT INTO closed VALUES (7);
            """;

    @ParameterizedTest
    @EnumSource
    void signsMayFollowEachOtherAndAnyKeyword(Database.Kind kind) {
        withParcels(kind, fixture -> {
            assertMaintained(fixture, "- - weight * - + 2 - - - id", "-15,null,5,-14");
            assertMaintained(fixture, "CASE -depot WHEN -7 THEN -1 ELSE +1 END - 1", "-2,-2,0,0");
        });
    }

    @ParameterizedTest
    @EnumSource
    void anExistsMayBeCompared(Database.Kind kind) {
        withParcels(
                kind,
                fixture -> assertMaintained(
                        fixture,
                        "CASE WHEN EXISTS (SELECT 1 FROM closed c WHERE c.depot = parcel.depot) = true THEN id END",
                        "1,2,null,null"));
    }

    @Test
    void signsKeepApartInWhatTheSourceWorksOut() {
        withParcels(Database.Kind.SQLITE, fixture -> assertMaintained(fixture, "unicode(- -depot)", "55,55,56,56"));
    }

    @ParameterizedTest
    @EnumSource
    void theLeastIntegerIsAnInteger(Database.Kind kind) {
        withParcels(kind, fixture -> assertMaintained(fixture, "-9223372036854775808 % 10 + id", "-7,-6,-5,-4"));
    }

    @ParameterizedTest
    @CsvSource({"SQLITE, -(-1)", "SQLITE, 0x1", "POSTGRES, -(-1)", "POSTGRES, 00001"})
    void aPlaceMayBeSpelledInSeveralWays(Database.Kind kind, String place) {
        withParcels(kind, fixture -> {
            serve(fixture, "SELECT weight AS v FROM parcel ORDER BY %s NULLS FIRST".formatted(place));
            assertThat(values(fixture)).isEqualTo("null,-4,5,7");
        });
    }

    @Test
    void everySpellingOfIsTrueTestsForTruth() {
        withParcels(Database.Kind.SQLITE, fixture -> {
            assertMaintained(fixture, "weight IS (true)", "1,0,1,1");
            assertMaintained(fixture, "weight IS DISTINCT FROM true", "0,1,0,0");
        });
    }

    @ParameterizedTest
    @EnumSource
    void aTestAppliesToTheWholeComparisonBeforeIt(Database.Kind kind) {
        withParcels(kind, fixture -> {
            assertMaintained(fixture, "CAST(depot = weight IS NULL AS integer)", "0,1,0,0");
            assertMaintained(fixture, "CAST(id > 1 AND NOT abs(weight) + 3 < depot IS TRUE AS integer)", "0,1,0,1");
        });
    }

    @Test
    void nullifGivesTheTypeThatItComparesIn() {
        withParcels(Database.Kind.POSTGRES, fixture -> {
            assertMaintained(fixture, "round(id / nullif(depot, 0.0), 2)", "0.14,0.29,0.38,0.50");
            assertMaintained(fixture, "CAST(10 * (id / nullif(depot, 0::real)) AS integer)", "1,3,4,5");
        });
    }

    @Test
    void inOverATablesNameFollowsThatTable() {
        try (Database database = Database.sqlite();
                EngineFixture fixture = new EngineFixture(database, "")) {
            database.execute(SCHEMA);
            assertMaintained(fixture, "depot IN closed", "1,1,0,0");
            database.execute("UPDATE closed SET depot = 8");
            assertThat(values(fixture)).isEqualTo("0,0,1,1");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aWindowGivesTheEndsOfItsFrame(Database.Kind kind) {
        withParcels(kind, fixture -> {
            assertMaintained(
                    fixture, "first_value(weight) OVER (PARTITION BY depot ORDER BY id DESC)", "null,null,5,5");
            assertMaintained(fixture, "last_value(weight) OVER (ORDER BY id)", "7,null,-4,5");
            assertMaintained(
                    fixture,
                    "last_value(weight) OVER (ORDER BY id DESC ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)",
                    "7,7,7,7");
        });
    }

    @Test
    void commentsNestInPostgres() {
        withParcels(Database.Kind.POSTGRES, fixture -> {
            assertMaintained(fixture, "id /* a /* b */ + 10 -- */ + 1\n    ", "2,3,4,5");
            assertMaintained(fixture, "id /* it's /* b */ isn't */", "1,2,3,4");
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SQLITE   | SELECT "count(*)" AS v FROM (SELECT count(*) FROM parcel)                                | 4
            SQLITE   | SELECT quote("id + 1") + 0 AS v FROM (SELECT id + 1 FROM parcel) ORDER BY 1              | 2,3,4,5
            SQLITE   | SELECT "id:1" AS v FROM (SELECT id, depot AS id FROM parcel) ORDER BY 1                  | 7,7,8,8
            SQLITE   | SELECT w AS v FROM (SELECT id AS w, weight, -id AS weight FROM parcel ORDER BY weight LIMIT 1) | 4
            SQLITE   | SELECT id AS v FROM (SELECT b.id FROM parcel LEFT JOIN (SELECT 1 id) b USING (id) ORDER BY id LIMIT 1) | 1
            POSTGRES | SELECT w AS v FROM (SELECT id AS w, (9 - id)::numeric FROM parcel p(id, d, "numeric") ORDER BY "numeric" LIMIT 1) q | 4
            POSTGRES | SELECT w AS v FROM (SELECT id AS w, make_date(2020 - id, 1, 1)::timestamp AT TIME ZONE 'UTC' FROM parcel p(id, d, timezone) ORDER BY timezone LIMIT 1) q | 4
            """)
    void aColumnMayGoByTheNameThatTheDatabaseGivesIt(Database.Kind kind, String sql, String expected) {
        withParcels(kind, fixture -> {
            serve(fixture, sql);
            assertThat(values(fixture)).isEqualTo(expected);
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            count(*) + (id NOT IN (SELECT depot FROM closed)) | null
            count(*) + length(quote(id))                      | 4
            """)
    void anUngroupedColumnOfNoRowsIsNull(String expression, String expected) {
        withParcels(Database.Kind.SQLITE, fixture -> {
            serve(fixture, "SELECT %s AS v FROM parcel WHERE depot = 9".formatted(expression));
            assertThat(values(fixture)).isEqualTo(expected);
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"%s_and_more", "\"%s_and_more\"", "U&\"\\0061\""})
    void aColumnIsFollowedUnderAnySpellingOfItsName(String spelling) {
        String longest = "n".repeat(63);
        try (Database database = Database.Kind.POSTGRES.create();
                EngineFixture fixture = new EngineFixture(database, "")) {
            database.execute("CREATE TABLE wide AS SELECT 1 id, 1 a, 1 %s; ALTER TABLE wide ADD PRIMARY KEY (id)"
                    .formatted(longest));
            serve(fixture, "SELECT %s AS v FROM wide WHERE id = 1".formatted(spelling.formatted(longest)));
            assertThat(values(fixture)).isEqualTo("1");
            database.execute("UPDATE wide SET a = 2, %s = 2".formatted(longest));
            assertThat(values(fixture)).isEqualTo("2");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT (%s) FROM parcel GROUP BY 1 ORDER BY 1",
                "SELECT weight FROM parcel WHERE weight IN (%s)",
                "SELECT nullif((%s), 0)"
            })
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void deepSubqueriesDoNotHoldUpTheCompiler(String level) {
        withParcels(Database.Kind.POSTGRES, fixture -> {
            String sql = "SELECT weight FROM parcel WHERE id = 1";
            for (int depth = 0; depth < 20; depth++) {
                sql = level.formatted(sql);
            }
            serve(fixture, "SELECT (%s) AS v".formatted(sql));
            assertThat(values(fixture)).isEqualTo("7");
        });
    }

    @Test
    void aNotAfterAnOperatorTakesInTheComparison() {
        withParcels(Database.Kind.SQLITE, fixture -> {
            for (String operator : List.of("+", "0 +", "1 *")) {
                serve(fixture, "SELECT %s NOT depot BETWEEN 0 AND 7 AS v FROM parcel ORDER BY id".formatted(operator));
                assertThat(values(fixture)).isEqualTo("0,0,1,1");
            }
        });
    }

    @Test
    void aTextThatIsCastToThePresentIsNeverKept() {
        withParcels(Database.Kind.POSTGRES, fixture -> {
            serve(fixture, "SELECT CAST(:at || '' AS timestamptz) AS v FROM parcel WHERE id = 1");
            fixture.settle();
            QueryShape shape = fixture.engine().query("asked");
            Key call = shape.query().call(List.of(new Argument.Spelled("now")));
            assertThat(Stream.generate(() -> new String(
                                    Waits.result(shape.fetch(call)).json().orElseThrow(), UTF_8))
                            .limit(8))
                    .doesNotHaveDuplicates();
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELECT quote(depot = code) + 0 AS v FROM parcel JOIN label USING (id) WHERE id = 1    | 1
            SELECT quote(max(depot) = min(code)) + 0 AS v FROM parcel JOIN label USING (id)       | 0
            SELECT quote(code = (SELECT depot + 0 FROM closed)) + 0 AS v FROM label               | 1
            SELECT quote(max(upper(a.name)) = b.name) + 0 AS v FROM label a, label b GROUP BY b.id | 1
            SELECT length(json_insert('[]', '$[0]', json_group_array(id))) AS v FROM label        | 5
            """)
    void anOperandThatGoesBackToSqliteActsAsItDidThere(String sql, String expected) {
        try (Database database = Database.sqlite();
                EngineFixture fixture = new EngineFixture(database, "")) {
            database.execute(SCHEMA + """
                    CREATE TABLE label(id integer PRIMARY KEY, code text, name text COLLATE NOCASE);
                    INSERT INTO label VALUES (1, '7', '7a')""");
            serve(fixture, sql);
            assertThat(values(fixture)).isEqualTo(expected);
        }
    }

    private static void withParcels(Database.Kind kind, Consumer<EngineFixture> test) {
        try (Database database = kind.create();
                EngineFixture fixture = new EngineFixture(database, "")) {
            database.execute(SCHEMA);
            test.accept(fixture);
        }
    }

    /** Works an expression out for each parcel. */
    private static void assertMaintained(EngineFixture fixture, String expression, String expected) {
        serve(fixture, "SELECT %s AS v FROM parcel ORDER BY id".formatted(expression));
        Explanation explanation = Explanation.of(fixture.model().queries().get(0), fixture.source());
        assertThat(explanation.strategy()).as("%s", explanation).isEqualTo("maintained");
        assertThat(values(fixture)).as(expression).isEqualTo(expected);
    }

    private static void serve(EngineFixture fixture, String sql) {
        fixture.stop();
        fixture.model("queries:\n  asked: |\n    " + sql).serve();
    }

    /** The answer's only column, with commas between its rows. */
    private static String values(EngineFixture fixture) {
        fixture.settle();
        QueryShape shape = fixture.engine().query("asked");
        Key call = shape.query().call(List.of());
        // A fetch that finds rows missing gives the source's answer, which is right whatever memory makes of the query.
        for (int attempt = 0; attempt < 30 && shape.read(call, new Buffer()) == Layout.Outcome.NOT_HELD; attempt++) {
            Waits.sleep(Duration.ofMillis(10));
        }
        byte[] json = Waits.result(shape.fetch(call)).json().orElseThrow();
        return new String(json, UTF_8).replaceAll("\"v\":|[\\[\\]{} ]", "");
    }
}
