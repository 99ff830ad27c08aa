package dev.readshape.tests.writes;

import static dev.readshape.tests.writes.Counting.failureOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.work.Waits;
import dev.readshape.testkit.Await;
import dev.readshape.testkit.Child;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import dev.readshape.writes.append.Append;
import dev.readshape.writes.append.Appends;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class AppendsTest {
    private static final String TABLES = """
            CREATE TABLE parcel(id int PRIMARY KEY);
            CREATE TABLE event(parcel int REFERENCES parcel %s, seq int CONSTRAINT positive CHECK (seq > 0),
                               state varchar(30) NOT NULL, note text DEFAULT 'none', secret text, PRIMARY KEY (parcel, seq));
            INSERT INTO parcel VALUES (1), (2)""";
    private static final String MODEL = """
            documents: {parcels: {from: parcel, fields: [{events: {count: event}}]}}
            appends: {events: {table: event, fields: [parcel, seq, state, note]}}""";

    @ParameterizedTest
    @EnumSource
    void rowsAreServedOnceAnsweredAndRetriesAreHarmless(Database.Kind kind) {
        try (Database database = kind.create();
                EngineFixture fixture = serve(database, "")) {
            assertThat(insert(fixture, event(1, 1, "it's new'); --"))).isEqualTo(new Append.Result(1, 0));
            assertThat(fixture.read("parcels", "1").json()).isEqualTo("{\"events\":1}");
            assertThat(insert(fixture, event(1, 1, "it's new'); --"))).isEqualTo(new Append.Result(0, 1));

            String withNote = "{\"parcel\": 1, \"seq\": 2, \"state\": \"sent\", \"note\": null}";
            String partlyRepeated = "[%s, %s, %2$s]".formatted(event(1, 1, "it's new'); --"), withNote);
            assertThat(insert(fixture, partlyRepeated)).isEqualTo(new Append.Result(1, 2));
            assertThat(insert(fixture, partlyRepeated)).isEqualTo(new Append.Result(0, 3));
            assertThat(insert(fixture, "[]")).isEqualTo(new Append.Result(0, 0));
            assertThat(database.column("SELECT state || '/' || coalesce(note, '-') FROM event ORDER BY seq"))
                    .containsExactly("it's new'); --/none", "sent/-");
            assertThatThrownBy(() -> insert(fixture, event(1, 1, "clash"))).hasMessageContaining("same unique key");
            assertThat(fixture.status("events").figures())
                    .containsEntry("insertedRows", 2L)
                    .containsEntry("repeatedRows", 6L)
                    .containsEntry("failedRequests", 1L);
        }
    }

    @ParameterizedTest
    @EnumSource
    void anAppendThatAMigrationBreaksSaysSoUntilThatIsUndone(Database.Kind kind) {
        try (Database database = kind.create();
                EngineFixture fixture = serve(database, "")) {
            database.execute("ALTER TABLE event RENAME state TO phase");
            assertThat(Counting.failureOf(() -> insert(fixture, event(1, 1, "new")))
                            .code())
                    .isEqualTo(ErrorCode.SHAPE_BROKEN);
            fixture.await("it is broken", () -> fixture.status("events").state().equals("broken"));

            database.execute("ALTER TABLE event RENAME phase TO state");
            fixture.await("it serves", () -> fixture.status("events").state().equals("serving"));
            assertThat(insert(fixture, event(1, 1, "new")).inserted()).isOne();
        }
    }

    @ParameterizedTest
    @EnumSource
    void rowsWithoutAUniqueKeyAreNeverRepeats(Database.Kind kind) {
        try (Database database = kind.create()) {
            database.execute("CREATE TABLE event(id text UNIQUE, kind text)");
            try (EngineFixture fixture =
                    new EngineFixture(database, "appends: {events: {table: event, fields: [id, kind]}}").serve()) {
                String keyed = "{\"id\": \"a\", \"kind\": \"click\"}";
                insert(fixture, keyed);
                String mixed =
                        "[%s, {\"kind\": \"click\"}, %2$s, %2$s]".formatted(keyed, "{\"id\": null, \"kind\": \"buy\"}");
                assertThat(insert(fixture, mixed)).isEqualTo(new Append.Result(3, 1));
                assertThat(database.number("SELECT count(*) FROM event")).isEqualTo(4);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aWrongRowIsNamedAndNothingIsWritten(Database.Kind kind) {
        try (Database database = kind.create();
                EngineFixture fixture = serve(database, "")) {
            insert(fixture, event(1, 1, "new"));
            Map<String, String> wrong = new HashMap<>(Map.of(
                    "{\"parcel\": 1, \"seq\": 5, \"state\": \"x\", \"secret\": 1}",
                    "secret",
                    "{\"parcel\": 1, \"seq\": 5}",
                    "state",
                    "{\"parcel\": 1, \"seq\": \"five\", \"state\": \"x\"}",
                    "seq",
                    "{\"parcel\": 1, \"seq\": 5, \"seq\": 6, \"state\": \"x\"}",
                    "seq twice",
                    "{\"parcel\": 1, \"seq\": 5, \"state\": [\"x\"]}",
                    "state",
                    "{\"parcel\": 1, \"seq\": 5, \"state\": \"\\ud800\"}",
                    "state",
                    "{}",
                    "row 2",
                    "7",
                    "row 2",
                    "{",
                    "JSON",
                    event(1, -5, "x"),
                    kind == Database.Kind.SQLITE ? "positive" : "seq"));
            if (kind == Database.Kind.POSTGRES) {
                wrong.put(event(1, 5, "x".repeat(31)), "(state)");
                wrong.put(event(1, 5, "\\u0000"), "(state)");
                wrong.put("{\"parcel\": 1, \"seq\": 1e999999999, \"state\": \"x\"}", "(seq)");
            }
            wrong.forEach((row, named) -> {
                ReadshapeException failure = failureOf(submit(fixture, "[%s, %s]".formatted(event(2, 1, "ok"), row)));
                assertThat(failure).as(row).hasMessageContaining(named);
                assertThat(failure.code()).as(row).isEqualTo(ErrorCode.INVALID_ARGUMENT);
            });
            for (String clash : List.of(event(1, 1, "NEW"), event(99, 1, "new"), event(2, 1, "other"))) {
                assertThat(failureOf(submit(fixture, "[%s, %s]".formatted(event(2, 1, "ok"), clash)))
                                .code())
                        .as(clash)
                        .isEqualTo(ErrorCode.CONFLICT);
            }
            assertThat(database.number("SELECT count(*) FROM event")).isOne();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "POSTGRES, ''",
        "SQLITE, ''",
        "POSTGRES, DEFERRABLE INITIALLY DEFERRED",
        "SQLITE, DEFERRABLE INITIALLY DEFERRED"
    })
    void oneBadRequestFailsAlone(Database.Kind kind, String foreignKey) {
        try (Database database = kind.create();
                EngineFixture fixture = serve(database, foreignKey)) {
            Random random = new Random(1);
            Map<Integer, String> states = new TreeMap<>();
            List<String> expected = new ArrayList<>();
            List<CompletableFuture<String>> outcomes = new ArrayList<>();
            for (int i = 0; i < 120; i++) {
                int parcel = random.nextInt(20) == 0 ? 99 : 1;
                int seq = 1 + random.nextInt(400);
                String state = "s" + random.nextInt(2);
                String earlier = parcel == 1 ? states.putIfAbsent(seq, state) : "no parcel";
                expected.add(earlier == null ? "1" : earlier.equals(state) ? "0" : "CONFLICT");
                outcomes.add(submit(fixture, event(parcel, seq, state))
                        .thenApply(result -> Integer.toString(result.inserted()))
                        .exceptionally(
                                failure -> ReadshapeException.of(failure).code().name()));
            }
            assertThat(outcomes.stream().map(CompletableFuture::join))
                    .contains("0", "CONFLICT")
                    .isEqualTo(expected);
            assertThat(database.column("SELECT state FROM event ORDER BY seq"))
                    .containsExactlyElementsOf(states.values());
            if (kind == Database.Kind.POSTGRES) {
                assertThat(database.number("SELECT count(DISTINCT xmin::text) FROM event"))
                        .isLessThan(states.size());
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void overloadIsRefusedAtOnce(Database.Kind kind) throws SQLException {
        try (Database database = kind.create();
                EngineFixture fixture = serve(database, "");
                Connection application = database.connect()) {
            Jdbc.execute(
                    application, kind == Database.Kind.SQLITE ? "BEGIN IMMEDIATE" : "BEGIN; LOCK event IN SHARE MODE");
            String note = "x".repeat(1 << 20);
            List<CompletableFuture<Append.Result>> answers = IntStream.rangeClosed(1, 30)
                    .mapToObj(seq -> submit(
                            fixture,
                            "{\"parcel\": 1, \"seq\": %d, \"state\": \"x\", \"note\": \"%s\"}".formatted(seq, note)))
                    .toList();
            assertThat(answers.get(29)).isCompletedExceptionally();
            assertThat(failureOf(answers.get(29)).code()).isEqualTo(ErrorCode.OVERLOADED);

            Jdbc.execute(application, "COMMIT");
            long written = answers.stream()
                    .filter(answer ->
                            answer.handle((result, failure) -> failure == null).join())
                    .count();
            assertThat(database.number("SELECT count(*) FROM event"))
                    .isPositive()
                    .isEqualTo(written);
            assertThat(insert(fixture, event(2, 1, "later")).inserted()).isOne();
        }
    }

    @Test
    void requestsThatWaitThroughAReloadKeepTheirOwnTables() {
        try (Database database = Database.Kind.POSTGRES.create()) {
            database.execute("""
                    CREATE TABLE earlier(name text);
                    CREATE TABLE later(name text);
                    CREATE TABLE gate(open boolean);
                    CREATE FUNCTION await_gate() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                        WHILE NOT EXISTS (SELECT FROM gate) LOOP PERFORM pg_sleep(0.01); END LOOP;
                        RETURN NEW;
                    END $$;
                    CREATE TRIGGER gated BEFORE INSERT ON earlier FOR EACH ROW EXECUTE FUNCTION await_gate()""");
            String model = "appends: {events: {table: %s, fields: [name]}}";
            try (EngineFixture fixture = new EngineFixture(database, model.formatted("earlier")).serve()) {
                CompletableFuture<Append.Result> first = submit(fixture, "{\"name\": \"a\"}");
                Await.until(
                        "the writer is held up",
                        () -> database.number("SELECT count(*) FROM pg_stat_activity"
                                        + " WHERE datname = current_database() AND wait_event = 'PgSleep'")
                                == 1);
                CompletableFuture<Append.Result> second = submit(fixture, "{\"name\": \"b\"}");
                fixture.model(model.formatted("later")).reload();
                CompletableFuture<Append.Result> third = submit(fixture, "{\"name\": \"c\"}");
                database.execute("INSERT INTO gate VALUES (true)");
                CompletableFuture.allOf(first, second, third).join();
            }
            assertThat(database.column("SELECT name FROM earlier")).containsExactlyInAnyOrder("a", "b");
            assertThat(database.column("SELECT name FROM later")).containsExactly("c");
        }
    }

    @ParameterizedTest
    @EnumSource
    void repeatsAreJudgedByTheUniqueKeysThatTheTableHasNow(Database.Kind kind) {
        try (Database database = kind.create()) {
            database.execute("CREATE TABLE event(id text, kind text); CREATE UNIQUE INDEX by_kind ON event(kind)");
            try (EngineFixture fixture =
                    new EngineFixture(database, "appends: {events: {table: event, fields: [id, kind]}}").serve()) {
                database.execute("DROP INDEX by_kind; CREATE UNIQUE INDEX by_id ON event(id)");
                String keyed = "[{\"id\": \"a\"}, {\"id\": \"b\"}]";
                assertThat(insert(fixture, keyed)).isEqualTo(new Append.Result(2, 0));
                assertThat(insert(fixture, keyed)).isEqualTo(new Append.Result(0, 2));
                String alike = "[{\"id\": \"a\"}, {\"kind\": \"click\"}, {\"kind\": \"click\"}]";
                assertThat(insert(fixture, alike)).isEqualTo(new Append.Result(2, 1));
            }
        }
    }

    @Test
    void theAnswerWaitsForTheStream() {
        try (Database database = Database.Kind.POSTGRES.create();
                EngineFixture fixture = serve(database, "")) {
            insert(fixture, event(1, 1, "first"));
            List<Long> sender = List.of(
                    database.number("SELECT active_pid FROM pg_replication_slots WHERE database = current_database()"));
            CompletableFuture<String> seenOnceAnswered;
            Child.signal("STOP", sender);
            try {
                seenOnceAnswered = submit(fixture, event(1, 2, "second"))
                        .thenApply(result -> fixture.read("parcels", "1").json());
                Await.until(
                        "it is committed",
                        () -> fixture.status("events").figures().get("transactions") == 2);
                // This gives a wrong answer the time to arrive.
                Waits.sleep(Duration.ofMillis(100));
            } finally {
                Child.signal("CONT", sender);
            }
            assertThat(seenOnceAnswered.join()).isEqualTo("{\"events\":2}");
        }
    }

    @Test
    void aLockedRowHoldsUpOnlyItsOwnRequest() throws SQLException {
        try (Database database = Database.Kind.POSTGRES.create();
                EngineFixture fixture = serve(database, "");
                Connection application = database.connect()) {
            Jdbc.execute(application, "BEGIN; SELECT FROM parcel WHERE id = 1 FOR UPDATE");
            CompletableFuture<Append.Result> blocked = submit(fixture, event(1, 1, "new"));
            assertThat(insert(fixture, event(2, 1, "new")).inserted()).isOne();
            assertThat(failureOf(blocked)).hasMessageContaining("lock");
        }
    }

    @Test
    void aCommitThatIsCutShortIsReportedAsUnknown() {
        try (Database database = Database.Kind.POSTGRES.create();
                EngineFixture fixture = serve(database, "")) {
            database.execute("""
                    CREATE FUNCTION cut() RETURNS trigger LANGUAGE plpgsql
                    AS $$ BEGIN PERFORM pg_terminate_backend(pg_backend_pid()); RETURN NULL; END $$;
                    CREATE CONSTRAINT TRIGGER cut AFTER INSERT ON event INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION cut()""");
            ReadshapeException failure = failureOf(submit(fixture, event(1, 1, "new")));
            assertThat(failure).hasMessageContaining("unknown whether");
            assertThat(failure.hint()).doesNotContain("nothing was written");
        }
    }

    @Test
    void postgresValuesArriveWholeAndRepeatAsTheyWereStored() {
        try (Database database = Database.Kind.POSTGRES.create()) {
            database.execute("""
                    CREATE DOMAIN required AS int NOT NULL DEFAULT 7;
                    CREATE TABLE t(id uuid PRIMARY KEY DEFERRABLE, big numeric, price numeric(5, 2), at timestamptz,
                                   doc json, tags text[], raw bytea, ok boolean, unlisted required)""");
            String row = """
                    {"id": "00000000-0000-0000-0000-000000000001", "big": 0.12345678901234567890123456789, "price": 1.005,
                     "at": "2026-03-01T12:00:00+02:00", "doc": {"a": [1.10, null]}, "tags": ["a,b", null], "raw": "\\\\x00ff", "ok": true}""";
            try (EngineFixture fixture = new EngineFixture(
                            database, "appends: {events: {table: t, fields: [id, big, price, at, doc, tags, raw, ok]}}")
                    .serve()) {
                assertThat(List.of(
                                insert(fixture, row).inserted(),
                                insert(fixture, row).inserted()))
                        .containsExactly(1, 0);
            }
            assertThat(
                            database.string(
                                    "SELECT concat_ws(' ', big, price, at AT TIME ZONE 'UTC', doc, tags, raw, ok, unlisted) FROM t"))
                    .isEqualTo(
                            "0.12345678901234567890123456789 1.01 2026-03-01 10:00:00 {\"a\":[1.10,null]} {\"a,b\",NULL} \\x00ff t 7");
        }
    }

    @Test
    void anSqliteRowIsNeverReplaced() {
        try (Database database = Database.sqlite()) {
            database.execute("CREATE TABLE t(id integer PRIMARY KEY ON CONFLICT REPLACE, name text COLLATE NOCASE)");
            try (EngineFixture fixture =
                    new EngineFixture(database, "appends: {events: {table: t, fields: [id, name]}}").serve()) {
                insert(fixture, "{\"id\": 1, \"name\": \"a\"}");
                assertThat(failureOf(submit(fixture, "{\"id\": 1, \"name\": \"A\"}"))
                                .code())
                        .isEqualTo(ErrorCode.CONFLICT);
            }
            assertThat(database.string("SELECT name FROM t")).isEqualTo("a");
        }
    }

    private static EngineFixture serve(Database database, String foreignKeyOptions) {
        database.execute(TABLES.formatted(foreignKeyOptions));
        return new EngineFixture(database, MODEL).serve();
    }

    private static String event(int parcel, int seq, String state) {
        return "{\"parcel\": %d, \"seq\": %d, \"state\": \"%s\"}".formatted(parcel, seq, state);
    }

    private static CompletableFuture<Append.Result> submit(EngineFixture fixture, String json) {
        return fixture.engine().feature(Appends.class).get("events").insert(json.getBytes(UTF_8));
    }

    private static Append.Result insert(EngineFixture fixture, String json) {
        return Waits.result(submit(fixture, json));
    }
}
