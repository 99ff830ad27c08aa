package dev.readshape.tests.search;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.search.SearchHits;
import dev.readshape.testkit.Database.Kind;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A search's {@code select}, {@code order} and total. */
class SearchPageTest {
    private static final String NUMBERS =
            "WITH RECURSIVE numbers(n) AS (SELECT 10 UNION ALL SELECT n + 1 FROM numbers WHERE n < %d) ";

    /** There are more matches than are sorted in one run, and the shortest texts, which rank best, are in no order. */
    @ParameterizedTest
    @CsvSource({"POSTGRES, whole", "POSTGRES, on-demand", "SQLITE, whole", "SQLITE, on-demand"})
    void ordersAndCountsAllOfManyMatches(Kind kind, String load) {
        try (SearchFixture parcels = new SearchFixture(kind)) {
            if (kind == Kind.POSTGRES) {
                parcels.database.execute("ALTER TABLE parcel ALTER town TYPE text COLLATE \"en-x-icu\"");
            }
            parcels.database.execute("CREATE INDEX by_parcel ON step (parcel_id);" + NUMBERS.formatted(24_000) + """
                    INSERT INTO parcel SELECT n, 1 + n % 2,
                        'Oslo ' || substr('aBcDéF', 1 + n % 6, 1 + n % 4) || ' ' || (n * 7919 % 1000),
                        nullif(n * 31 % 997, 5), NULL
                    FROM numbers""");
            parcels.engine
                    .model(SearchFixture.MODEL + (load.equals("whole") ? "" : "    load: on-demand\n"))
                    .serve()
                    .sync();

            for (List<String> query : List.of(
                    List.of("weight.desc", "weight DESC", "town=not.is.null", "town IS NOT NULL"),
                    List.of("town.desc", "town DESC", "weight=gt.2", "weight > 2"),
                    List.of("seller.desc,town", "seller_id DESC, town", "weight=neq.9", "weight <> 9"))) {
                List<Integer> expected = ids(
                        parcels, "town LIKE '%%Oslo%%' AND %s ORDER BY %s, id".formatted(query.get(3), query.get(1)));
                for (int offset : List.of(0, 9950)) {
                    SearchHits page = parcels.counted("oslo", offset, 50, "order=" + query.get(0), query.get(2));
                    assertThat(SearchFixture.keys(page))
                            .as("%s from %d", query, offset)
                            .isEqualTo(expected.subList(offset, offset + 50));
                    assertThat(page.total()).hasValue(expected.size());
                }
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void tiesGoByEachPartOfTheKeyWhileScoresChange(Kind kind) {
        try (SearchFixture parcels = new SearchFixture(kind)) {
            parcels.database.execute("""
                    CREATE TABLE box (land text NOT NULL, n int NOT NULL, label text, size int, PRIMARY KEY (land, n));
                    INSERT INTO box VALUES ('se', 10, 'oak', 1), ('no', 300, 'oak', 1), ('se', -9, 'oak oak', 1),
                        ('no', 10, 'oak', 1), ('se', 300, 'elm', 1), ('dk', 10, 'oak', 2)""");
            parcels.engine
                    .model("documents: {parcel: {from: box, load: on-demand, fields: [label, size], search: label}}")
                    .serve();

            List<String> paged = new ArrayList<>();
            for (int offset = 0; offset < 6; offset++) {
                parcels.database.execute("UPDATE box SET label = label || ' ash' WHERE land = 'no'");
                parcels.engine.sync();
                parcels.search("oak", offset, 1, "order=size")
                        .hits()
                        .forEach(hit -> paged.add(hit.key().toString()));
            }
            assertThat(paged)
                    .containsExactly("[\"no\",10]", "[\"no\",300]", "[\"se\",-9]", "[\"se\",10]", "[\"dk\",10]");
        }
    }

    @Test
    void asksTheSourceOnlyForAnOrderThatMemoryCannotKnow() {
        try (SearchFixture parcels = new SearchFixture(Kind.POSTGRES)) {
            parcels.database.execute("ALTER TABLE parcel ALTER town TYPE text COLLATE \"en-x-icu\"");
            parcels.serve().engine.sync();

            assertThat(parcels.search("oslo", 0, 9, "order=weight,town").fromMemory())
                    .isTrue();
            assertThat(parcels.search("oslo", 0, 9, "order=town").fromMemory()).isFalse();
        }
    }

    @Test
    void selectsRenamesAndOrdersByTheNewName() {
        try (SearchFixture parcels = new SearchFixture(Kind.SQLITE).serve()) {
            parcels.engine.sync();

            assertThat(documents(parcels.search("customs", 0, 9, "select=steps,kg:weight,town")))
                    .containsExactly("""
                            {"steps":[{"note":"Held at customs","secret":"hidden"},{"note":"Released","secret":null}],\
                            "kg":1.5,"town":"São Paulo"}""");
            assertThat(documents(parcels.search("oslo", 0, 9, "select=town:weight", "order=town.desc")))
                    .containsExactly("{\"town\":3}", "{\"town\":2}");
            assertThat(documents(parcels.search("oslo", 0, 1, "select=who:seller,*", "weight=eq.2")))
                    .containsExactly("""
                            {"who":"Acme","town":"Oslo","seller_id":1,"weight":2,"seller":"Acme","steps":[]}""");
        }
    }

    @Test
    void countsOnlyWhenAskedAndWhateverThePage() {
        try (SearchFixture parcels = new SearchFixture(Kind.SQLITE).serve()) {
            parcels.engine.sync();

            assertThat(parcels.search("oslo", 0, 1, "order=weight").total()).isEmpty();
            assertThat(parcels.counted("oslo", 0, 1).total()).hasValue(2);
            assertThat(parcels.counted("osl*", 7, 1).total()).hasValue(2);
            assertThat(parcels.counted("oslo", 0, 0, "order=weight").total()).hasValue(2);
            assertThat(parcels.counted("oslo", 0, 0, "weight=gt.2").total()).hasValue(1);
            assertThat(parcels.counted("", 0, 1).total()).hasValue(0);
        }
    }

    @Test
    void aFieldCalledOrderIsStillFiltered() {
        try (SearchFixture parcels = new SearchFixture(Kind.SQLITE)) {
            parcels.engine
                    .model(SearchFixture.MODEL.replace("- weight", "- order: weight"))
                    .serve();

            assertThat(parcels.find("oslo", "order=eq.3")).containsExactly(3);
            assertThat(parcels.find("oslo", "order=not.is.null", "order=order.desc"))
                    .containsExactly(3, 2);
        }
    }

    @Test
    void refusesWhatIsWrongWithTheNextStep() {
        try (SearchFixture parcels = new SearchFixture(Kind.SQLITE).serve()) {
            for (List<String> wrong : List.of(
                    List.of("select=twon", "no field twon", "town"),
                    List.of("select=town,town", "two values called town", "name them"),
                    List.of("select=town,count()", "aggregate count", "count=exact"),
                    List.of("order=wieght", "no field wieght", "weight"),
                    List.of("order=weight.desk", "cannot order by weight.desk", "desc"),
                    List.of("order=steps", "steps is not a plain value", "plain-valued"))) {
                assertThatThrownBy(() -> parcels.search("oslo", 0, 1, wrong.get(0)))
                        .hasMessageContaining(wrong.get(1))
                        .isInstanceOfSatisfying(ReadshapeException.class, failure -> {
                            assertThat(failure.code()).isEqualTo(ErrorCode.INVALID_ARGUMENT);
                            assertThat(failure.hint()).contains(wrong.get(2));
                        });
            }
        }
    }

    private static List<Integer> ids(SearchFixture parcels, String whereAndOrder) {
        return parcels.database.column("SELECT id FROM parcel WHERE " + whereAndOrder).stream()
                .map(Integer::valueOf)
                .toList();
    }

    private static List<String> documents(SearchHits hits) {
        return hits.hits().stream()
                .map(hit -> new String(hit.document(), UTF_8))
                .toList();
    }
}
