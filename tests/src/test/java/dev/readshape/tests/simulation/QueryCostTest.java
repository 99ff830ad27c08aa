package dev.readshape.tests.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import dev.readshape.tests.support.MovingClock;
import dev.readshape.tests.support.Parcels;
import dev.readshape.tests.support.Scene;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Equal answers prove little if the source gives them. These count the queries. */
class QueryCostTest {
    private static final String MODEL = """
            documents:
              orders:
                from: purchase
                where: state <> 'void'
                fields:
                  - state
                  - buyer: {one: buyer, fields: [name]}
                  - latest: {many: line, order: seq desc, limit: 2, fields: [seq, price]}
                  - lines: {count: line}
                  - total: {sum: line, of: quantity * price, default: 0}
                  - mean: {avg: line.price}
                  - dearest: {max: line.price}
                  - tags: {many: tag, through: purchase_tag, order: id, value: label}
                  - rate: {one: band, join: {zone: zone}, where: max_g >= parent.weight_g, order: max_g, value: rate}
                  - charge: {sql: "round(total * rate, 2)"}
            """;

    private static final String TABLES = """
            CREATE TABLE buyer(id integer PRIMARY KEY, name text);
            CREATE TABLE purchase(
              id integer PRIMARY KEY, buyer_id integer REFERENCES buyer, state text, zone integer, weight_g integer, memo text);
            CREATE TABLE line(
              purchase_id integer REFERENCES purchase, seq integer, quantity integer, price numeric(8, 2),
              PRIMARY KEY (purchase_id, seq));
            CREATE TABLE tag(id integer PRIMARY KEY, label text);
            CREATE TABLE purchase_tag(purchase_id integer REFERENCES purchase, tag_id integer REFERENCES tag);
            CREATE TABLE band(zone integer, max_g integer, rate numeric(4, 2), PRIMARY KEY (zone, max_g));
            INSERT INTO buyer VALUES (1, 'Ada'), (2, 'Bo');
            INSERT INTO purchase VALUES (1, 1, 'open', 1, 300, ''), (2, 1, 'open', 1, 900, ''), (3, 2, 'void', 1, 1, '');
            INSERT INTO line VALUES (1, 1, 2, 1.5), (1, 2, 1, 9.25), (1, 3, 1, 4), (3, 1, 1, 2);
            INSERT INTO tag VALUES (1, 'gift');
            INSERT INTO purchase_tag VALUES (1, 1), (2, 1);
            INSERT INTO band VALUES (1, 500, 1.25), (1, 1000, 2)""";

    @Test
    void commonWritesCostPostgresNoQuery() {
        try (Database database = Database.Kind.POSTGRES.create();
                EngineFixture fixture = new EngineFixture(database, MODEL)) {
            database.execute(TABLES);
            fixture.serve().settle();
            long snapshotReads = fixture.snapshotReads();
            for (String write : List.of(
                    "INSERT INTO line VALUES (1, 4, 3, 20)",
                    "INSERT INTO line VALUES (2, 1, 1, 0.5)",
                    "UPDATE line SET quantity = 7 WHERE seq = 1",
                    "DELETE FROM line WHERE purchase_id = 1 AND seq = 1",
                    "UPDATE purchase SET state = 'paid', weight_g = 700 WHERE id = 1",
                    "UPDATE purchase SET buyer_id = 2 WHERE id = 2",
                    "UPDATE purchase SET state = 'open' WHERE id = 3",
                    "UPDATE purchase SET state = 'void' WHERE id = 2",
                    "UPDATE purchase SET memo = 'not shown'",
                    "INSERT INTO purchase VALUES (4, 1, 'open', 1, 10, ''); INSERT INTO line VALUES (4, 1, 1, 3)",
                    "UPDATE buyer SET name = 'Ada L.' WHERE id = 1",
                    "UPDATE tag SET label = 'present'",
                    "UPDATE band SET rate = 3 WHERE max_g = 1000")) {
                database.execute(write);
                fixture.settle();
                assertThat(fixture.assertEqualsSql())
                        .as("misses after " + write)
                        .isZero();
                assertThat(fixture.snapshotReads())
                        .as("readings after " + write)
                        .isEqualTo(snapshotReads);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void whatNoDeltaCoversIsRebuiltBeforeAReaderAsks(Database.Kind kind) {
        try (Scene scene = Scene.serving(kind)) {
            scene.database().execute("DELETE FROM event WHERE seq > 1");
            scene.fixture().settle();
            assertThat(scene.fixture().engine().status().source().rebuiltGroups())
                    .isPositive();
            assertThat(scene.fixture().assertEqualsSql()).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource
    void anUnknownKeyIsRememberedUntilItAppears(Database.Kind kind) {
        try (Database database = Parcels.fill(kind.create());
                EngineFixture fixture = new EngineFixture(
                                database, "documents: {notes: {from: parcel, load: on-demand, fields: [note]}}")
                        .serve()) {
            assertThat(fixture.snapshotReads()).isZero();
            assertThat(fixture.read("notes", "9")).isEqualTo(new EngineFixture.Answer("null", false));
            fixture.await(
                    "its absence is held",
                    () -> fixture.read("notes", "9").equals(new EngineFixture.Answer("null", true)));
            database.execute("INSERT INTO parcel(id, note) VALUES (9, 'new')");
            fixture.sync();
            assertThat(fixture.read("notes", "9").json()).isEqualTo("{\"note\":\"new\"}");
        }
    }

    @ParameterizedTest
    @EnumSource
    void keepLoadsItsWindowAndLetsGoAsTheClockMoves(Database.Kind kind) {
        MovingClock clock = new MovingClock(Instant.parse("2026-01-20T00:00:00Z"));
        try (Database database = kind.create();
                EngineFixture fixture = new EngineFixture(
                                database, "documents: {posts: {from: post, keep: 10d after day, fields: [day]}}")
                        .clock(clock)) {
            database.execute("""
                    CREATE TABLE post(id integer PRIMARY KEY, day date);
                    INSERT INTO post VALUES (1, '2026-01-01'), (2, '2026-01-15'), (3, NULL)""");
            fixture.serve();
            assertThat(fixture.status("posts").keys()).isEqualTo(2);
            assertThat(fixture.assertEqualsSql()).isEqualTo(1);

            clock.advance(Duration.ofDays(6));
            fixture.await(
                    "the second post has expired", () -> fixture.status("posts").keys() == 1);
            assertThat(fixture.assertEqualsSql()).isEqualTo(2);
            assertThat(fixture.read("posts", "3").fromMemory()).isTrue();
        }
    }
}
