package dev.readshape.tests.feed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.engine.feed.Mirror;
import dev.readshape.engine.feed.Mirroring;
import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.work.Waits;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import dev.readshape.tests.support.MovingClock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class MirroringTest {
    private static final String SCHEMA = """
            CREATE TABLE region(id int PRIMARY KEY, name text);
            CREATE TABLE shop(id int PRIMARY KEY, region_id int REFERENCES region, opened timestamp);
            CREATE TABLE maker(id int PRIMARY KEY, name text);
            CREATE TABLE ware(id int PRIMARY KEY, name text, maker_id int REFERENCES maker);
            CREATE TABLE stock(shop_id int REFERENCES shop, ware_id int REFERENCES ware);
            INSERT INTO region VALUES (0, 'north'), (1, 'south');
            INSERT INTO maker VALUES (0, 'a'), (1, 'b');
            INSERT INTO ware VALUES (0, 'tea', 0), (1, 'jam', 1), (2, 'oil', 1);
            INSERT INTO shop VALUES (0, 0, '2026-01-01 00:00:00'), (1, 0, '2026-01-20 00:00:00'), (2, 1, NULL);
            INSERT INTO stock VALUES (0, 0), (1, 1)""";
    private static final String MODEL = """
            documents:
              shops:
                from: shop
                %s
                fields:
                  - region: {one: region, value: name}
                  - wares: {many: ware, through: stock, order: name, limit: 2, fields: [name, {maker: {one: maker, value: name}}]}""";

    /** Only what has been flushed survives its crash. */
    private static final class MapMirror implements Mirror {
        final Map<Key, String> documents = new ConcurrentHashMap<>();
        volatile Runnable afterWrite = () -> {};
        private volatile Map<Key, String> flushed = Map.of();

        @Override
        public void write(List<Update> updates) {
            updates.forEach(update -> documents.compute(
                    update.key(),
                    (key, old) ->
                            update.json().map(json -> new String(json, UTF_8)).orElse(null)));
            afterWrite.run();
        }

        @Override
        public void flush() {
            flushed = Map.copyOf(documents);
        }

        @Override
        public void listKeys(Consumer<List<Key>> batches) {
            batches.accept(List.copyOf(documents.keySet()));
        }

        void crash() {
            documents.clear();
            documents.putAll(flushed);
        }
    }

    @ParameterizedTest
    @CsvSource({"POSTGRES, load: all", "POSTGRES, load: on-demand", "SQLITE, load: all", "SQLITE, load: on-demand"})
    void followsChangesAtEveryDepth(Database.Kind kind, String load) {
        Random random = new Random(1);
        List<String> changes = List.of(
                "UPDATE region SET name = 'r%2$d' WHERE id = %1$d %% 2",
                "UPDATE maker SET name = 'm%2$d' WHERE id = %1$d %% 2",
                "UPDATE ware SET name = 'w%2$d', maker_id = %2$d %% 2 WHERE id = %1$d",
                "UPDATE shop SET region_id = %2$d %% 2 WHERE id = %1$d",
                "INSERT INTO stock VALUES (%1$d, %2$d %% 3)",
                "DELETE FROM stock WHERE shop_id = %1$d",
                "INSERT INTO shop VALUES (%2$d + 3, 0, NULL)",
                "DELETE FROM shop WHERE id > 2 AND id %% 3 = %1$d");
        try (Database database = kind.create()) {
            database.execute(SCHEMA);
            try (EngineFixture fixture = new EngineFixture(database, MODEL.formatted(load)).serve()) {
                MapMirror mirror = new MapMirror();
                mirror.documents.put(Key.of(Value.of(999)), "left over");
                try (Mirroring mirroring = fixture.engine().mirror("map", "shops", mirror)) {
                    for (int step = 0; step < 80; step++) {
                        assertInStep(fixture, mirroring, mirror);
                        database.execute(
                                changes.get(random.nextInt(changes.size())).formatted(random.nextInt(3), step));
                    }
                    mirror.crash();
                    mirroring.resync();
                    assertInStep(fixture, mirroring, mirror);
                }
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void dropsWhatKeepNoLongerCoversThoughItWasNeverHeld(Database.Kind kind) {
        MovingClock clock = new MovingClock(Instant.parse("2026-01-25T00:00:00Z"));
        try (Database database = kind.create()) {
            database.execute(SCHEMA);
            try (EngineFixture fixture = new EngineFixture(
                            database, MODEL.formatted("load: on-demand\n    keep: 10d after opened"))
                    .clock(clock)
                    .serve()) {
                MapMirror mirror = new MapMirror();
                try (Mirroring mirroring = fixture.engine().mirror("map", "shops", mirror)) {
                    Waits.result(mirroring.caughtUp());
                    assertThat(mirror.documents.keySet()).map(Key::toString).containsOnly("[1]", "[2]");
                    clock.advance(Duration.ofDays(6));
                    Waits.result(mirroring.caughtUp());
                    assertThat(mirror.documents.keySet()).map(Key::toString).containsOnly("[2]");
                }
            }
        }
    }

    @Test
    void catchesUpThoughEveryCopyCallsForAnother() {
        try (Database database = Database.Kind.SQLITE.create()) {
            database.execute(SCHEMA);
            // A join that SQLite must convert cannot be traced, so each change to its table means "everything".
            String model = "documents: {shops: {from: shop, fields: [{same: {count: region, join: {name: id}}}]}}";
            try (EngineFixture fixture = new EngineFixture(database, model).serve()) {
                MapMirror mirror = new MapMirror();
                mirror.afterWrite = () -> {
                    database.execute("UPDATE region SET name = 'elsewhere'");
                    Waits.result(fixture.engine().awaitStream());
                };
                try (Mirroring mirroring = fixture.engine().mirror("map", "shops", mirror)) {
                    assertThat(mirroring.caughtUp()).succeedsWithin(Duration.ofSeconds(30));
                    assertThat(mirror.documents).hasSize(3);
                }
            }
        }
    }

    @Test
    void aWriteThatOutlastsCloseSettlesNothingOfItsSuccessors() {
        CompletableFuture<Thread> stuck = new CompletableFuture<>();
        CompletableFuture<Boolean> moves = new CompletableFuture<>();
        try (Database database = Database.Kind.POSTGRES.create()) {
            database.execute(SCHEMA);
            try (EngineFixture fixture = new EngineFixture(database, MODEL.formatted("load: all")).serve()) {
                MapMirror first = new MapMirror();
                try (Mirroring mirroring = fixture.engine().mirror("map", "shops", first)) {
                    assertInStep(fixture, mirroring, first);
                    first.afterWrite = () -> {
                        stuck.complete(Thread.currentThread());
                        moves.join();
                    };
                    database.execute("UPDATE region SET name = 'east' WHERE id = 0");
                    stuck.join();
                }
                database.execute("UPDATE region SET name = 'west' WHERE id = 1");
                fixture.sync();

                MapMirror second = new MapMirror();
                second.documents.putAll(first.documents);
                second.flush();
                CompletableFuture<Boolean> failed = new CompletableFuture<>();
                second.afterWrite = () -> {
                    second.afterWrite = () -> {};
                    moves.complete(true);
                    Waits.join(stuck.join(), Duration.ofSeconds(30));
                    second.crash();
                    failed.complete(true);
                    throw new ReadshapeException(ErrorCode.SOURCE_UNAVAILABLE, "the store is away", "try again");
                };
                try (Mirroring mirroring = fixture.engine().mirror("map", "shops", second)) {
                    failed.join();
                    assertInStep(fixture, mirroring, second);
                }
            }
        }
    }

    private static void assertInStep(EngineFixture fixture, Mirroring mirroring, MapMirror mirror) {
        fixture.settle();
        Waits.result(mirroring.caughtUp());
        Map<List<String>, String> copied = new HashMap<>();
        mirror.documents.forEach((key, json) ->
                copied.put(key.values().stream().map(Value::plain).toList(), json));
        assertThat(copied)
                .isEqualTo(fixture.oracle()
                        .documents(fixture.engine().documents("shops").shape()));
    }
}
