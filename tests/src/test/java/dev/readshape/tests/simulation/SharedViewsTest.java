package dev.readshape.tests.simulation;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.engine.Status;
import dev.readshape.engine.feed.ChangeSubscription;
import dev.readshape.engine.layout.Layout;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.value.Key;
import dev.readshape.plan.value.Value;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import dev.readshape.tests.support.MovingClock;
import dev.readshape.tests.support.Parcels;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Shapes over the same rows hold them once, and no shape's answers depend on what another needs. */
class SharedViewsTest {
    private static final String TRACKING =
            "{from: parcel, fields: [note, {seller: {one: seller, value: name}}, {events: {count: event}}, {steps: {many: event, order: seq desc, limit: %d, value: state}}, {own%1$d: id}]}";

    @ParameterizedTest
    @EnumSource
    void twentyShapesHoldAndFetchWhatOneDoes(Database.Kind kind) {
        List<List<Long>> costs = new ArrayList<>();
        for (int count : List.of(1, 20)) {
            String model = IntStream.rangeClosed(21 - count, 20)
                    .mapToObj(i -> "s" + i + ": " + TRACKING.formatted(i))
                    .collect(joining(", ", "documents: {", "}"));
            try (Database database = Parcels.fill(kind.create());
                    EngineFixture fixture = new EngineFixture(database, model).serve()) {
                database.execute("UPDATE seller SET name = 'Renamed' WHERE id = 1");
                fixture.settle();
                Status status = fixture.engine().status();
                costs.add(List.of(status.memoryBytes(), status.source().rebuiltGroups()));
                assertThat(status.views())
                        .hasSize(4)
                        .allSatisfy(view -> assertThat(view.users()).hasSize(count));
                Parcels.change(database);
                fixture.assertHeldEqualsSql();
            }
        }
        assertThat(costs.get(1)).isEqualTo(costs.get(0));
    }

    @ParameterizedTest
    @EnumSource
    void aDocumentAndALookUpShareTheirRowsAcrossRestarts(Database.Kind kind) {
        try (Database database = Parcels.fill(kind.create());
                EngineFixture fixture = new EngineFixture(database, Parcels.MODEL).serve()) {
            fixture.restart();

            assertThat(fixture.engine().status().views())
                    .filteredOn(view -> view.description().equals("seller by id"))
                    .singleElement()
                    .satisfies(view -> assertThat(view.users()).containsExactly("tracking", "sellers"));
            assertThat(fixture.assertEqualsSql()).isZero();
            assertThat(fixture.snapshotReads()).isZero();
        }
    }

    @Test
    void aListenerHearsNothingOfColumnsThatOnlyOtherShapesShow() {
        String model = "documents: {notes: {from: parcel, fields: [note]}, secrets: {from: parcel, fields: [secret]}}";
        Set<Key> heard = ConcurrentHashMap.newKeySet();
        ChangeSubscription.Listener listener = new ChangeSubscription.Listener() {
            @Override
            public void changed(Set<Key> keys) {
                heard.addAll(keys);
            }

            @Override
            public void changedAll() {
                heard.add(Key.EMPTY);
            }
        };
        try (Database database = Parcels.fill(Database.Kind.POSTGRES.create());
                EngineFixture fixture = new EngineFixture(database, model).serve()) {
            assertThat(fixture.engine().status().views()).hasSize(1);
            ChangeSubscription subscription =
                    fixture.engine().documents("notes").subscribe(listener);
            database.execute(
                    "UPDATE parcel SET secret = 'new' WHERE id = 1; UPDATE parcel SET note = 'new' WHERE id = 2");
            fixture.await("the change is told", () -> !heard.isEmpty());
            subscription.close();

            assertThat(heard).containsExactly(Key.of(Value.of(2)));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"meta ->> 0", "abs(n)"})
    void anExpressionIsWorkedOutOnlyForTheRowsThatItIsAskedOf(String sql) {
        String model =
                "documents: {staff: {from: person, fields: [id, {x: {one: person, join: {id: boss}, value: {sql: %s}}}]}}"
                        .formatted(sql);
        try (Database database = Database.sqlite();
                EngineFixture fixture = new EngineFixture(database, model)) {
            database.execute(
                    "CREATE TABLE person(id int PRIMARY KEY, boss int, meta text, n int); INSERT INTO person VALUES (1, NULL, '[7]', 7), (2, 1, 'oops', -9223372036854775808)");

            assertThat(fixture.serve().read("staff", "2").json()).isEqualTo("{\"id\":2,\"x\":7}");
        }
    }

    @Test
    void aShortKeepTakesNothingFromALongOne() {
        String shape = "{from: trip, keep: %s after at, fields: [{stops: {count: stop, join: {trip: id}}}]}";
        MovingClock clock = new MovingClock(Instant.parse("2026-01-01T00:00:00Z"));
        try (Database database = Database.sqlite();
                EngineFixture fixture = new EngineFixture(
                                database,
                                "documents: {recent: %s, history: %s}"
                                        .formatted(shape.formatted("1d"), shape.formatted("30d")))
                        .clock(clock)) {
            database.execute(
                    "CREATE TABLE trip(id int PRIMARY KEY, at text); CREATE TABLE stop(trip int); INSERT INTO trip VALUES (1, '2026-01-01T00:00:00Z'); INSERT INTO stop VALUES (1)");
            fixture.serve().settle();
            clock.advance(Duration.ofDays(2));
            fixture.await("it has expired", () -> fixture.status("recent").keys() == 0);

            assertThat(fixture.read("history", "1")).isEqualTo(new EngineFixture.Answer("{\"stops\":1}", true));
        }
    }

    @Test
    void aColumnUnderTwoNamesIsStillOneColumn() {
        String model =
                "documents: {lines: {from: line, fields: [{cost: price}, {due: {sql: CASE WHEN tags IS NULL THEN cost + price ELSE qty END}}]}}";
        try (Database database = Database.Kind.POSTGRES.create();
                EngineFixture fixture = new EngineFixture(database, model)) {
            database.execute("CREATE TABLE line(id int PRIMARY KEY, tags int[], price int, qty int)");
            fixture.serve();
            database.execute("INSERT INTO line VALUES (1, NULL, 10, 3), (2, '{1}', 10, 3)");

            fixture.assertHeldEqualsSql();
        }
    }

    @Test
    void oneViewIsReadByDifferentColumnsOfOneRow() {
        String model =
                "documents: {trips: {from: trip, fields: [{a: {one: town, join: {id: a}, value: name}}, {b: {one: town, join: {id: b}, value: name}}]}}";
        try (Database database = Database.sqlite();
                EngineFixture fixture = new EngineFixture(database, model)) {
            database.execute(
                    "CREATE TABLE town(id int PRIMARY KEY, name text); CREATE TABLE trip(id int PRIMARY KEY, a int, b int); INSERT INTO town VALUES (1, 'Oslo'), (2, 'Bergen'); INSERT INTO trip VALUES (1, 1, 2)");

            assertThat(fixture.serve().read("trips", "1").json()).isEqualTo("{\"a\":\"Oslo\",\"b\":\"Bergen\"}");
            assertThat(fixture.engine().status().views()).hasSize(2);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aPageDoesNotCutTheSameViewFurtherDown(Database.Kind kind) {
        String replies = "{many: post, join: {parent: id}, limit: 1, %s}";
        String model = "documents: {posts: {from: post, fields: [{replies: %s}]}}"
                .formatted(replies.formatted("fields: [id, {replies: %s}]".formatted(replies.formatted("value: id"))));
        try (Database database = kind.create();
                EngineFixture fixture = new EngineFixture(database, model)) {
            database.execute(
                    "CREATE TABLE post(id int PRIMARY KEY, parent int); INSERT INTO post VALUES (1, NULL), (2, 1), (3, 1), (4, 3), (5, 3)");

            assertThat(fixture.serve()
                            .read("posts", List.of("1"), new Layout.Page("replies", 1, 5))
                            .json())
                    .isEqualTo("[{\"id\":3,\"replies\":[4]}]");
        }
    }

    @ParameterizedTest
    @EnumSource
    void rowsOfConstantsAreStillRows(Database.Kind kind) {
        String model =
                "documents: {flags: {from: seller, fields: [{one: {sql: '1'}}]}, parcels: {from: parcel, fields: [{seen: {many: event, value: {sql: '1'}}}]}}";
        try (Database database = Parcels.fill(kind.create());
                EngineFixture fixture = new EngineFixture(database, model).serve()) {
            fixture.assertHeldEqualsSql();
            Parcels.change(database);
            fixture.assertHeldEqualsSql();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"body", "{parsed: {sql: abs(least)}}"})
    void aCellThatFailsOneShapeFailsNoOther(String field) {
        String model =
                "documents: {light: {from: page, fields: [note]}, heavy: {from: page, fields: [%s]}}".formatted(field);
        try (Database database = Database.sqlite();
                EngineFixture fixture = new EngineFixture(database, model)) {
            database.execute(
                    "CREATE TABLE page(id int PRIMARY KEY, note text, least int, body text); INSERT INTO page VALUES (1, 'fine', -9223372036854775808, hex(zeroblob(9000000)))");
            fixture.serve();

            assertThat(fixture.engine().status().views()).hasSize(1);
            for (int time = 0; time < 2; time++) {
                assertThatThrownBy(() -> fixture.read("heavy", "1")).isInstanceOf(ReadshapeException.class);
                assertThat(fixture.read("light", "1").json()).isEqualTo("{\"note\":\"fine\"}");
            }
        }
    }
}
