package dev.readshape.tests.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Capture;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.source.ChangeStream;
import dev.readshape.plan.source.GapException;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.source.Watch;
import dev.readshape.plan.work.Patience;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import dev.readshape.tests.support.Parcels;
import dev.readshape.tests.support.Scene;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SqliteTriggersTest {
    private static final String OWNERS = """
            CREATE TABLE owner(id integer PRIMARY KEY);
            INSERT INTO owner VALUES (1), (2);
            """;
    private static final String MODEL =
            "documents: {owners: {from: owner, fields: [{items: {count: item, join: {owner: id}}}]}}";

    /** The first owner has the item {@code (1, 'a', 1)}, which a write to the second one's removes. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            (id integer PRIMARY KEY, code, owner)                              | | id = 1
            (id integer PRIMARY KEY, code, owner)                              | | id = '1'
            (id integer PRIMARY KEY DESC, code, owner)                         | | id = 1
            (id, code, owner)                                                  | | rowid = 1
            (id, code text PRIMARY KEY, owner)                                 | | rowid = 1
            (id, code text PRIMARY KEY, owner) WITHOUT ROWID                   | | code = 'a'
            (id, code UNIQUE, owner)                                           | | code = 'a'
            (id text UNIQUE, code, owner)                                      | | id = 1
            (id, code COLLATE NOCASE UNIQUE, owner)                            | | code = 'A'
            (id, code NOT NULL DEFAULT 'a' UNIQUE, owner)                      | | code = NULL
            (id, code NOT NULL DEFAULT (lower('A')) UNIQUE, owner)             | | code = NULL
            (id, code NOT NULL DEFAULT a UNIQUE, owner)                        | | code = NULL
            (id, code NOT NULL DEFAULT 'A', owner)                             | (lower(code)) | code = NULL
            (id, code, owner, folded AS (lower(code)) UNIQUE)                  | | code = 'A'
            (id, code, owner, folded AS (lower(code)) STORED UNIQUE)           | | code = 'A'
            (id, code, owner, kind DEFAULT 0, UNIQUE (kind, code))             | | code = 'a'
            (id, code, owner)                                                  | (code COLLATE RTRIM DESC) | code = 'a '
            (id, code, owner)                                                  | (lower("code") DESC) | code = 'A'
            (id, code, owner)                                                  | (lower(code) COLLATE RTRIM) | code = 'A '
            (id, code, owner, text)                                            | (CAST(id AS text)) | id = '1'
            (id, code, owner)                                                  | (id * 0) WHERE item.code < 'b' | code = 'aa'
            (id integer, code, owner)                                          | (code) WHERE id IN ('1', '2') | code = 'a'
            (id, code, owner)                                                  | (length(code)) WHERE id < 1.5 -- why | id = 0
            """)
    void replaceIsSeenThroughEveryKindOfUniqueIndex(String table, @Nullable String index, String collision) {
        String column = collision.split(" = ", -1)[0];
        String value = collision.split(" = ", -1)[1];
        Map<String, String> row = new LinkedHashMap<>(Map.of("id", "2", "code", "'b'", "owner", "2"));
        row.put(column, value);
        for (String write : List.of(
                "REPLACE INTO item(%s) VALUES (%s)"
                        .formatted(String.join(", ", row.keySet()), String.join(", ", row.values())),
                "UPDATE OR REPLACE item SET %s WHERE owner = 2".formatted(collision))) {
            try (Database database = Database.sqlite();
                    EngineFixture fixture = new EngineFixture(database, MODEL)) {
                database.execute(OWNERS + "CREATE TABLE item" + table
                        + "; INSERT INTO item(id, code, owner) VALUES (1, 'a', 1), (2, 'b', 2)");
                if (index != null) {
                    database.execute("CREATE UNIQUE INDEX extra ON item" + index);
                }
                assertThat(fixture.serve().read("owners", "1").json()).isEqualTo("{\"items\":1}");
                database.execute(write);
                fixture.sync();
                assertThat(database.number("SELECT count(*) FROM item WHERE owner = 1"))
                        .isZero();
                assertThat(fixture.read("owners", "1").json()).as(write).isEqualTo("{\"items\":0}");
            }
        }
    }

    /** In one transaction and with no server, so nothing can be mended before the writes that follow. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            (id integer PRIMARY KEY, code, owner)                   |                                   | owner
            (id, code, owner)                                       |                                   | owner
            (id PRIMARY KEY, code, owner) WITHOUT ROWID             |                                   | owner
            (id UNIQUE, code, owner AS (id + 1))                    |                                   | owner
            (id integer PRIMARY KEY, code, owner)                   | (code)                            | code
            (id, code NOT NULL DEFAULT 'a', owner)                  | (owner, code)                     | code
            (id, code NOT NULL DEFAULT 'a', owner)                  | (id, code)                        | code
            (id, code, owner)                                       | (lower(CODE), id)                 | code
            (id, code, owner)                                       | (id) WHERE item.code > 'a'        | code
            (id, code, owner)                                       | (abs(id)) WHERE code AND rowid > 0 | code
            (id, code, owner)                                       | (code) WHERE owner > 0            | owner
            """)
    void everyColumnThatTheTriggersReadCanBeDropped(String table, @Nullable String index, String column)
            throws SQLException {
        try (Database plain = Database.sqlite();
                Database captured = Database.sqlite();
                EngineFixture fixture = new EngineFixture(captured, MODEL)) {
            for (Database database : List.of(plain, captured)) {
                database.execute(OWNERS + "CREATE TABLE item" + table
                        + (index == null ? "" : "; CREATE UNIQUE INDEX extra ON item" + index));
            }
            fixture.setup();
            String migration = """
                    BEGIN; INSERT INTO item(id) VALUES (1); DROP INDEX IF EXISTS extra; ALTER TABLE item DROP COLUMN %s;
                    INSERT INTO item(id) VALUES (2), (3); REPLACE INTO item(id) VALUES (2);
                    UPDATE item SET id = 4 WHERE id = 3; DELETE FROM item WHERE id = 1; COMMIT""".formatted(column);
            assertThat(outcome(captured, migration)).isEqualTo(outcome(plain, migration));
        }
    }

    /** The statement has the same outcome with capture as without. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            (id integer PRIMARY KEY, owner)             | INSERT INTO item VALUES (NULL, x'00ff'), (NULL, 9e999), (NULL, NULL), (NULL, CAST(x'ff' AS text))
            (id integer PRIMARY KEY, owner)             | INSERT OR ROLLBACK INTO item VALUES (7, 1), (8, 1)
            (id integer PRIMARY KEY, owner)             | INSERT INTO item VALUES (7, 1), (7, 2) ON CONFLICT DO UPDATE SET owner = excluded.owner
            (id integer PRIMARY KEY, owner)             | INSERT OR IGNORE INTO item VALUES (7, 1), (7, 2)
            (id integer PRIMARY KEY, owner)             | INSERT INTO item VALUES (7, 1); UPDATE item SET owner = 2; DELETE FROM item
            (id, owner REFERENCES owner ON DELETE CASCADE) | PRAGMA foreign_keys = ON; INSERT INTO item VALUES (7, 1); DELETE FROM owner WHERE id = 1
            (id UNIQUE, owner)                          | PRAGMA recursive_triggers = ON; PRAGMA trusted_schema = OFF; REPLACE INTO item VALUES (7, 1), (7, 2)
            (id, owner, spare)                          | ALTER TABLE item DROP spare; ALTER TABLE item ADD v0; INSERT INTO item VALUES (7, 1, 0)
            (seq UNIQUE, owner, nonce, source, new, old) | INSERT INTO item(seq, owner) VALUES (7, 1); UPDATE item SET seq = 8
            (doc, owner); CREATE UNIQUE INDEX i ON item(doc ->> 'a') WHERE json_valid(doc) | INSERT INTO item VALUES ('{"a": 1}', 1), ('not JSON', 1); UPDATE item SET owner = 2
            """)
    void triggersChangeNothingForTheApplication(String table, String writes) throws SQLException {
        try (Database plain = Database.sqlite();
                Database captured = Database.sqlite();
                EngineFixture fixture = new EngineFixture(captured, MODEL)) {
            plain.execute(OWNERS + "CREATE TABLE item" + table);
            captured.execute(OWNERS + "CREATE TABLE item" + table);
            fixture.serve();
            assertThat(outcome(captured, writes)).isEqualTo(outcome(plain, writes));
            fixture.assertHeldEqualsSql();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT RAISE(IGNORE)",
                "SELECT RAISE(FAIL, 'kept')",
                "INSERT OR FAIL INTO seller VALUES (1, 'x')"
            })
    void aTriggerThatSkipsOthersCannotHideAChange(String body) {
        try (Scene scene = Scene.serving(Database.Kind.SQLITE)) {
            Runnable change = () -> {
                try {
                    scene.database().execute("UPDATE parcel SET note = note || '*' WHERE id = 1");
                } catch (IllegalStateException e) {
                    assertThat(body).contains("FAIL");
                }
            };
            scene.database().execute("CREATE TRIGGER theirs AFTER UPDATE ON Parcel BEGIN %s; END".formatted(body));
            scene.fixture().settle();
            change.run();
            scene.fixture().assertEqualsSql();

            scene.database().execute("VACUUM");
            scene.fixture().assertHeldEqualsSql();
            change.run();
            scene.fixture().assertHeldEqualsSql();
            assertThat(scene.fixture().read("tracking", "1").json()).contains("fragile**");
            assertThat(scene.fixture().setup().statements()).isEmpty();
        }
    }

    @Test
    void anApplicationThatNeverWaitsForLocksIsNotTurnedAway() throws SQLException {
        try (Scene scene = Scene.serving(Database.Kind.SQLITE);
                Connection application = scene.database().connect()) {
            Jdbc.execute(application, "PRAGMA busy_timeout = 0");
            for (int seq = 1; seq <= 300; seq++) {
                Jdbc.execute(application, List.of("BEGIN", "SELECT count(*) FROM event"));
                scene.fixture().sync();
                Jdbc.execute(application, List.of("INSERT INTO event VALUES (3, %d, 'x')".formatted(seq), "COMMIT"));
            }
            scene.fixture().assertHeldEqualsSql();
        }
    }

    @Test
    void aTransactionThatATableWithoutTriggersTookPartInIsNotDelivered() {
        try (Database database = Parcels.fill(Database.Kind.SQLITE.create());
                EngineFixture fixture = new EngineFixture(database, Parcels.MODEL)) {
            fixture.setup();
            try (ChangeStream stream = fixture.capture().open(fixture.check().watches(), null)) {
                Delivery.upToNow(stream);
                database.execute("""
        CREATE TABLE rebuilt AS SELECT * FROM event; DROP TABLE event; ALTER TABLE rebuilt RENAME TO event;
        BEGIN; DELETE FROM event; UPDATE seller SET name = 'half of it'; COMMIT""");
                assertThatThrownBy(stream::next).isInstanceOf(GapException.class);
            }
        }
    }

    /** So a fresh read needs no inspection. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ALTER TABLE parcel ADD spare              | false
            ALTER TABLE parcel ADD spare              | true
            DROP TABLE readshape_default_changes      | true
            DELETE FROM readshape_default_changes     | true
            VACUUM                                    | true
            """)
    void noMarkIsReachedAfterAMigration(String migration, boolean streaming) {
        try (Database database = Parcels.fill(Database.sqlite());
                EngineFixture fixture = new EngineFixture(database, Parcels.MODEL)) {
            fixture.setup();
            Capture capture = fixture.capture();
            List<Watch> watches = fixture.check().watches();
            capture.inspect(watches);
            if (!streaming) {
                database.execute(migration);
            }
            try (ChangeStream stream = capture.open(watches, null)) {
                if (streaming) {
                    Delivery.upToNow(stream);
                    database.execute(migration);
                }
                assertThat(capture.unannouncedStamp(Patience.FULL)).isPresent();
                assertThat(stream.mark()).isEqualTo(Long.MAX_VALUE);
                assertThatThrownBy(stream::next).isInstanceOf(GapException.class);
            }
        }
    }

    @Test
    void partialAndExpressionIndexesCount() {
        try (Database database = Database.sqlite();
                EngineFixture fixture = new EngineFixture(database, MODEL)) {
            database.execute("""
                    CREATE TABLE item(plain, partial, folded, lower, second, tested, recollated);
                    CREATE INDEX a ON item(plain, second);
                    CREATE INDEX b ON item(partial) WHERE tested > 0;
                    CREATE INDEX c ON item(lower("Folded") || 'second' DESC);
                    CREATE INDEX d ON item(recollated COLLATE NOCASE)""");
            Catalog catalog = fixture.source().catalog();
            Table item = catalog.tables().get(0);
            assertThat(item.columns())
                    .filteredOn(column -> catalog.hasIndexOn(item, List.of(column)))
                    .hasToString("[plain, partial, folded]");
        }
    }

    @Test
    void theChangeTableTrimsItself() {
        try (Scene scene = Scene.serving(Database.Kind.SQLITE)) {
            scene.fixture().stop();
            Parcels.change(scene.database());
            // As if a million changes had been logged since.
            scene.database().execute("INSERT INTO readshape_default_changes(seq) VALUES (1024 * 1000 - 1)");
            scene.database().execute("UPDATE seller SET name = 'last' WHERE id = 2");
            assertThat(scene.database().number("SELECT count(*) FROM readshape_default_changes"))
                    .isEqualTo(2);
            scene.fixture().start().assertHeldEqualsSql();
        }
    }

    @Test
    void setupNamesTheFailureThatRolledItBack() {
        try (Database database = Parcels.fill(Database.sqlite());
                EngineFixture fixture = new EngineFixture(database, Parcels.MODEL)) {
            fixture.setup();
            database.execute("""
                    DELETE FROM readshape_default_changes;
                    CREATE TRIGGER refuse BEFORE INSERT ON readshape_default_changes
                    BEGIN SELECT RAISE(ROLLBACK, 'no room'); END""");
            assertThatThrownBy(fixture::setup).hasMessageContaining("no room");
        }
    }

    private static List<Object> outcome(Database database, String writes) throws SQLException {
        try (Connection connection = database.connect()) {
            Jdbc.execute(connection, List.of(writes.split(";", -1)));
            return List.of(
                    Jdbc.strings(connection, "SELECT changes() || ' ' || last_insert_rowid()"),
                    database.rows("SELECT * FROM item"));
        }
    }
}
