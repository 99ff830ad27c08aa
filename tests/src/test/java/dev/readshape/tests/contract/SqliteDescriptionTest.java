package dev.readshape.tests.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.plan.catalog.Column;
import dev.readshape.plan.catalog.Names;
import dev.readshape.plan.catalog.Table;
import dev.readshape.plan.source.Capture;
import dev.readshape.plan.source.Description;
import dev.readshape.plan.source.Description.ClockUse;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.source.SnapshotRead;
import dev.readshape.plan.source.Source;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.source.Watch;
import dev.readshape.plan.sql.SqlLexer;
import dev.readshape.plan.sql.Statement;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Value;
import dev.readshape.plan.value.ValueKind;
import dev.readshape.testkit.Database;
import dev.readshape.tests.support.EngineFixture;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What SQLite's catalog says of a query without running it. */
class SqliteDescriptionTest {
    private static final String SCHEMA = """
            CREATE TABLE account(id integer PRIMARY KEY, name text, joined datetime, note);
            CREATE TABLE post(id integer PRIMARY KEY, account integer, code text);
            CREATE TABLE label(code integer);
            CREATE VIEW byline(number, author) AS SELECT p.id, a.name FROM post p LEFT JOIN account a ON a.id = p.account;
            CREATE VIEW today AS SELECT * FROM byline WHERE author = current_date;
            CREATE VIEW broken AS SELECT * FROM gone;
            CREATE VIRTUAL TABLE words USING fts4(body);
            """;

    private static final Capture.SetupOptions SETUP = new Capture.SetupOptions(false, false);
    private static final Database DATABASE = Database.sqlite();
    private static final EngineFixture FIXTURE = new EngineFixture(DATABASE, "");

    @BeforeAll
    static void createTables() {
        DATABASE.execute(SCHEMA);
    }

    @AfterAll
    static void close() {
        FIXTURE.close();
        DATABASE.close();
    }

    @Test
    void columnsHaveTheirNamesAndParametersTheirPlaces() {
        Description description = describe("SELECT name AS who, id + :by, id FROM account WHERE id = :id OR :by = 0");

        assertThat(description.names()).containsExactly("who", "id + :by", "id");
        assertThat(description.types())
                .extracting(ColumnType::kind)
                .containsExactly(ValueKind.ANY_TEXT, ValueKind.ANY, ValueKind.ANY_NUMERIC);
        assertThat(description.query()).isEqualTo("SELECT name AS who, id + ?, id FROM account WHERE id = ? OR ? = 0");
        assertThat(description.uses()).containsExactly(0, 1, 0);
        assertThat(describe("SELECT name FROM account UNION SELECT id FROM post")
                        .types()
                        .get(0)
                        .kind())
                .isEqualTo(ValueKind.ANY);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELECT account FROM post                                                 | post
            SELECT number FROM today                                                 | post account
            SELECT 1 FROM (main.[POST] p JOIN 'label' ON 1, account)                 | post label account
            SELECT 1 FROM (SELECT id, account FROM post) x, label ORDER BY 1, account | post label
            SELECT code IN label, code IS DISTINCT FROM account, 1 IN (account) FROM post | label post
            WITH ids AS (SELECT value FROM json_each(:ids)) SELECT * FROM ids, words | words
            """)
    void itFindsTheTablesThatAreRead(String sql, String tables) {
        Description description = describe(sql);

        assertThat(description.tables()).extracting(Table::toString).containsExactly(tables.split(" ", -1));
        assertThat(description.unstable()).isNull();
    }

    @Test
    void aViewsDefinitionGivesItsColumns() {
        Description description = describe("SELECT * FROM today");

        assertThat(description.views())
                .hasSize(2)
                .allSatisfy((name, view) ->
                        assertThat(describe(view.toString()).names()).containsExactly("number", "author"));
        assertThat(description.definitions()).contains("LEFT JOIN account", "current_date");
        assertThat(table("byline").columns()).extracting(Column::name).containsExactly("number", "author");
        assertThat(table("broken").columns()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELECT date(joined, :shift), datetime(:at, 'unixepoch') FROM account | NONE |
            SELECT * FROM today                                                  | DATE |
            SELECT date(), date('now', 'start of month', '-1 day')               | DATE |
            SELECT strftime('%Y', 'now'), date(:day)                             | DATE |
            SELECT date('now', '-1 hour')                                        | TIME |
            SELECT date('now', :shift)                                           | TIME |
            SELECT current_date, unixepoch()                                     | TIME |
            SELECT datetime(:at)                                                 | TIME |
            SELECT random()                                                      | NONE | random()
            SELECT date(joined, 'localtime') FROM account                        | NONE | date()
            SELECT name FROM sqlite_master                                       | NONE | sqlite_master
            SELECT name FROM pragma_table_info('post')                           | NONE | pragma_table_info
            SELECT * FROM words_content                                          | NONE | words_content
            """)
    void itKnowsWhatElseAnAnswerDependsOn(String sql, ClockUse clock, @Nullable String unstable) {
        Description description = describe(sql);

        assertThat(description.clock()).isEqualTo(clock);
        if (unstable == null) {
            assertThat(description.unstable()).isNull();
        } else {
            assertThat(description.unstable()).startsWith(unstable);
        }
    }

    /** A semicolon stands for a line break. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELECT p.code; , a.code; FROM post p, account a      | 1 | no such column: a.code
            SELECT 1; FROM post; JOIN posts                      | 2 | no such table: posts
            SELECT 1, 2; , 3,; , 4                               | 2 | near ",": syntax error
            SELECT 1; , lower(1, 2)                              | 1 | wrong number of arguments to function lower()
            SELECT 1; FROM                                       | 1 | incomplete input
            WITH one AS (SELECT 1); DELETE FROM post             | 1 | it writes
            WITH one AS (SELECT 1); REPLACE INTO label VALUES (1) | 1 | it writes
            """)
    void aMistakeIsRefusedWithItsLine(String sql, int line, String message) {
        assertThatThrownBy(() -> describe(sql.replace(';', '\n')))
                .hasMessage(message)
                .isInstanceOfSatisfying(
                        Statement.Refusal.class,
                        refusal -> assertThat(refusal.line()).isEqualTo(line));
    }

    /** Each argument is as a URL spells it. The value is JSON, and missing where the argument is refused. */
    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            note = :p                    ; 7    ; 7
            note = :p                    ; 1.5  ; 1.5
            note = :p                    ; 007  ; "007"
            note = :p                    ; true ; 1
            a.name = :p                  ; 7    ; "7"
            :p = lower(note)             ; 7    ; "7"
            note = lower(:p)             ; true ; "true"
            note LIKE :p || '%'          ; 7    ; "7"
            CAST(:p AS text) = note      ; 7    ; "7"
            p.code NOT IN ('a', :p)      ; 7    ; "7"
            l.code BETWEEN 1 AND :p      ; 007  ; 7
            note * :p > 1                ; 1.50 ; 1.5
            1 LIMIT :p                   ; 20   ; 20
            1 LIMIT :p                   ; many ;
            """)
    void anArgumentIsReadAsItsPlaceSuggests(String condition, String argument, @Nullable String json) {
        ColumnType type = describe("SELECT 1 FROM account a, post AS p, label l WHERE " + condition)
                .parameters()
                .get(0);

        assertThat(type.rules().argument(type, argument, false).map(Value::json))
                .isEqualTo(Optional.ofNullable(json));
        if (!type.kind().isInteger()) {
            assertThat(type.rules().argument(type, argument, true)).contains(Value.of(argument));
        }
    }

    @Test
    void aReadCannotWriteAndLeavesItsConnectionAbleTo() {
        Source source = FIXTURE.source();
        try (SnapshotRead read = source.read(List.of())) {
            assertThatThrownBy(
                            () -> read.query(Sql.of("INSERT INTO label VALUES (1) RETURNING 1"), List.of(), row -> {}))
                    .hasMessageContaining("readonly");
        }
        source.withConnection(connection -> Jdbc.strings(connection, "INSERT INTO label VALUES (2) RETURNING 1"));

        assertThat(DATABASE.column("SELECT code FROM label")).containsExactly("2");
    }

    @Test
    void viewsAndVirtualTablesAreWatchedWithoutTriggers() {
        List<Watch> watches = Stream.of("byline", "broken", "words", "post")
                .map(name -> Watch.of(table(name), List.of(), List.of()))
                .toList();
        Capture capture = FIXTURE.capture();
        capture.setup(List.of(), SETUP);
        assertThat(capture.inspect(List.of()).fault()).isNull();
        capture.setup(watches, SETUP);

        assertThat(capture.inspect(watches).tables())
                .hasSize(4)
                .allSatisfy((name, state) -> assertThat(state.fault()).isNull());
        assertThat(capture.mend(watches)).isEmpty();
    }

    private static Table table(String name) {
        return Names.match(name, FIXTURE.source().catalog().tables(), Table::toString)
                .orElseThrow();
    }

    private static Description describe(String sql) {
        return FIXTURE.source().catalog().describe(Statement.parse(sql, SqlLexer.SQLITE));
    }
}
