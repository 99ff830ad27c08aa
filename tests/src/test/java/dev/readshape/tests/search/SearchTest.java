package dev.readshape.tests.search;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.model.error.ReadshapeException;
import dev.readshape.search.Searches;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.Database.Kind;
import dev.readshape.testkit.Http;
import dev.readshape.testkit.ReadshapeProcess;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SearchTest {
    private static final List<String> VOCABULARY = List.of("ash", "ashen", "elm", "fir", "oak", "yew");

    @Test
    void findsAllWordsInAnySearchedField() {
        try (SearchFixture parcels = new SearchFixture(Kind.SQLITE).serve()) {
            assertThat(parcels.find("sao CUSTOMS released acme")).containsExactly(1);
            assertThat(parcels.find("oslo customs")).isEmpty();
            assertThat(parcels.find("hidden")).isEmpty();
            assertThat(parcels.find("note")).isEmpty();
            assertThat(parcels.find("oslo")).as("the shorter text first").containsExactly(2, 3);
            assertThat(parcels.find("\"(oslo -:")).containsExactly(2, 3);
            assertThat(parcels.find("osl")).isEmpty();
            assertThat(parcels.find("birch OSL*")).containsExactly(3);
            assertThat(parcels.find("bir* oslo")).isEmpty();
            assertThat(parcels.find("*")).isEmpty();
            assertThat(parcels.find("", "seller_id=eq.1")).isEmpty();
            assertThat(SearchFixture.keys(parcels.search("oslo", 1, 1))).containsExactly(3);
            assertThat(parcels.search("oslo", 0, 0).hits()).isEmpty();
        }
    }

    @Test
    void refusesWhatIsWrongByName() {
        try (SearchFixture parcels = new SearchFixture(Kind.SQLITE).serve()) {
            assertThatThrownBy(() -> parcels.find("oslo", "twon=eq.x")).hasMessageContaining("twon");
            assertThatThrownBy(() -> parcels.find("oslo", "steps=eq.x")).hasMessageContaining("not a plain value");
            assertThatThrownBy(() -> parcels.find("a ".repeat(101))).hasMessageContaining("too long");
            assertThatThrownBy(() -> parcels.search("oslo", 10_000, 1)).hasMessageContaining("offset 10000");
            assertThatThrownBy(() ->
                            parcels.engine.engine().feature(Searches.class).search("parcels"))
                    .isInstanceOfSatisfying(
                            ReadshapeException.class,
                            failure -> assertThat(failure.hint()).contains("parcel?"));
        }
    }

    @ParameterizedTest
    @CsvSource({"POSTGRES, 100000000", "POSTGRES, 1", "SQLITE, 100000000", "SQLITE, 1"})
    void agreesWithSqlUnderRandomWrites(Kind kind, long memoryBytes) {
        Random random = new Random(7);
        try (SearchFixture parcels = new SearchFixture(kind)) {
            parcels.engine.memoryBytes(memoryBytes).serve();
            int found = 0;
            for (int round = 0; round < 30; round++) {
                parcels.database.execute(
                        IntStream.range(0, 5).mapToObj(i -> randomWrite(random)).collect(joining(";")));
                String first = word(random);
                String second = word(random);
                List<String> filter = randomFilter(random);
                List<Integer> expected = parcels
                        .database
                        .column("SELECT id FROM parcel p WHERE %s AND %s AND %s ORDER BY weight DESC, town, id"
                                .formatted(holds(first), holds(second), filter.get(1)))
                        .stream()
                        .map(Integer::valueOf)
                        .toList();

                List<Integer> all = parcels.find(first + " " + second, filter.get(0));
                assertThat(all)
                        .as("round %d: %s %s %s", round, first, second, filter)
                        .containsExactlyInAnyOrderElementsOf(expected);
                assertThat(SearchFixture.keys(parcels.search(first + " " + second, 1, 2, filter.get(0))))
                        .containsExactlyElementsOf(all.stream().skip(1).limit(2).toList());
                assertThat(parcels.counted(first + " " + second, 0, 1, filter.get(0))
                                .total())
                        .hasValue(expected.size());
                assertThat(parcels.counted(first, 0, 1).total())
                        .hasValue(parcels.database.number("SELECT count(*) FROM parcel p WHERE " + holds(first)));
                assertThat(parcels.find(first + " " + second, filter.get(0), "order=weight.desc,town"))
                        .isEqualTo(expected);
                found += all.size();
            }
            assertThat(found).isGreaterThan(20);
        }
    }

    @Test
    void aFilterReachesPastManyBetterMatches() {
        try (SearchFixture parcels = new SearchFixture(Kind.POSTGRES)) {
            parcels.database.execute("INSERT INTO parcel SELECT n, 1, 'Oslo', 1 FROM generate_series(10, 3000) n");
            parcels.serve();

            assertThat(SearchFixture.keys(parcels.search("oslo", 0, 1, "weight=gt.2")))
                    .containsExactly(3);
            assertThat(SearchFixture.keys(parcels.search("oslo", 0, 1, "seller_id=eq.2")))
                    .containsExactly(3);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            POSTGRES | boolean            | true                                   | t
            POSTGRES | uuid               | 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11' | A0EEBC999C0B4EF8BB6D6BB9BD380A11
            POSTGRES | bigint             | 5                                      | 005
            POSTGRES | numeric            | 5.10                                   | 5.1
            POSTGRES | char(4)            | 'a'                                    | a
            POSTGRES | text               | repeat('😀"', 200)                     |
            SQLITE   | real               | 5                                      | 5
            SQLITE   | integer            | 5                                      | 5.0
            SQLITE   | blob               | x'00ff'                                | \\x00FF
            SQLITE   | text COLLATE NOCASE | 'Ab'                                  | aB
            """)
    void equalityIsTheDatabasesAndNotTheSpellings(Kind kind, String type, String stored, @Nullable String asked) {
        try (SearchFixture parcels = new SearchFixture(kind)) {
            parcels.database.execute(
                    "ALTER TABLE parcel ADD mark %s; UPDATE parcel SET mark = %s WHERE id = 3".formatted(type, stored));
            parcels.engine
                    .model(SearchFixture.MODEL.replace("- weight", "- mark"))
                    .serve();
            String operand = asked == null ? parcels.database.string("SELECT mark FROM parcel WHERE id = 3") : asked;

            assertThat(parcels.find("oslo", "mark=eq." + operand)).containsExactly(3);
        }
    }

    @Test
    void answersOverHttp() {
        try (Database database = Kind.SQLITE.create();
                ReadshapeProcess readshape = new ReadshapeProcess().source(database)) {
            database.execute("CREATE TABLE town (land text, n int, name text, PRIMARY KEY (land, n))");
            readshape.model(
                    "{source: '${DATABASE_URL}', documents: {town: {from: town, fields: [n, name], search: name}}}");
            readshape.run("setup").orThrow();
            readshape.serve();
            database.execute("INSERT INTO town VALUES ('no', 1, 'Tromsø'), ('no', 2, 'Tromsø')");

            Http.Response response = readshape.http().get("/v1/search/town?q=troms*&n=gt.1&fresh=true");
            assertThat(response.orThrow().replaceFirst("\"score\":[\\d.]+", "\"score\":1"))
                    .isEqualTo("[{\"key\":[\"no\",2],\"score\":1,\"document\":{\"n\":2,\"name\":\"Tromsø\"}}]");
            assertThat(response.header("Readshape-Served-From")).isEqualTo("memory");
            assertThat(response.header("Content-Range")).isEqualTo("0-0/*");

            Http counting = readshape.http().withHeader("Prefer", "count=exact");
            Http.Response page = counting.get("/v1/search/town?q=tromso&select=number:n&order=n.desc&offset=1");
            assertThat(page.orThrow()).startsWith("[{\"key\":[\"no\",1],").endsWith("\"document\":{\"number\":1}}]");
            assertThat(page.header("Content-Range")).isEqualTo("1-1/2");
            assertThat(counting.get("/v1/search/town?q=tromso&limit=0").header("Content-Range"))
                    .isEqualTo("*/2");
            assertThat(counting.get("/v1/search/town?q=tromso&order=m").status())
                    .isEqualTo(400);
            assertThat(readshape.http().get("/v1/search/town").status()).isEqualTo(400);
            assertThat(readshape.http().get("/v1/search/town?q=a&limt=1").status())
                    .isEqualTo(400);
            assertThat(readshape.http().get("/v1/search/towns?q=a").status()).isEqualTo(404);
        }
    }

    private static String holds(String word) {
        return """
                (' ' || town || ' ' LIKE '% WORD %'
                 OR EXISTS (SELECT 1 FROM seller WHERE id = p.seller_id AND name = 'WORD')
                 OR EXISTS (SELECT 1 FROM step WHERE parcel_id = p.id AND note = 'WORD'))""".replace("WORD", word);
    }

    /** As a URL has it, and as SQL does. */
    private static List<String> randomFilter(Random random) {
        int n = 1 + random.nextInt(2);
        return switch (random.nextInt(5)) {
            case 0 -> List.of("seller_id=eq." + n, "seller_id = " + n);
            case 1 -> List.of("seller_id=not.in.(%d)".formatted(n), "seller_id <> " + n);
            case 2 ->
                List.of(
                        "or=(seller_id.eq.1,weight.gte.%d)".formatted(n),
                        "(seller_id = 1 OR weight >= %d)".formatted(n));
            case 3 -> List.of("town=gt.elm", "town > 'elm'");
            default -> List.of("town=not.is.null", "town IS NOT NULL");
        };
    }

    private static String randomWrite(Random random) {
        int parcel = 1 + random.nextInt(20);
        int step = 1 + random.nextInt(30);
        return switch (random.nextInt(8)) {
            case 0 -> "DELETE FROM step WHERE parcel_id = %1$d; DELETE FROM parcel WHERE id = %1$d".formatted(parcel);
            case 1 -> "UPDATE seller SET name = '%s' WHERE id = %d".formatted(word(random), 1 + random.nextInt(2));
            case 2, 3 ->
                "DELETE FROM step WHERE id = %1$d; INSERT INTO step SELECT %1$d, id, '%2$s', NULL FROM parcel WHERE id = %3$d"
                        .formatted(step, word(random), parcel);
            default -> """
                    INSERT INTO parcel VALUES (%d, %d, '%s %s', %d, NULL) ON CONFLICT (id) DO UPDATE
                    SET seller_id = excluded.seller_id, town = excluded.town, weight = excluded.weight""".formatted(parcel, 1 + random.nextInt(2), word(random), word(random), random.nextInt(4));
        };
    }

    private static String word(Random random) {
        return VOCABULARY.get(random.nextInt(VOCABULARY.size()));
    }
}
