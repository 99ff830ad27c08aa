package dev.readshape.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.readshape.engine.fetch.Verification;
import dev.readshape.engine.fetch.Verification.Report;
import dev.readshape.engine.list.Answer;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.work.Waits;
import dev.readshape.search.SearchQuery;
import dev.readshape.search.Searches;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import dev.readshape.tests.support.Parcels;
import dev.readshape.tests.support.Tampering;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class VerifyTest {
    @ParameterizedTest
    @EnumSource
    void findsAndRepairsWhatCaptureCouldNotSee(Database.Kind kind) {
        try (Database database = Parcels.fill(kind.create());
                EngineFixture fixture = new EngineFixture(database, Tampering.model(database)).serve()) {
            assertThat(fixture.engine().verify(false)).singleElement().satisfies(result -> {
                assertThat(result.compared()).isEqualTo(2);
                assertThat(result.different()).isZero();
            });

            Tampering.changeUnseen(database);
            assertThatThrownBy(fixture::assertEqualsSql).as("the oracle").isInstanceOf(AssertionError.class);
            assertThat(fixture.engine().verify(false).get(0).examples())
                    .extracting(Verification.Difference::key, Verification.Difference::source)
                    .containsExactlyInAnyOrder(tuple("[1]", "null"), tuple("[2]", "{\"note\":null}"));
            assertThat(fixture.engine().verify(true).get(0).repaired()).isEqualTo(2);

            fixture.restart();
            assertThat(fixture.assertEqualsSql()).isZero();
            assertThat(fixture.engine().verify(false).get(0).different()).isZero();
        }
    }

    @Test
    void namesTheShapesThatTheSourceAnswersFor() {
        try (Database database = Parcels.fill(Database.sqlite());
                EngineFixture fixture = new EngineFixture(database, Parcels.MODEL).serve()) {
            fixture.model("documents: {sellers: {from: seller, fields: [name]}}")
                    .setup();

            assertThat(fixture.engine().verify(false))
                    .filteredOn(result -> result.shape().equals("tracking"))
                    .singleElement()
                    .extracting(Verification::notCompared)
                    .hasFieldOrPropertyWithValue("broken", false)
                    .hasFieldOrPropertyWithValue("hint", "run `readshape setup`");
            assertThat(outcome(fixture)).isEqualTo(Report.INCOMPLETE);
        }
    }

    @ParameterizedTest
    @EnumSource
    void comparingNothingOfAShapeWithRowsIsNoPass(Database.Kind kind) {
        try (Database database = Parcels.fill(kind.create());
                EngineFixture fixture = new EngineFixture(database, """
                        documents:
                          nothing: {from: parcel, where: id < 0, fields: [note]}
                          sellers: {from: seller, load: on-demand, fields: [name]}
                        """).serve()) {
            assertThat(fixture.engine().verify(false))
                    .extracting(Verification::shape, Verification::compared, result -> result.notCompared() != null)
                    .containsExactlyInAnyOrder(tuple("nothing", 0L, false), tuple("sellers", 0L, true));
            assertThat(outcome(fixture)).isEqualTo(Report.INCOMPLETE);

            fixture.await("it is held", () -> fixture.read("sellers", "1").fromMemory());
            assertThat(outcome(fixture)).isEqualTo(Report.EQUAL);

            fixture.model("documents: {nothing: {from: parcel, where: id < 0, fields: [note]}}")
                    .restart();
            assertThat(outcome(fixture)).isEqualTo(Report.INCOMPLETE);
        }
    }

    /** The table's partition has no group: a change to a key that only the source can compare drops them all. */
    @Test
    void comparesTheTablesOfAListWhoseKeyOnlyTheSourceCompares() {
        try (Database database = Database.Kind.POSTGRES.create()) {
            database.execute("""
                    CREATE EXTENSION citext;
                    CREATE TABLE task(id int PRIMARY KEY, owner citext NOT NULL, title text);
                    INSERT INTO task VALUES (1, 'ann', 'old')""");
            try (EngineFixture fixture = new EngineFixture(
                            database, "lists: {tasks: {from: task, partition: owner, fields: [title]}}")
                    .serve()) {
                fixture.await("it is held", () -> isFromMemory(fixture, "tasks", "ANN"));
                assertThat(outcome(fixture)).isEqualTo(Report.EQUAL);

                database.execute("UPDATE task SET title = 'new'");
                fixture.sync();

                assertThat(rows(fixture, "tasks", "ANN")).isEqualTo("[{\"title\":\"new\"}]");
                fixture.await("it is held", () -> isFromMemory(fixture, "tasks", "ANN"));
                assertThat(outcome(fixture)).isEqualTo(Report.EQUAL);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void findsAndRepairsAListsTables(Database.Kind kind) {
        try (Database database = Parcels.fill(kind.create());
                EngineFixture fixture = new EngineFixture(
                                database,
                                "lists: {notes: {from: parcel, partition: seller_id, where: \"%s\", fields: [id]}}"
                                        .formatted(Tampering.condition(database)))
                        .serve()) {
            assertThat(rows(fixture, "notes", "1")).isEqualTo("[{\"id\":1}]");
            Tampering.changeUnseen(database);

            assertThat(fixture.engine().verify(true).get(0).repaired()).isEqualTo(1);

            assertThat(rows(fixture, "notes", "1")).isEqualTo("[{\"id\":2}]");
            assertThat(outcome(fixture)).isEqualTo(Report.EQUAL);
        }
    }

    /** Memory holds none of the documents, so only the index can be wrong. */
    @ParameterizedTest
    @EnumSource
    void findsAndRepairsMissingExtraAndOutdatedSearchEntries(Database.Kind kind) {
        try (Database database = Parcels.fill(kind.create());
                EngineFixture fixture = new EngineFixture(
                                database, """
                        documents:
                          notes: {from: parcel, load: on-demand, where: "%s", fields: [{mark: {sql: "%s"}}], search: [mark]}
                        """.formatted(Tampering.condition(database), Tampering.value(database)))
                        .serve()) {
            assertThat(ofSearch(fixture, false))
                    .extracting(Verification::compared, Verification::different)
                    .containsExactly(2L, 0L);
            Tampering.changeUnseen(database);

            assertThat(ofSearch(fixture, false).examples())
                    .extracting(Verification.Difference::key, Verification.Difference::held)
                    .containsExactlyInAnyOrder(
                            tuple("[1]", "\"an entry\""), tuple("[2]", "null"), tuple("[3]", "\"an outdated entry\""));
            assertThat(ofSearch(fixture, true).repaired()).isEqualTo(3);

            fixture.restart();
            assertThat(ofSearch(fixture, false).different()).isZero();
            assertThat(fixture.engine()
                            .feature(Searches.class)
                            .search("notes")
                            .findBlocking(new SearchQuery("x", Map.of(), 0, 10))
                            .hits())
                    .extracting(hit -> hit.key().toString())
                    .containsExactlyInAnyOrder("[2]", "[3]");
        }
    }

    @ParameterizedTest
    @EnumSource
    void findsNothingUnderLiveWrites(Database.Kind kind) {
        try (Database database = Parcels.fill(kind.create());
                EngineFixture fixture = new EngineFixture(database, Parcels.MODEL + """
                            search: [name]
                          found: {from: parcel, fields: [{seller: {one: seller, value: name}}], search: [seller]}
                        lists:
                          events: {from: event, partition: parcel_id, fields: [seq, {parcel: {one: parcel, fields: [note]}}]}
                        """).serve()) {
            CompletableFuture<?> writer =
                    CompletableFuture.runAsync(() -> IntStream.range(0, 150).forEach(i -> {
                        Parcels.change(database);
                        database.execute("UPDATE parcel SET seller_id = 3 - seller_id WHERE id = 2");
                    }));
            do {
                rows(fixture, "events", "1");
                rows(fixture, "events");
                assertThat(fixture.engine().verify(false))
                        .allSatisfy(result -> assertThat(result.examples()).isEmpty());
            } while (!writer.isDone());
            writer.join();
            fixture.settle();
            assertThat(outcome(fixture)).isEqualTo(Report.EQUAL);
        }
    }

    private static String outcome(EngineFixture fixture) {
        return Report.of(fixture.engine().verify(false)).outcome();
    }

    private static Verification ofSearch(EngineFixture fixture, boolean repair) {
        return fixture.engine().verify(repair).stream()
                .filter(result -> result.shape().equals("notes.search"))
                .findFirst()
                .orElseThrow();
    }

    private static boolean isFromMemory(EngineFixture fixture, String list, String partition) {
        try (Answer answer = Waits.result(fixture.engine().list(list).query(List.of(partition), Map.of(), false))) {
            return answer.heading().fromMemory();
        }
    }

    private static String rows(EngineFixture fixture, String list, String... partition) {
        Buffer json = new Buffer();
        try (Answer answer = Waits.result(fixture.engine().list(list).query(List.of(partition), Map.of(), false))) {
            for (boolean more = true; more; ) {
                more = answer.next(json);
            }
        }
        return json.toString();
    }
}
