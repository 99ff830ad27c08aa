package dev.readshape.tests.lists;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Random queries agree with SQL after each random change, however much of the list is in memory. */
class RandomQueriesTest {
    private static final int STEPS = 40;
    private static final int QUERIES_PER_STEP = 12;

    private static final String SCHEMA = """
            CREATE TABLE parcel(id int PRIMARY KEY, seller int NOT NULL, tariff text, weight int, price numeric, town text %s, sent timestamp);
            CREATE TABLE band(tariff text, max_g int, rate numeric, PRIMARY KEY (tariff, max_g));
            CREATE TABLE item(id int PRIMARY KEY, parcel_id int);
            INSERT INTO band VALUES ('air', 500, 1.5), ('air', 1000, 3), ('road', 1000, 0.75);
            CREATE VIEW rated AS SELECT parcel.*,
              (SELECT rate FROM band WHERE band.tariff = parcel.tariff AND max_g >= weight ORDER BY max_g LIMIT 1) AS rate,
              (SELECT count(*) FROM item WHERE parcel_id = parcel.id) AS items FROM parcel WHERE weight IS NULL OR weight > 50;
            CREATE VIEW listed AS SELECT rated.*, round(rate * 2 + items, 2) AS charge FROM rated""";

    private static final String MODEL = """
            lists:
              billing:
                from: parcel
                partition: seller
                where: weight IS NULL OR weight > 50
                order: charge desc
                load: %s
                fields:
                  - id
                  - tariff
                  - weight
                  - price
                  - town
                  - sent
                  - rate: {one: band, join: {tariff: tariff}, where: max_g >= parent.weight, order: max_g, value: rate}
                  - items: {count: item, join: {parcel_id: id}}
                  - charge: {sql: "round(rate * 2 + items, 2)"}""";

    private static final Map<String, List<String>> VALUES = new TreeMap<>(Map.of(
            "seller", List.of("1", "1", "2"),
            "tariff", List.of("'air'", "'road'", "'sea'", "NULL"),
            "weight", List.of("10", "100", "500", "501", "900", "2000", "NULL"),
            "price", List.of("2.5", "4", "4.25", "7.125", "-1.5", "NULL"),
            "town", List.of("'oslo'", "'Oslo'", "'Évora'", "'lyon'", "'Zug'", "NULL"),
            "sent", List.of("'2026-03-01 10:00:00'", "'2026-03-02 00:00:00'", "'2026-03-09 23:59:59'", "NULL")));

    @ParameterizedTest
    @CsvSource({
        "POSTGRES, 1, all, 1000000, 0.8",
        "POSTGRES, 2, on-demand, 1000000, 0.7",
        "POSTGRES, 3, all, 600, 0",
        "SQLITE, 4, all, 1000000, 0.9",
        "SQLITE, 5, on-demand, 1000000, 0.7",
        "SQLITE, 6, all, 600, 0"
    })
    void agreeWithSql(Database.Kind kind, long seed, String load, long budgetBytes, double leastShareFromMemory) {
        Random random = new Random(seed + Long.getLong("seed", 0));
        boolean postgres = kind == Database.Kind.POSTGRES;
        try (Database database = kind.create()) {
            database.execute(SCHEMA.formatted(postgres ? "COLLATE \"en-x-icu\"" : ""));
            IntStream.range(0, 50).forEach(id -> database.execute(insert(random, id)));
            try (EngineFixture fixture = new EngineFixture(database, MODEL.formatted(load))
                    .memoryBytes(budgetBytes)
                    .serve()) {
                int fromMemory = 0;
                for (int step = 0; step < STEPS; step++) {
                    database.execute(change(random, 50 + step));
                    if (step == STEPS / 2) {
                        fixture.crash();
                        fixture.start().awaitReady();
                    }
                    fixture.settle();
                    for (int i = 0; i < QUERIES_PER_STEP; i++) {
                        fromMemory += check(
                                        fixture,
                                        database,
                                        random,
                                        load.equals("all") && i == 0 ? List.of() : List.of(Integer.toString(1 + i % 3)))
                                ? 1
                                : 0;
                    }
                }
                assertThat(fromMemory).isGreaterThanOrEqualTo((int) (leastShareFromMemory * STEPS * QUERIES_PER_STEP));
                assertThat(fixture.engine().verify(false)).allMatch(result -> result.different() == 0);
                assertThat(fixture.log()).noneMatch(line -> line.startsWith("SEVERE"));
            }
        }
    }

    /** Returns whether the answer came from memory. */
    private static boolean check(EngineFixture fixture, Database database, Random random, List<String> partition) {
        boolean postgres = database.kind() == Database.Kind.POSTGRES;
        RandomQuery query =
                new RandomQuery(random, postgres, partition.isEmpty() ? "1 = 1" : "seller = " + partition.get(0));
        Listed listed = Listed.of(fixture.engine(), "billing", partition, query.url);
        String members =
                query.names.stream().map(name -> "'" + name + "', " + name).collect(joining(", "));
        String rows = "SELECT %s(%s) FROM (%s) page"
                .formatted(postgres ? "json_build_object" : "json_object", members, query.sql);
        assertThat(fixture.oracle().canonical(listed.json()))
                .as(
                        "%s?%s, from %s%n%s",
                        partition, query.url, listed.fromMemory() ? "memory" : "the source", query.sql)
                .isEqualTo(fixture.oracle().canonical("[" + String.join(",", database.column(rows)) + "]"));
        assertThat(listed.heading().total()).hasValue(database.number(query.countSql));
        return listed.fromMemory();
    }

    private static String change(Random random, int newId) {
        String column = pick(random, List.copyOf(VALUES.keySet()));
        return switch (random.nextInt(7)) {
            case 0, 1 -> insert(random, newId);
            case 2 -> "DELETE FROM parcel WHERE id = " + random.nextInt(newId);
            case 3 -> "UPDATE band SET rate = rate + 0.25 WHERE max_g = " + pick(random, List.of("500", "1000"));
            case 4 -> "INSERT INTO item VALUES (%d, %d)".formatted(newId, random.nextInt(10));
            default ->
                "UPDATE parcel SET %s = %s WHERE id %% 17 = %d"
                        .formatted(column, pick(random, VALUES.get(column)), random.nextInt(17));
        };
    }

    private static String insert(Random random, int id) {
        return "INSERT INTO parcel(id, %s) VALUES (%d, %s)"
                .formatted(
                        String.join(", ", VALUES.keySet()),
                        id,
                        VALUES.values().stream()
                                .map(values -> pick(random, values))
                                .collect(joining(", ")));
    }

    private static String pick(Random random, List<String> of) {
        return of.get(random.nextInt(of.size()));
    }
}
