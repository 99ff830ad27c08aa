package dev.readshape.tests.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.engine.Explanation;
import dev.readshape.engine.QueryShape;
import dev.readshape.plan.work.Waits;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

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
        byte[] json =
                Waits.result(shape.fetch(shape.query().call(List.of()))).json().orElseThrow();
        return new String(json, UTF_8).replaceAll("\"v\":|[\\[\\]{} ]", "");
    }
}
