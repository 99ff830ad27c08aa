package dev.readshape.tests.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.engine.ModelChanges;
import dev.readshape.engine.Status;
import dev.readshape.plan.work.Waits;
import dev.readshape.server.Access;
import dev.readshape.server.Limits;
import dev.readshape.testkit.Database.Kind;
import dev.readshape.testkit.Http;
import dev.readshape.testkit.RedisServer;
import dev.readshape.tests.support.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ReloadTest {
    private static final String NAMES = "documents:\n  names: {from: item, fields: [name]}\n";
    private static final String NOTES = "  notes: {from: item, fields: [note]}\n";
    private static final String NAME_1 = "{\"name\":\"name1\"}";

    @ParameterizedTest
    @EnumSource
    void everyWayInSeesTheNewModel(Kind kind) {
        try (Reloading server = new Reloading(kind, NAMES + "  gone: {from: review, fields: [stars]}");
                Wire redis = new Wire(server.redisPort)) {
            redis.send(Wire.command("GET", "gone:1")).through("{\"stars\":5}\r\n");
            assertThat(server.get("console/plan")).contains("gone");

            assertThat(server.reload("""
                            documents:
                              names: {from: item, fields: [name, code], search: [name]}
                              notes: {from: item, fields: [note]}
                            lists: {reviews: {from: review, partition: item_id, order: id, fields: [stars]}}
                            counters: {views: {table: item, column: views}}
                            appends: {posts: {table: review, fields: [id, item_id, stars]}}
                            """))
                    .isEqualTo("{\"added\":[\"document notes\",\"list reviews\",\"counter views\",\"append posts\"],"
                            + "\"changed\":[\"document names\"],\"removed\":[\"document gone\"]}");

            assertThat(server.fromMemory("documents/names/1")).isEqualTo("{\"name\":\"name1\",\"code\":\"c1\"}");
            assertThat(server.fromMemory("lists/reviews/1")).isEqualTo("[{\"stars\":5},{\"stars\":4}]");
            assertThat(server.get("search/names?q=name7")).contains("\"c7\"");
            assertThat(server.http.get("/v1/documents/gone/1").status()).isEqualTo(404);
            server.http
                    .post("/v1/appends/posts", "{\"id\":3,\"item_id\":2,\"stars\":1}")
                    .orThrow();
            assertThat(server.get("lists/reviews/2")).isEqualTo("[{\"stars\":1}]");
            redis.send(
                    Wire.command("GET", "gone:1") + Wire.command("GET", "notes:1") + Wire.command("INCR", "views:1"));
            assertThat(redis.through(":1\r\n")).isEqualTo("$-1\r\n" + Wire.bulk("{\"note\":\"note1\"}") + ":1\r\n");
            redis.send(Wire.command("SCAN", "0", "MATCH", "notes:1")).through("notes:1\r\n");
            for (String path :
                    List.of("/openapi.json", "/metrics", "/v1/console/model", "/v1/console/plan", "/v1/status")) {
                assertThat(server.http.get(path).orThrow())
                        .as(path)
                        .contains("notes")
                        .doesNotContain("gone");
            }

            server.reload("appends: {posts: {table: review, fields: [id, stars]}}");
            assertThat(server.http
                            .post("/v1/appends/posts", "{\"id\":4,\"item_id\":2,\"stars\":2}")
                            .body())
                    .contains("invalid_argument", "item_id");
            assertThat(server.status().views()).isEmpty();
            assertThat(server.fixture.dataFolder().resolve("search")).isEmptyDirectory();
            assertThat(server.status().reloads()).isEqualTo(2);
        }
    }

    @Test
    void aWrongModelIsRefusedWithAllItsProblemsAndNoSecret() {
        try (Reloading server = new Reloading(Kind.SQLITE, NAMES)) {
            Http.Response wrong = server.tryReload("""
                    source: postgresql://app:hunter2@127.0.0.1:1/other
                    documents:
                      names: {from: item, fields: [nmae]}
                      notes: {from: item, feilds: [note]}
                    workload: {nonsense: 1}
                    """);
            assertThat(wrong.status()).isEqualTo(400);
            assertThat(wrong.body())
                    .containsSubsequence(
                            "yaml:1",
                            "`source` has changed",
                            "yaml:3",
                            "nmae",
                            "yaml:4",
                            "feilds",
                            "yaml:5",
                            "nonsense");

            Http.Response address =
                    server.tryReload(NAMES + NOTES + "sinks: {out: {redis: \"hunter2 @\", documents: [notes]}}");
            Http.Response syntax = server.tryReload("source: \"postgresql://app:hunter2@127.0.0.1/x\n" + NAMES);
            assertThat(List.of(address.status(), syntax.status())).containsOnly(400);
            assertThat(wrong.body() + address.body() + syntax.body() + server.fixture.log())
                    .doesNotContain("hunter2");

            assertThat(server.fromMemory("documents/names/1")).isEqualTo(NAME_1);
            assertThat(server.http.get("/v1/documents/notes/1").status()).isEqualTo(404);
            assertThat(server.status().views()).hasSize(1);
        }
    }

    @Test
    void isGuardedLikeAnyPost() {
        try (Shop shop = new Shop(new Access(Shop.TOKEN), Limits.DEFAULT)) {
            assertThat(shop.http.post("/v1/reload", "").status()).isEqualTo(401);
            Http holder = shop.http.withHeader("Authorization", "Bearer " + Shop.TOKEN);
            assertThat(holder.get("/v1/reload").status()).isEqualTo(405);
            assertThat(holder.post("/v1/reload", "").orThrow())
                    .isEqualTo("{\"added\":[],\"changed\":[],\"removed\":[]}");
        }
        try (Shop shop = new Shop()) {
            assertThat(shop.http
                            .withHeader("Origin", "https://example.org")
                            .post("/v1/reload", "")
                            .status())
                    .isEqualTo(403);
            assertThat(shop.fixture.engine().status().reloads()).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aModelThatNeedsSetupIsRefusedUntilThatHasRun(Kind kind) {
        String model = NAMES + "  shelves: {from: shelf, fields: [label]}\n";
        try (Reloading server =
                new Reloading(kind, NAMES + "counters: {n: {table: item, key: code, column: views, flush: 1d}}")) {
            server.post("counters/n/c1");
            assertThat(server.tryReload(model).body()).contains("source_not_ready", "shelf", "readshape setup");
            if (kind == Kind.SQLITE) {
                assertThat(server.tryReload(NAMES + "lists: {named: {from: item, partition: name, fields: [id]}}")
                                .body())
                        .contains("source_not_ready", "item");
            }
            assertThat(server.fromMemory("documents/names/1")).isEqualTo(NAME_1);

            server.fixture.model(model).setup();
            server.fixture.sync();
            server.reload(model);
            server.fixture.settle();
            assertThat(server.database.number("SELECT views FROM item WHERE id = 1"))
                    .isEqualTo(1);
            if (kind == Kind.POSTGRES) {
                assertThat(server.fixture.log())
                        .filteredOn(line -> line.contains("names: loaded"))
                        .hasSize(1);
            }
            assertThat(server.fromMemory("documents/shelves/1")).isEqualTo("{\"label\":\"top\"}");
            server.database.execute("UPDATE shelf SET label = 'low'");
            server.fixture.assertHeldEqualsSql();
        }
    }

    @ParameterizedTest
    @EnumSource
    void onlyNewViewsLoadAndUnusedOnesAreFreed(Kind kind) {
        String lazy = "  lazy: {from: item, load: on-demand, fields: [name]}\n";
        try (Reloading server = new Reloading(kind, NAMES + lazy)) {
            server.get("documents/lazy/1");
            server.fixture.await(
                    "the miss has been filled",
                    () -> server.fixture.status("lazy").keys() == 1);
            long before = server.status().memoryBytes();
            long snapshotReads = server.fixture.snapshotReads();

            server.reload("# Every line moves.\n" + NAMES + lazy + "  again: {from: item, fields: [name]}");
            assertThat(server.fromMemory("documents/again/1")).isEqualTo(NAME_1);
            assertThat(server.fixture.snapshotReads()).isEqualTo(snapshotReads);
            assertThat(server.status().views())
                    .extracting(Status.ViewStatus::users)
                    .containsExactly(List.of("names", "again"), List.of("lazy"));
            assertThat(server.status().memoryBytes()).isEqualTo(before);

            server.reload(NAMES + lazy + NOTES + """
                      lazy_notes: {from: item, load: on-demand, fields: [note]}
                    lists: {reviews: {from: review, partition: item_id, fields: [stars]}}""");
            assertThat(server.status().views())
                    .extracting(Status.ViewStatus::users)
                    .contains(List.of("lazy", "lazy_notes"));
            assertThat(server.fromMemory("documents/lazy/1")).isEqualTo(NAME_1);
            server.fromMemory("lists/reviews/1");

            server.reload(NAMES + lazy);
            assertThat(server.fromMemory("documents/lazy/1")).isEqualTo(NAME_1);
            assertThat(server.status().memoryBytes()).isEqualTo(before);

            server.fixture.restart();
            assertThat(server.fixture.read("names", "1").fromMemory()).isTrue();
            assertThat(server.fixture.snapshotReads()).isZero();
        }
    }

    @Test
    void aRestartKnowsThatTheReloadedModelOnceFitted() {
        try (Reloading server = new Reloading(Kind.POSTGRES, NAMES)) {
            server.reload(NAMES + NOTES);
            server.database.execute("ALTER TABLE item RENAME note TO remark");
            server.fixture.restart();
            assertThat(server.fixture.status("notes").state()).isEqualTo("broken");

            server.fixture
                    .model(NAMES + "  notes: {from: item, fields: [{note: remark}]}")
                    .reload();
            server.fixture.assertHeldEqualsSql();
        }
    }

    @Test
    void aLoadThatNeverEndsKeepsTheOldFormAndBlocksNothing() throws SQLException {
        String wider =
                "documents: {names: {from: item, fields: [name, {stars: {many: review, order: id, value: stars}}]}}";
        try (Reloading server = new Reloading(Kind.POSTGRES, NAMES);
                Connection blocker = server.database.connect();
                Statement lock = blocker.createStatement()) {
            blocker.setAutoCommit(false);
            lock.execute("LOCK review");
            CompletableFuture<ModelChanges> stuck = startStuck(server, wider);
            assertThat(server.fromMemory("documents/names/1")).isEqualTo(NAME_1);
            assertThat(server.status().reloading()).isTrue();
            assertThat(server.status().ready()).isTrue();

            assertThat(server.tryReload("documents: [").status()).isEqualTo(400);
            assertThat(server.tryReload(NAMES + "sinks: {out: {redis: \"@\", documents: [names]}}")
                            .status())
                    .isEqualTo(400);
            assertThat(stuck).isNotDone();
            server.reload(NAMES);
            assertThat(Waits.result(stuck).changed()).isEmpty();
            assertThat(server.status().views()).hasSize(1);

            server.fixture.model(wider);
            try (Wire impatient = new Wire(server.httpPort)) {
                impatient.send("POST /v1/reload HTTP/1.1\r\nContent-Length: 0\r\n\r\n");
                server.fixture.await(
                        "the load has begun", () -> server.status().views().size() > 1);
            }
            blocker.rollback();
            server.fixture.await(
                    "the new form is served",
                    () -> server.get("documents/names/1").contains("[5,4]"));

            server.reload(NAMES);
            lock.execute("LOCK review");
            CompletableFuture<ModelChanges> cutShort = startStuck(server, wider);
            server.fixture.stop();
            assertThatThrownBy(() -> Waits.result(cutShort)).hasMessageContaining("stopping");
            blocker.rollback();
            server.fixture.start().awaitReady().assertHeldEqualsSql();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aCounterMovesOrGoesOnlyOnceItsIncrementsAreInTheTable(Kind kind) {
        String counter = "counters: {n: {table: item, column: %s, flush: %s}}";
        String row = "SELECT views || ' ' || likes FROM item WHERE id = 1";
        try (Reloading server = new Reloading(kind, NAMES)) {
            server.database.execute(
                    kind == Kind.SQLITE
                            ? "CREATE TRIGGER most BEFORE UPDATE ON item WHEN NEW.likes > 99 BEGIN SELECT RAISE(ABORT, 'most'); END"
                            : "ALTER TABLE item ADD CONSTRAINT most CHECK (likes <= 99)");
            server.reload(counter.formatted("views", "1d"));
            server.post("counters/n/1?by=5");
            server.reload(counter.formatted("views", "10ms"));
            server.fixture.await(
                    "the shorter period holds",
                    () -> server.database.string(row).equals("5 0"));
            server.reload(counter.formatted("views", "1d"));
            assertThat(server.post("counters/n/1")).isEqualTo("{\"value\":6}");

            server.reload(counter.formatted("likes", "1d"));
            assertThat(server.database.string(row)).isEqualTo("6 0");
            assertThat(server.post("counters/n/1?by=100")).isEqualTo("{\"value\":100}");

            assertThat(server.tryReload(NAMES).body()).contains("conflict", "cannot all be flushed", "most");
            assertThat(server.post("counters/n/1?by=-98")).isEqualTo("{\"value\":2}");
            server.reload(NAMES);
            assertThat(server.database.string(row)).isEqualTo("6 2");
            assertThat(server.http.post("/v1/counters/n/1", "").status()).isEqualTo(404);

            server.reload("counters: {n: {table: item, key: code, column: likes, flush: 1d}}");
            assertThat(server.post("counters/n/c1")).isEqualTo("{\"value\":3}");
            server.fixture.crash();
            server.fixture.start().awaitReady().stop();
            assertThat(server.database.string(row)).isEqualTo("6 3");
        }
    }

    @ParameterizedTest
    @EnumSource
    void eventStreamsCarryOn(Kind kind) {
        try (Reloading server = new Reloading(kind, NAMES);
                Wire stream = new Wire(server.httpPort)) {
            stream.send(Wire.get("/v1/documents/names/1", "Accept: text/event-stream"))
                    .through(NAME_1);
            server.reload(NAMES + NOTES);
            server.database.execute("UPDATE item SET name = 'moved' WHERE id = 1");
            assertThat(stream.through("{\"name\":\"moved\"}")).doesNotContain("failure");
            server.reload("documents: {names: {from: item, fields: [code]}}");
            assertThat(stream.through("{\"code\":\"c1\"}")).doesNotContain("failure");

            server.reload("counters: {names: {table: item, column: views}}");
            assertThat(stream.through("no longer has the document names")).doesNotContain("value");
            server.reload(NAMES);
            stream.through("{\"name\":\"moved\"}");
            server.reload("documents: {names: {from: item, key: code, fields: [name]}}");
            if (kind == Kind.POSTGRES) {
                stream.through("open the stream again");
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void anUnchangedSinkOrIndexIsNotCopiedAgain(Kind kind) {
        try (RedisServer store = RedisServer.launch()) {
            String names = "documents:\n  names: {from: item, fields: [name], search: [name]}\n";
            String sink = "sinks: {out: {redis: \"%s\", documents: [%%s]}}".formatted(store.url());
            try (Reloading server = new Reloading(kind, names + sink.formatted("names"))) {
                awaitStored(server, store, "names:40", "name40");
                server.fixture.await(
                        "the copy is done",
                        () -> server.fixture.status("out.names").complete());
                server.post("verify");
                long written = server.fixture.status("out.names").figures().getOrDefault("written", -1L);
                List<String> index = segments(server);

                server.reload("# Every line moves.\n" + names + NOTES + sink.formatted("names, notes"));
                assertThat(server.fixture.status("out.names").state()).isEqualTo("serving");
                awaitStored(server, store, "notes:40", "note40");
                assertThat(server.post("verify")).contains("\"outcome\":\"equal\"");
                assertThat(segments(server)).isNotEmpty().isEqualTo(index);
                server.database.execute("UPDATE item SET name = 'harbour' WHERE id = 2");
                awaitStored(server, store, "names:2", "harbour");
                assertThat(server.get("search/names?q=harbour&fresh=true")).contains("harbour");
                assertThat(server.fixture.status("out.names").figures().get("written"))
                        .isBetween(written, written + 2);

                server.reload(names);
                server.database.execute("UPDATE item SET name = 'ferry' WHERE id = 3");
                server.reload("documents: {names: {from: item, fields: [name, note], search: [note]}}\n"
                        + sink.formatted("names"));
                assertThat(server.fixture.status("names.search").state()).isEqualTo("serving");
                assertThat(server.get("search/names?q=note3")).contains("note3");
                awaitStored(server, store, "names:3", "{\"name\":\"ferry\",\"note\":\"note3\"}");
                assertThat(server.post("verify")).contains("\"outcome\":\"equal\"");
            }
        }
    }

    @Test
    void aChangeToWhatIsSearchedAloneMakesANewIndex() {
        String model = "documents: {names: {from: item, fields: [name, note]%s}}";
        try (Reloading server = new Reloading(Kind.SQLITE, model.formatted(""))) {
            server.reload(model.formatted(", search: [name]"));
            assertThat(server.get("search/names?q=name7")).contains("note7");
            server.reload(model.formatted(", search: [note]"));
            assertThat(server.get("search/names?q=note7")).contains("name7");
            assertThat(server.get("search/names?q=name7")).doesNotContain("note7");
        }
    }

    @Test
    void aStoreThatIsDroppedGetsNothingOfTheNewForm() {
        try (RedisServer store = RedisServer.launch();
                Reloading server = new Reloading(
                        Kind.SQLITE,
                        NAMES + "sinks: {out: {redis: \"%s\", documents: [names]}}".formatted(store.url()))) {
            awaitStored(server, store, "names:40", "name40");
            server.reload("documents: {names: {from: item, fields: [name, note]}}");
            for (int id = 1; id <= Reloading.ITEMS; id++) {
                assertThat(store.call("GET", "names:" + id)).contains("name").doesNotContain("note");
            }
        }
    }

    @Test
    void aSinkWhoseFolderCannotBeMadeFailsAlone() throws IOException {
        try (RedisServer store = RedisServer.launch();
                Reloading server = new Reloading(Kind.SQLITE, NAMES)) {
            Path blocked = Files.writeString(server.fixture.dataFolder().resolve("sinks"), "");
            server.reload(NAMES + NOTES + "sinks: {out: {redis: \"%s\", documents: [notes]}}".formatted(store.url()));
            server.fixture.await(
                    "the sink says why",
                    () -> String.valueOf(server.fixture.status("out.notes").problem())
                            .contains("data folder"));
            Files.delete(blocked);
            awaitStored(server, store, "notes:40", "note40");
        }
    }

    @Test
    void anIndexThatCannotBeFilledDoesNotReplaceOneThatWorks() throws SQLException {
        String model = "documents: {names: {from: item, load: on-demand, fields: [name, note], search: [%s]}}";
        try (Reloading server = new Reloading(Kind.POSTGRES, model.formatted("name"));
                Connection blocker = server.database.connect();
                Statement lock = blocker.createStatement()) {
            assertThat(server.get("search/names?q=name7")).contains("note7");
            blocker.setAutoCommit(false);
            lock.execute("LOCK item");
            CompletableFuture<ModelChanges> reload =
                    server.fixture.model(model.formatted("note")).engine().reload((spec, problems) -> {});
            assertThatThrownBy(() -> Waits.result(reload)).hasMessageContaining("cannot be filled");
            blocker.rollback();
            assertThat(server.get("search/names?q=name7")).contains("note7");
        }
    }

    private static CompletableFuture<ModelChanges> startStuck(Reloading server, String model) {
        CompletableFuture<ModelChanges> reload =
                server.fixture.model(model).engine().reload((spec, problems) -> {});
        server.fixture.await("the load has begun", () -> server.status().views().size() > 1);
        return reload;
    }

    private static void awaitStored(Reloading server, RedisServer store, String key, String text) {
        server.fixture.await(key + " has " + text, () -> store.call("GET", key).contains(text));
    }

    /** Writing a document again adds a segment to its index. */
    private static List<String> segments(Reloading server) {
        return Folders.files(server.fixture.dataFolder().resolve("search"), "").stream()
                .flatMap(index -> Folders.files(index, "_").stream())
                .map(Object::toString)
                .filter(name -> name.endsWith(".si"))
                .toList();
    }
}
