package dev.readshape.tests.lists;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.engine.layout.Layout;
import dev.readshape.plan.source.Capture;
import dev.readshape.plan.value.Buffer;
import dev.readshape.plan.value.Key;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One write costs a list the same work whatever its size, and the answers stay those of the SQL. */
class ProportionalWorkTest {
    private static final String MODEL = """
            lists:
              items:
                from: item
                partition: owner
                where: score <> 13
                order: score desc
                fields: [id, score, note, {label: {one: kind, join: {id: kind}, value: label}}]""";

    private static final String TABLES = """
            CREATE TABLE kind(id integer PRIMARY KEY, label text);
            INSERT INTO kind VALUES (0, 'a'), (1, 'b'), (2, 'c');
            CREATE TABLE item%s;
            WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
            INSERT INTO item SELECT i, 1 + i %% %d, i %% 1000, i %% 3, '%s' FROM n;
            CREATE INDEX item_in_order ON item(owner, score DESC, id)""";

    private static final String COLUMNS =
            "(id integer PRIMARY KEY, owner integer NOT NULL, score integer, kind integer, note text)";

    private static final String PAGE = """
            SELECT '{"id":' || i.id || ',"score":' || score || ',"label":"' || label || '"}'
            FROM item i JOIN kind k ON k.id = i.kind
            WHERE score <> 13 %s ORDER BY score DESC, i.id LIMIT %d OFFSET %d""";

    private static final String TOTAL = """
            SELECT '[{"n":' || count(*) || ',"total":' || sum(score) || '}]' FROM item WHERE score <> 13""";

    private final Random random = new Random(1);

    @ParameterizedTest
    @EnumSource(Database.Kind.class)
    void aPartitionTooLargeToHoldHasItsFirstPagesInMemory(Database.Kind kind) {
        try (Database database = filled(kind, COLUMNS, 18_000, 1, 1000);
                EngineFixture fixture = new EngineFixture(database, MODEL).serve()) {
            assertThat(checkPages(database, fixture)).isFalse();
            long reads = fixture.snapshotReads();
            for (int step = 0; step < 15; step++) {
                change(database, fixture, "UPDATE item SET score = %d WHERE id = %d".formatted(990 + step, step + 1));
                change(database, fixture, "DELETE FROM item WHERE id = " + (999 + 1000 * step));
                assertThat(checkPages(database, fixture)).isTrue();
            }
            assertThat(fixture.snapshotReads()).isEqualTo(reads);
            assertThat(figure(fixture, "headLoads")).isEqualTo(1);

            change(database, fixture, "DELETE FROM item WHERE score > 975");
            checkPages(database, fixture);
            assertThat(figure(fixture, "headLoads")).isEqualTo(2);

            change(database, fixture, "DELETE FROM item WHERE score > 400");
            checkTotal(database, fixture, List.of("1"));
            assertThat(checkTotal(database, fixture, List.of("1"))).isTrue();
        }
    }

    @ParameterizedTest
    @EnumSource(Database.Kind.class)
    void theFirstPagesOfAHeldPartitionNeedNoTable(Database.Kind kind) {
        try (Database database = filled(kind, COLUMNS, 4000, 2, 40);
                EngineFixture fixture = new EngineFixture(database, MODEL).serve()) {
            long reads = fixture.snapshotReads();
            for (int step = 0; step < 30; step++) {
                change(database, fixture, someWrites(2));
                assertThat(checkPages(database, fixture)).isTrue();
            }
            assertThat(fixture.snapshotReads()).isEqualTo(reads);
            assertThat(figure(fixture, "headLoads")).isEqualTo(1);
            assertThat(figure(fixture, "partitionScans")).isZero();

            // Too few of the first rows pass this filter.
            checkPage(database, fixture, List.of("1"), "&score=lt.100", "AND owner = 1 AND score < 100", 5, 0);
            change(database, fixture, "UPDATE kind SET label = 'z' WHERE id = 1");
            checkPages(database, fixture);
            change(database, fixture, kind == Database.Kind.POSTGRES ? "TRUNCATE item" : "DELETE FROM item");
            checkPages(database, fixture);
        }
    }

    @ParameterizedTest
    @EnumSource(Database.Kind.class)
    void aHeadThatIsLoadedDuringWritesMissesNone(Database.Kind kind) {
        try (Database database = filled(kind, COLUMNS, 18_000, 1, 1000);
                EngineFixture fixture = new EngineFixture(database, MODEL).serve()) {
            for (int round = 0; round < 3; round++) {
                change(database, fixture, "DELETE FROM item WHERE score > " + (970 - 30 * round));
                CompletableFuture<Void> writes = CompletableFuture.runAsync(() -> {
                    for (int i = 0; i < 40; i++) {
                        database.execute(someWrites(1));
                    }
                });
                Listed.page(fixture.engine(), "items", List.of("1"), "limit=1");
                writes.join();
                fixture.sync();
                assertThat(checkPages(database, fixture)).isTrue();
            }
        }
    }

    @ParameterizedTest
    @EnumSource(Database.Kind.class)
    void aQueryOverAllPartitionsScansThemOnce(Database.Kind kind) {
        try (Database database = filled(kind, COLUMNS, 4000, 400, 1);
                EngineFixture fixture = new EngineFixture(database, MODEL).serve()) {
            checkPage(database, fixture, List.of(), "", "", 20, 0);
            long scans = figure(fixture, "partitionScans");
            long rows = figure(fixture, "rowsWorkedOut");
            for (int step = 0; step < 30; step++) {
                change(database, fixture, someWrites(500));
                assertThat(checkTotal(database, fixture, List.of())).isTrue();
                checkPage(database, fixture, List.of(), "", "", 20, 0);
            }
            assertThat(figure(fixture, "partitionScans")).isEqualTo(scans);
            assertThat(figure(fixture, "rowsWorkedOut") - rows).isLessThan(100);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                COLUMNS,
                COLUMNS + " WITHOUT ROWID",
                "(id UNIQUE, owner, score, kind integer, note)",
                "(id PRIMARY KEY, owner, score, kind integer, note)",
                "(id NOT NULL UNIQUE, owner NOT NULL, score, kind integer, note, PRIMARY KEY (id, owner))"
            })
    void sqliteReadsOnlyTheChangedRows(String columns) {
        String model = MODEL.replace("score desc", "score desc, id");
        try (Database database = filled(Database.Kind.SQLITE, columns, 4000, 2, 40);
                EngineFixture fixture = new EngineFixture(database, model).serve()) {
            long reads = fixture.snapshotReads();
            for (int step = 0; step < 15; step++) {
                change(database, fixture, someWrites(2) + """
                        ; REPLACE INTO item VALUES (%d, %d, 999, 0, '')
                        ; UPDATE OR REPLACE item SET id = %d WHERE id = %d""".formatted(highId(), 1 + step % 2, highId(), highId()));
                assertThat(checkPages(database, fixture)).isTrue();
                assertThat(checkTotal(database, fixture, List.of("1"))).isTrue();
            }
            assertThat(fixture.snapshotReads()).isEqualTo(reads);
            fixture.crash();
            database.execute(someWrites(2));
            fixture.start().sync();
            checkPages(database, fixture);
            checkTotal(database, fixture, List.of("1"));
        }
    }

    /** SQLite finds a row by a key that is equal but not identical to the logged one. */
    @ParameterizedTest
    @ValueSource(strings = {"NOCASE", "BINARY"})
    void aQueryOverAWholeSqliteTableFollowsKeysThatChangeOnlyInSpelling(String collation) {
        String sql = "SELECT json_group_array(json_object('code', code, 'n', n) ORDER BY n) FROM tag";
        try (Database database = Database.sqlite();
                EngineFixture fixture =
                        new EngineFixture(database, "queries: {tags: \"SELECT code, n FROM tag ORDER BY n\"}")) {
            database.execute("""
                    CREATE TABLE tag(code COLLATE %s PRIMARY KEY, n integer) WITHOUT ROWID;
                    INSERT INTO tag VALUES ('a', 1), (7, 2), ('b', 3)""".formatted(collation));
            fixture.serve();
            fixture.await("the table is held", () -> tags(fixture).isPresent());
            long reads = fixture.snapshotReads();
            for (String write : List.of(
                    "UPDATE tag SET code = 'A' WHERE n = 1",
                    "UPDATE tag SET code = 7.0 WHERE n = 2",
                    "REPLACE INTO tag VALUES ('B', 4)",
                    "REPLACE INTO tag VALUES (7, 5)",
                    "DELETE FROM tag WHERE code = 'a'")) {
                change(database, fixture, write);
                assertThat(tags(fixture)).as(write).contains(database.string(sql));
            }
            assertThat(fixture.snapshotReads()).isEqualTo(reads);
        }
    }

    @Test
    void triggersThatLogOnlyKeysGiveTheSameAnswersUntilSetupReplacesThem() {
        try (Database database = filled(Database.Kind.SQLITE, COLUMNS, 4000, 2, 40);
                EngineFixture fixture = new EngineFixture(database, MODEL)) {
            fixture.capture()
                    .setup(
                            fixture.check().watches().stream()
                                    .map(watch -> watch.wantingRows(false))
                                    .toList(),
                            new Capture.SetupOptions(false, false));
            fixture.start().awaitReady();
            for (boolean upgraded : List.of(false, true)) {
                fixture.settle();
                long reads = fixture.snapshotReads();
                database.execute("UPDATE item SET score = score + 5000 WHERE id = 2");
                fixture.settle();
                assertThat(checkPages(database, fixture)).isTrue();
                assertThat(fixture.snapshotReads() == reads).isEqualTo(upgraded);
                assertThat(fixture.setup().statements().isEmpty()).isEqualTo(upgraded);
            }
        }
    }

    private static Database filled(Database.Kind kind, String columns, int rows, int owners, int noteLength) {
        Database database = kind.create();
        database.execute(TABLES.formatted(columns, rows, owners, "x".repeat(noteLength)));
        return database;
    }

    /** One of the rows that start near the top. */
    private int highId() {
        return 1000 * random.nextInt(4) + 990 + random.nextInt(10);
    }

    private String someWrites(int owners) {
        return Stream.generate(() -> {
                    int id = highId();
                    int owner = 1 + random.nextInt(owners);
                    int score = random.nextInt(5) == 0 ? 13 : 985 + random.nextInt(20);
                    return switch (random.nextInt(4)) {
                        case 0 -> "DELETE FROM item WHERE id = " + id;
                        case 1 -> "UPDATE item SET owner = %d WHERE id = %d".formatted(owner, id);
                        case 2 -> "UPDATE item SET score = %d WHERE id = %d".formatted(score, id);
                        default ->
                            "INSERT INTO item VALUES (%d, %d, %d, 1, '') ON CONFLICT DO NOTHING"
                                    .formatted(id, owner, score);
                    };
                })
                .limit(1 + random.nextInt(3))
                .collect(joining(";"));
    }

    private static void change(Database database, EngineFixture fixture, String writes) {
        database.execute(writes);
        fixture.sync();
    }

    /** This and the next two return whether memory alone answered. */
    private static boolean checkPages(Database database, EngineFixture fixture) {
        boolean first = checkPage(database, fixture, List.of("1"), "", "AND owner = 1", 20, 0);
        boolean later = checkPage(database, fixture, List.of("1"), "", "AND owner = 1", 56, 200);
        boolean filtered =
                checkPage(database, fixture, List.of("1"), "&label=eq.c", "AND owner = 1 AND label = 'c'", 9, 2);
        return first && later && filtered;
    }

    private static boolean checkPage(
            Database database,
            EngineFixture fixture,
            List<String> partition,
            String filter,
            String condition,
            int limit,
            int offset) {
        String query = "select=id,score,label&limit=%d&offset=%d%s".formatted(limit, offset, filter);
        Listed page = Listed.page(fixture.engine(), "items", partition, query);
        assertThat(page.json())
                .as(query)
                .isEqualTo(database.column(PAGE.formatted(condition, limit, offset)).stream()
                        .collect(joining(",", "[", "]")));
        return page.fromMemory();
    }

    private static boolean checkTotal(Database database, EngineFixture fixture, List<String> partition) {
        Listed total = Listed.of(fixture.engine(), "items", partition, "select=n:count(),total:score.sum()");
        assertThat(total.json()).isEqualTo(database.string(TOTAL + (partition.isEmpty() ? "" : " AND owner = 1")));
        return total.fromMemory();
    }

    /** Empty unless memory answers. */
    private static Optional<String> tags(EngineFixture fixture) {
        Buffer json = new Buffer();
        return fixture.engine().query("tags").read(Key.EMPTY, json) == Layout.Outcome.FOUND
                ? Optional.of(json.toString())
                : Optional.empty();
    }

    private static long figure(EngineFixture fixture, String name) {
        return fixture.status("items").figures().get(name);
    }
}
