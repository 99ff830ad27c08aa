package dev.readshape.tests.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.engine.DocumentShape;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.work.Waits;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import dev.readshape.tests.support.MovingClock;
import dev.readshape.tests.support.Parcels;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What shows only with more rows than a chunk, a query or the budget takes. */
class ScaleTest {
    private static final String NUMBERS =
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d) ";

    @ParameterizedTest
    @EnumSource
    void aLoadOfSeveralChunksEndsAndIsRightUnderLiveWrites(Database.Kind kind) {
        try (Database database = kind.create();
                EngineFixture fixture = new EngineFixture(database, """
                        documents:
                          owners:
                            from: owner
                            fields:
                              - latest: {many: item, order: id desc, limit: 2, value: amount}
                              - total: {sum: item.amount}
                          recent: {from: item, where: id % 100 < 20, keep: 10d after day, fields: [amount]}
                        """)
                        .clock(new MovingClock(Instant.parse("2026-01-20T00:00:00Z")))) {
            database.execute("""
                    CREATE TABLE owner(id integer PRIMARY KEY);
                    CREATE TABLE item(id integer PRIMARY KEY, owner_id integer REFERENCES owner, amount integer, day date);
                    %s INSERT INTO owner SELECT i FROM n;
                    %s INSERT INTO item SELECT i, nullif(i %% 701, 0), i %% 13,
                      CASE WHEN i %% 97 > 0 THEN date('2026-01-' || (15 + i %% 9)) END FROM n;
                    CREATE INDEX by_owner ON item(owner_id, id);
                    CREATE INDEX by_day ON item(day)""".formatted(NUMBERS.formatted(700), NUMBERS.formatted(110_000)));
            fixture.setup();
            fixture.start();
            Dice dice = new Dice(1);
            long deadline = Waits.deadline(Duration.ofSeconds(40));
            do {
                assertThat(Waits.hasPassed(deadline))
                        .as("whether the writes keep it from being ready")
                        .isFalse();
                database.execute("""
                        BEGIN;
                        UPDATE item SET owner_id = %d, amount = amount + 1, day = '2026-01-%d' WHERE id = %d;
                        DELETE FROM item WHERE id = %d;
                        COMMIT""".formatted(
                                dice.between(1, 700),
                                dice.between(15, 23),
                                dice.between(1, 1100) * 100,
                                dice.between(109_000, 110_000)));
            } while (!fixture.engine().isReady());
            fixture.settle();
            assertThat(fixture.assertEqualsSql()).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource
    void tenTimesTheBudgetIsServedAndAScanDisplacesNoHotKey(Database.Kind kind) {
        int rows = 10_000;
        long budget = 100_000;
        try (Database database = kind.create();
                EngineFixture fixture = new EngineFixture(database, "documents: {pages: {from: page, fields: [body]}}")
                        .memoryBytes(budget)) {
            database.execute(
                    "CREATE TABLE page(id integer PRIMARY KEY, body text); %s INSERT INTO page SELECT i, i || '%s' FROM n"
                            .formatted(NUMBERS.formatted(rows), "x".repeat(100)));
            fixture.serve();
            List<String> hot = IntStream.rangeClosed(1, 20)
                    .mapToObj(i -> Integer.toString(i * 431))
                    .toList();
            fixture.await(
                    "the hot keys are held",
                    () -> hot.stream()
                                    .filter(key -> fixture.read("pages", key).fromMemory())
                                    .count()
                            == hot.size());

            DocumentShape pages = fixture.engine().documents("pages");
            long snapshotReads = fixture.snapshotReads();
            IntStream.rangeClosed(1, rows)
                    .mapToObj(Integer::toString)
                    .map(id -> pages.fetch(pages.key(List.of(id)).orElseThrow(), null)
                            .thenAccept(json -> assertThat(new String(json.orElseThrow(), UTF_8))
                                    .startsWith("{\"body\":\"" + id + "x")))
                    .toList()
                    .forEach(CompletableFuture::join);
            assertThat(fixture.snapshotReads() - snapshotReads)
                    .as("queries shared among the misses")
                    .isLessThan(rows / 10);
            assertThat(hot).allMatch(key -> fixture.read("pages", key).fromMemory());
            fixture.await(
                    "memory is within its budget",
                    () -> fixture.engine().status().memoryBytes() <= budget);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aRowThatFailsItsExpressionFailsAloneUntilItIsCorrected(Database.Kind kind) {
        try (Database database = Parcels.fill(kind.create());
                EngineFixture fixture = new EngineFixture(database, """
                        documents:
                          sums: {from: parcel, fields: [{sum: {sum: event, of: "abs(-9223372036854775807 - seq / 100) % 10"}}]}
                          plain: {from: parcel, fields: [{n: {sql: "abs(-9223372036854775807 - (seller_id - 1)) % 10"}}]}
                        """)) {
            database.execute("INSERT INTO event VALUES (3, 100, 'too large')");
            fixture.serve();
            for (String shape : List.of("sums", "plain")) {
                assertThat(fixture.read(shape, "2").json()).endsWith(":7}");
                assertThatThrownBy(() -> fixture.read(shape, "3"))
                        .isInstanceOfSatisfying(
                                ReadshapeException.class,
                                e -> assertThat(e.code()).isEqualTo(ErrorCode.QUERY_FAILED));
            }
            database.execute("UPDATE event SET seq = 1 WHERE parcel_id = 3; UPDATE parcel SET seller_id = 1");
            fixture.assertHeldEqualsSql();
        }
    }
}
