package dev.readshape.tests.writes;

import static dev.readshape.tests.writes.Counting.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.work.Waits;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.MovingClock;
import dev.readshape.writes.counter.DurableCounter;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class CountersTest {
    @ParameterizedTest
    @EnumSource
    void theAnswerIsExactWhileTheTableLags(Database.Kind kind) {
        try (Database database = kind.create();
                Counting views = Counting.serve(database)) {
            assertThat(List.of(views.add(1, 1), views.add(1, 5), views.add(1, -2)))
                    .containsExactly(1L, 6L, 4L);
            assertThat(views.stored(1)).isZero();

            database.execute("UPDATE page SET views = views + 1000 WHERE id = 1; INSERT INTO page VALUES (4, NULL)");
            assertThat(views.add(4, 2)).as("a row that memory may not have yet").isEqualTo(2);
            views.fixture.sync();
            assertThat(views.read(1)).isEqualTo(1004);

            views.counter().flush();
            assertThat(List.of(views.read(1), views.stored(1), views.stored(4))).containsExactly(1004L, 1004L, 2L);
            assertThat(views.figure("rowWrites")).isEqualTo(2);
            views.fixture.settle();
            assertThat(Waits.result(views.counter().read(views.key(1)))).contains(new DurableCounter.Count(1004, true));

            assertThat(failureOf(views.counter().increment(views.key(99), 1)).code())
                    .isEqualTo(ErrorCode.NOT_FOUND);
            assertThat(Waits.result(views.counter().read(views.key(99)))).isEmpty();

            views.add(2, 7);
            views.add(3, 7);
            database.execute("DELETE FROM page WHERE id = 3");
            views.fixture.stop();
            assertThat(views.stored(2)).as("after a clean stop").isEqualTo(7);
        }
    }

    /** Any answer that took a flush twice, or not at all, would break the run of numbers. */
    @ParameterizedTest
    @CsvSource({
        "POSTGRES, 268435456, flush: 5ms",
        "SQLITE, 268435456, flush: 5ms",
        "POSTGRES, 1, flush: 5ms",
        "SQLITE, 1, 'flush: 5ms, durable: false'"
    })
    void answersRunOnWithoutAGapAcrossFlushes(Database.Kind kind, long memoryBytes, String options) {
        try (Database database = kind.create();
                Counting views = new Counting(database, "default", options)) {
            database.execute(Counting.TABLE);
            views.fixture.memoryBytes(memoryBytes);
            views.serve();
            Random random = new Random(1);
            long[] expected = new long[4];
            views.fixture.await("many flushes have passed", () -> {
                for (int round = 0; round < 20; round++) {
                    List<Long> wanted = new ArrayList<>();
                    List<CompletableFuture<Long>> answers = new ArrayList<>();
                    for (int i = random.nextInt(20); i >= 0; i--) {
                        int id = 1 + random.nextInt(3);
                        long by = random.nextInt(9) - 2L;
                        expected[id] += by;
                        wanted.add(expected[id]);
                        answers.add(views.counter().increment(views.key(id), by));
                    }
                    Waits.result(answers.get(answers.size() - 1));
                    assertThat(answers).as("they complete in order").allMatch(CompletableFuture::isDone);
                    assertThat(answers.stream().map(Waits::result)).isEqualTo(wanted);
                }
                return views.figure("flushes") >= 30;
            });
            views.fixture.stop();
            assertThat(new long[] {0, views.stored(1), views.stored(2), views.stored(3)})
                    .isEqualTo(expected);
        }
    }

    @ParameterizedTest
    @EnumSource
    void instancesStayExactTogether(Database.Kind kind) {
        try (Database database = kind.create();
                Counting first = Counting.serve(database);
                Counting second = new Counting(database, "second", "flush: 1d").serve()) {
            first.add(1, 1);
            second.add(1, 10);
            second.counter().flush();
            second.add(1, 100);
            second.counter().flush();
            first.fixture.sync();
            assertThat(first.read(1)).isEqualTo(111);

            first.counter().flush();
            second.fixture.sync();
            assertThat(List.of(first.read(1), second.read(1), first.stored(1))).containsOnly(111L);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aFullBatchFlushesItsKeyAlone(Database.Kind kind) {
        try (Database database = kind.create();
                Counting views = Counting.serve(database, "flush: 1d, batch: 5")) {
            views.add(2, 100);
            IntStream.range(0, 5).forEach(i -> views.add(1, 2));
            views.fixture.await("the batch is flushed", () -> views.stored(1) == 10);
            assertThat(views.stored(2)).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource
    void overflowIsRefused(Database.Kind kind) {
        long largest = kind == Database.Kind.SQLITE ? Long.MAX_VALUE : Integer.MAX_VALUE;
        try (Database database = kind.create();
                Counting views = Counting.serve(database)) {
            assertThat(views.add(1, largest)).isEqualTo(largest);
            assertThat(failureOf(views.counter().increment(views.key(1), 1))).hasMessageContaining("overflow");
            assertThat(views.add(2, -largest - 1)).isEqualTo(-largest - 1);
            assertThat(failureOf(views.counter().increment(views.key(2), -1))).hasMessageContaining("overflow");

            database.execute("UPDATE page SET views = 1 WHERE id = 1");
            views.counter().flush();
            assertThat(List.of(views.stored(1), views.stored(2))).containsExactly(1L, -largest - 1);
            assertThat(views.fixture.status("views").problem()).contains("[1]");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aRejectedKeyIsNamedAndKeptWhileOthersGoThrough(Database.Kind kind) {
        try (Database database = kind.create();
                Counting views = Counting.serve(database)) {
            views.forbid(2);
            IntStream.rangeClosed(1, 3).forEach(id -> views.add(id, id));
            views.counter().flush();
            assertThat(database.column("SELECT views FROM page ORDER BY id")).containsExactly("1", "0", "3");
            assertThat(views.read(2)).isEqualTo(2);
            assertThat(views.fixture.status("views").problem()).contains("[2]", "frozen");

            views.allow();
            views.counter().flush();
            assertThat(List.of(views.stored(2), views.read(2))).containsOnly(2L);
            assertThat(views.fixture.status("views").problem()).isNull();
        }
    }

    @Test
    void everyKeyIsFlushedOnceARefusalHasPassed() {
        try (Database database = Database.Kind.POSTGRES.create();
                Counting views = Counting.serve(database)) {
            database.execute("""
                    INSERT INTO page(id) SELECT generate_series(1001, 1250);
                    ALTER TABLE page ADD CONSTRAINT frozen CHECK (views = 0)""");
            IntStream.rangeClosed(1001, 1250).forEach(id -> views.add(id, 1));
            views.counter().flush();
            database.execute("ALTER TABLE page DROP CONSTRAINT frozen");
            views.counter().flush();
            assertThat(database.number("SELECT sum(views) FROM page")).isEqualTo(250);
        }
    }

    @Test
    void aLockedRowIsCarriedOver() throws SQLException {
        try (Database database = Database.Kind.POSTGRES.create();
                Counting views = Counting.serve(database);
                Connection application = database.connect()) {
            views.add(1, 1);
            views.add(2, 2);
            Jdbc.execute(application, "BEGIN; UPDATE page SET views = 100 WHERE id = 1");
            views.counter().flush();
            views.fixture.sync();
            assertThat(List.of(views.stored(1), views.read(1), views.stored(2))).containsExactly(0L, 1L, 2L);

            Jdbc.execute(application, "COMMIT");
            views.counter().flush();
            assertThat(views.stored(1)).isEqualTo(101);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aBatchCountsOnceAndWhole(Database.Kind kind) {
        MovingClock clock = new MovingClock(Instant.parse("2026-03-01T00:00:00Z"));
        try (Database database = kind.create();
                Counting views = new Counting(database, "default", "flush: 1d")) {
            database.execute(Counting.TABLE);
            views.fixture.clock(clock);
            views.serve();
            Map<Key, Long> batch = Map.of(views.key(1), 3L, views.key(2), 4L);
            Map<Key, Long> withUnknownKey = Map.of(views.key(1), 3L, views.key(99), 4L);
            Supplier<CompletableFuture<Boolean>> send = () -> views.counter().incrementAll(batch, "tab");

            assertThat(failureOf(views.counter().incrementAll(withUnknownKey, "tab")))
                    .hasMessageContaining("[99]");
            assertThat(Stream.generate(send).limit(3).toList().stream().map(Waits::result))
                    .containsExactly(true, false, false);
            assertThat(failureOf(views.counter().incrementAll(withUnknownKey, "tab"))
                            .code())
                    .isEqualTo(ErrorCode.CONFLICT);

            views.fixture.restart();
            clock.advance(Duration.ofHours(24));
            assertThat(Waits.result(send.get())).isFalse();
            assertThat(List.of(views.read(1), views.read(2))).containsExactly(3L, 4L);
            clock.advance(Duration.ofSeconds(1));
            assertThat(Waits.result(send.get())).isTrue();
        }
    }

    @Test
    void textInAnSqliteColumnIsLeftAlone() {
        try (Database database = Database.sqlite();
                Counting views = Counting.serve(database)) {
            views.add(1, 1);
            database.execute("UPDATE page SET views = 'n/a: none' WHERE id = 1");
            views.counter().flush();
            views.fixture.sync();
            assertThat(database.string("SELECT views FROM page WHERE id = 1")).isEqualTo("n/a: none");
            assertThat(failureOf(views.counter().increment(views.key(1), 1))).hasMessageContaining("no whole number");
        }
    }
}
