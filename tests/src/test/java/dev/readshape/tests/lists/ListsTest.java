package dev.readshape.tests.lists;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import dev.readshape.tests.support.MovingClock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ListsTest {
    private static final String SCHEMA = """
            CREATE TABLE parcel(id int PRIMARY KEY, seller int, tariff text, price numeric, sent timestamp);
            CREATE TABLE step(id int PRIMARY KEY, parcel_id int REFERENCES parcel, note text);
            CREATE TABLE band(tariff text PRIMARY KEY, rate int);
            INSERT INTO band VALUES ('air', 10), ('road', 5);
            INSERT INTO parcel VALUES (1, 7, 'air', 1, '2026-01-01 00:00:00'), (2, 7, 'air', 2, '2026-03-01 00:00:00'),
              (3, 7, 'road', 3, '2026-03-20 00:00:00'), (4, NULL, 'road', 4, NULL), (5, 7, 'road', 5, NULL);
            INSERT INTO step VALUES (1, 2, 'it''s "gone"')""";
    private static final List<String> SELLER = List.of("7");

    private static void with(
            Database.Kind kind,
            String options,
            Consumer<EngineFixture> before,
            BiConsumer<Database, EngineFixture> test) {
        try (Database database = kind.create()) {
            database.execute(SCHEMA);
            String model = """
                    lists:
                      parcels:
                        from: parcel
                        fields: [id, price, sent, {rate: {one: band, join: {tariff: tariff}, value: rate}}, {steps: {many: step, fields: [note]}}]
                    """ + options.indent(4);
            try (EngineFixture fixture = new EngineFixture(database, model)) {
                before.accept(fixture);
                test.accept(database, fixture.serve());
            }
        }
    }

    private static void assertListed(
            EngineFixture fixture, List<String> partition, String query, String json, boolean fromMemory) {
        Listed listed = Listed.of(fixture.engine(), "parcels", partition, query);
        assertThat(listed.json()).isEqualTo(json.replace('`', '"'));
        assertThat(listed.fromMemory()).as("from memory").isEqualTo(fromMemory);
    }

    @ParameterizedTest
    @EnumSource
    void onlyAQueryWithinKeepIsAnsweredFromMemory(Database.Kind kind) {
        MovingClock clock = new MovingClock(Instant.parse("2026-03-21T00:00:00Z"));
        with(kind, "partition: seller\nkeep: 30d after sent", fixture -> fixture.clock(clock), (database, fixture) -> {
            String recent = "select=id&sent=gte.2026-02-25";
            Listed.of(fixture.engine(), "parcels", SELLER, recent);
            assertListed(fixture, SELLER, recent, "[{`id`:2},{`id`:3}]", true);
            assertListed(
                    fixture, SELLER, "select=id&or=(sent.is.null,sent.gt.2026-03-10)", "[{`id`:3},{`id`:5}]", true);
            assertListed(fixture, SELLER, "select=id&sent=gte.2025-12-25", "[{`id`:1},{`id`:2},{`id`:3}]", false);
            assertListed(fixture, SELLER, "select=n:count()", "[{`n`:4}]", false);

            database.execute("UPDATE parcel SET sent = '2026-03-02 00:00:00' WHERE id = 1");
            fixture.settle();
            Listed.of(fixture.engine(), "parcels", SELLER, recent);
            assertListed(fixture, SELLER, recent, "[{`id`:1},{`id`:2},{`id`:3}]", true);

            // A record that dies during a checkpoint keeps its room until the next write. After a restart, none is due.
            fixture.restart();
            fixture.settle();
            Listed.of(fixture.engine(), "parcels", SELLER, recent);
            long bytes = fixture.status("parcels").memoryBytes();
            clock.advance(Duration.ofDays(20));
            assertListed(fixture, SELLER, recent, "[{`id`:1},{`id`:2},{`id`:3}]", false);
            fixture.await(
                    "expired rows have gone", () -> fixture.status("parcels").memoryBytes() < bytes);
            assertListed(fixture, SELLER, "select=id&sent=gte.2026-03-15", "[{`id`:3}]", true);
        });
    }

    @Test
    void aBoundInAnotherNotationThanItsColumnReachesOutsideKeep() {
        MovingClock clock = new MovingClock(Instant.parse("2026-03-21T00:00:00Z"));
        with(
                Database.Kind.SQLITE,
                "partition: seller\nkeep: 30d after sent",
                fixture -> fixture.clock(clock),
                (database, fixture) -> {
                    // In SQLite, any text is above any number.
                    String seconds = "select=id&sent=gte." + clock.instant().getEpochSecond();
                    assertListed(fixture, SELLER, seconds, "[{`id`:1},{`id`:2},{`id`:3}]", false);

                    database.execute("UPDATE parcel SET sent = %d WHERE id IN (2, 3)"
                            .formatted(clock.instant().getEpochSecond()));
                    fixture.settle();
                    assertListed(fixture, SELLER, seconds, "[{`id`:1},{`id`:2},{`id`:3}]", false);
                    String bothEnds = seconds + "&sent=lt.9999999999";
                    Listed.of(fixture.engine(), "parcels", SELLER, bothEnds);
                    assertListed(fixture, SELLER, bothEnds, "[{`id`:2},{`id`:3}]", true);
                });
    }

    @ParameterizedTest
    @EnumSource
    void allPartitionsIncludeTheRowsOfNone(Database.Kind kind) {
        with(kind, "partition: seller", fixture -> {}, (database, fixture) -> {
            assertListed(fixture, List.of(), "select=id&price=gte.3", "[{`id`:3},{`id`:4},{`id`:5}]", false);
            assertListed(fixture, List.of(), "select=steps&id=eq.2", "[{`steps`:[{`note`:`it's \\`gone\\``}]}]", false);
            assertListed(fixture, SELLER, "select=steps&id=eq.2", "[{`steps`:[{`note`:`it's \\`gone\\``}]}]", true);
            assertThat(Listed.of(fixture.engine(), "parcels", List.of("77"), "select=n:count()")
                            .json())
                    .isEqualTo("[{\"n\":0}]");
        });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "folded",
                "(+folded)",
                "CAST(folded AS text)",
                "plain COLLATE NOCASE",
                "upper('') || trim(plain COLLATE NOCASE)",
                "lower(folded) || ''",
                "folded COLLATE BINARY",
                "CASE WHEN id THEN folded END"
            })
    void aFormulaHasTheCollationThatSqliteGivesIt(String sql) {
        try (Database database = Database.sqlite()) {
            database.execute("""
                    CREATE TABLE word(id integer PRIMARY KEY, folded text COLLATE NOCASE, plain text, kind integer);
                    INSERT INTO word VALUES (1, 'B', 'B', 0), (2, 'a', 'a', 0), (3, 'C', 'C', 0)""");
            String model = """
                    lists:
                      words: {from: word, order: shown, fields: [id, {shown: {sql: "%1$s"}}]}
                    documents:
                      least: {from: word, fields: [{shown: {min: word, join: {kind: kind}, of: "%1$s"}}]}
                    """.formatted(sql);
            try (EngineFixture fixture = new EngineFixture(database, model).serve()) {
                String expected = fixture
                        .oracle()
                        .entries(fixture.check().model().shapes().get(1))
                        .stream()
                        .map(entry -> entry.json())
                        .collect(Collectors.joining(",", "[", "]"));
                assertThat(Listed.of(fixture.engine(), "words", List.of(), "").json())
                        .isEqualTo(expected);
                database.execute("INSERT INTO word VALUES (4, 'AB', 'AB', 0)");
                fixture.assertHeldEqualsSql();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"code", "CAST(id AS text)"})
    void aFormulaOfTextIsComparedAsText(String sql) {
        try (Database database = Database.sqlite()) {
            database.execute("""
                    CREATE TABLE word(id integer PRIMARY KEY, code text);
                    INSERT INTO word VALUES (3, '3'), (7, '7'), (10, '10')""");
            String model = "lists: {words: {from: word, fields: [{shown: {sql: '%s'}}]}}".formatted(sql);
            try (EngineFixture fixture = new EngineFixture(database, model).serve()) {
                assertThat(Listed.of(fixture.engine(), "words", List.of(), "shown=gte.5")
                                .json())
                        .isEqualTo("[{\"shown\":\"7\"}]");
            }
        }
    }

    @Test
    void aNewRowAndAChangedLookUpCostPostgresNoQuery() {
        with(Database.Kind.POSTGRES, "order: rate desc", fixture -> {}, (database, fixture) -> {
            assertListed(fixture, List.of(), "select=id&limit=3", "[{`id`:1},{`id`:2},{`id`:3}]", true);
            long snapshotReads = fixture.snapshotReads();
            database.execute(
                    "UPDATE band SET rate = 20 WHERE tariff = 'road'; INSERT INTO parcel VALUES (0, 8, 'road', 1, NULL)");
            fixture.sync();
            assertListed(fixture, List.of(), "select=id,rate&limit=2", "[{`id`:0,`rate`:20},{`id`:3,`rate`:20}]", true);
            assertThat(fixture.snapshotReads()).isEqualTo(snapshotReads);
        });
    }

    @ParameterizedTest
    @EnumSource
    void onlyTheRowsThatAChangeCanAffectAreWorkedOutAgain(Database.Kind kind) {
        with(kind, "partition: seller\nkeep: 30d after sent", fixture -> {}, (database, fixture) -> {
            ToLongFunction<String> workedOutAfter = change -> {
                long before = fixture.status("parcels").figures().get("rowsWorkedOut");
                database.execute(change);
                fixture.settle();
                Listed.of(fixture.engine(), "parcels", SELLER, "sent=is.null&limit=1");
                return fixture.status("parcels").figures().get("rowsWorkedOut") - before;
            };
            long afterLoading = workedOutAfter.applyAsLong("""
                    DELETE FROM step; DELETE FROM parcel;
                    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000)
                    INSERT INTO parcel SELECT i, 7, CASE WHEN i % 100 = 0 THEN 'road' ELSE 'air' END, i, NULL FROM n""");
            assertThat(afterLoading).isGreaterThanOrEqualTo(3000L);
            // A few more than that may share a change's stamp, and a row that lacks a group is tried twice.
            assertThat(workedOutAfter.applyAsLong("INSERT INTO parcel VALUES (0, 7, 'air', 1, NULL)"))
                    .isBetween(1L, 5L);
            assertThat(workedOutAfter.applyAsLong("UPDATE band SET rate = 6 WHERE tariff = 'road'"))
                    .isBetween(30L, 35L);
        });
    }

    @Test
    void aChangeToOnePartitionIsNotTakenForOneToAnothersLookUp() {
        try (Database database = Database.Kind.POSTGRES.create()) {
            database.execute("""
                    CREATE TABLE seller AS SELECT id FROM generate_series(1, 20) id;
                    CREATE TABLE parcel AS SELECT id AS seller FROM seller, generate_series(1, 10)""");
            String model =
                    "lists: {parcels: {from: parcel, partition: seller, fields: [{known: {count: seller, join: {id: seller}}}]}}";
            try (EngineFixture fixture = new EngineFixture(database, model).serve()) {
                for (int round = 0; round < 2; round++) {
                    database.execute("INSERT INTO parcel TABLE seller");
                    fixture.sync();
                    IntStream.rangeClosed(1, 20)
                            .forEach(id -> Listed.of(fixture.engine(), "parcels", List.of("" + id), "limit=1"));
                }
                assertThat(fixture.status("parcels").figures()).containsEntry("rowsWorkedOut", 20L * 12);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aLargeAnswerIsWholeFromMemoryAndFromTheSource(Database.Kind kind) {
        with(kind, "partition: seller", fixture -> {}, (database, fixture) -> {
            database.execute("""
                    DELETE FROM step; DELETE FROM parcel;
                    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 25000)
                    INSERT INTO parcel SELECT i, 7, 'air', i, NULL FROM n""");
            fixture.settle();
            String json = IntStream.rangeClosed(1, 25_000)
                    .mapToObj("{`id`:%1$d,`price`:%1$d,`sent`:null,`rate`:10}"::formatted)
                    .collect(joining(",", "[", "]"));
            assertListed(fixture, SELLER, "select=id,price,sent,rate", json, true);
            assertListed(fixture, List.of(), "select=id,price,sent,rate", json, false);
        });
    }

    @ParameterizedTest
    @ValueSource(longs = {256 << 20, 40_000})
    void largePartitionsFollowChangesPieceByPiece(long budgetBytes) {
        with(
                Database.Kind.POSTGRES,
                "partition: seller",
                fixture -> fixture.memoryBytes(budgetBytes),
                (database, fixture) -> {
                    Random random = new Random(1);
                    for (int step = 0; step < 40; step++) {
                        database.execute("""
                        INSERT INTO parcel SELECT i, i %% 2, 'air', i, NULL FROM generate_series(%1$d, %1$d + 249) i;
                        UPDATE parcel SET price = price + 1, seller = 1 - seller WHERE id > 9 AND id %% 97 = %2$d;
                        DELETE FROM parcel WHERE id > 9 AND id %% 89 = %2$d""".formatted(10 + step * 250, random.nextInt(89)));
                        if (step == 30) {
                            fixture.restart();
                        }
                        fixture.sync();
                        Listed listed = Listed.of(
                                fixture.engine(), "parcels", List.of("1"), "select=n:count(),total:price.sum()");
                        assertThat(listed.json())
                                .isEqualTo(
                                        database.string(
                                                "SELECT format('[{\"n\":%s,\"total\":%s}]', count(*), sum(price)) FROM parcel WHERE seller = 1"));
                        assertThat(listed.fromMemory() || budgetBytes < 1 << 20).isTrue();
                        // Nothing is evicted while a checkpoint is being written.
                        fixture.await(
                                "the budget holds",
                                () -> fixture.engine().status().memoryBytes() <= budgetBytes);
                    }
                });
    }

    @Test
    void theKeysOfEmptyPartitionsCountTowardsTheBudget() {
        int budgetBytes = 1 << 20;
        String padding = "k".repeat(30_000);
        with(
                Database.Kind.SQLITE,
                "partition: tariff",
                fixture -> fixture.memoryBytes(budgetBytes),
                (database, fixture) -> {
                    long before = fixture.engine().status().memoryBytes();
                    assertListed(fixture, List.of(padding), "select=id", "[]", true);
                    assertThat(fixture.engine().status().memoryBytes()).isGreaterThan(before + padding.length());
                    for (int i = 0; i < 200; i++) {
                        assertListed(fixture, List.of(i / 2 + padding), "select=id", "[]", true);
                    }
                    assertThat(fixture.engine().status().memoryBytes()).isLessThanOrEqualTo(budgetBytes);
                });
    }

    @Test
    void aWrongQueryNamesWhatIsWrong() {
        Map<String, String> complaints = Map.of(
                "prise=eq.1",
                "did you mean price?",
                "tariff=eq.air",
                "has no field tariff",
                "price=about.3",
                "price=about.3",
                "price=gt.ten",
                "ten is not a value of price",
                "steps=is.null",
                "steps is not a plain value",
                "limit=-1",
                "limit cannot be -1",
                "select=sent.sum()",
                "has no sum()",
                "select=rate,count()&order=price",
                "cannot order groups by price",
                "or=price.eq.1",
                "is not a list",
                "or=(" + "or(".repeat(20) + "id.eq.1" + ")".repeat(21),
                "16 levels");
        with(
                Database.Kind.POSTGRES,
                "partition: seller",
                fixture -> {},
                (database, fixture) -> complaints.forEach((query, complaint) -> assertThatThrownBy(
                                () -> Listed.of(fixture.engine(), "parcels", SELLER, query))
                        .isInstanceOfSatisfying(ReadshapeException.class, failure -> {
                            assertThat(failure.code()).isEqualTo(ErrorCode.INVALID_ARGUMENT);
                            assertThat(failure.getMessage() + " " + failure.hint())
                                    .contains(complaint);
                        })));
    }
}
