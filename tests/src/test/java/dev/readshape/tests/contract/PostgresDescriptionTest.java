package dev.readshape.tests.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.catalog.TableName;
import dev.readshape.plan.source.Capture;
import dev.readshape.plan.source.Catalog;
import dev.readshape.plan.source.Description;
import dev.readshape.plan.source.Inspection;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.source.SnapshotRead;
import dev.readshape.plan.source.Source;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.source.Watch;
import dev.readshape.plan.sql.SqlLexer;
import dev.readshape.plan.sql.Statement;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.Value;
import dev.readshape.testkit.Database;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What PostgreSQL says of a query without running it. */
class PostgresDescriptionTest {
    private static final Database DATABASE = Database.Kind.POSTGRES.create();
    private static final Source SOURCE = Source.open(DATABASE.url(), Path.of("."));

    private final Catalog catalog = SOURCE.catalog();

    @BeforeAll
    static void createSchema() {
        DATABASE.execute("""
                CREATE TYPE mood AS ENUM ('sad', 'glad');
                CREATE TABLE post(id bigint PRIMARY KEY, title varchar(9) COLLATE "C", meta json, tags text[], at timestamptz);
                INSERT INTO post VALUES (1, 'a', '{"b": 1, "a": 2}'), (2, 'b', '[]'), (3, 'b', NULL);
                CREATE TABLE diary(mood mood);
                CREATE TABLE log(day int) PARTITION BY LIST (day); CREATE TABLE log_1 PARTITION OF log FOR VALUES IN (1);
                CREATE UNLOGGED TABLE draft(id int);
                CREATE SEQUENCE ticket;
                CREATE MATERIALIZED VIEW digest AS SELECT count(*) FROM post;
                CREATE VIEW recent AS SELECT id, tags[:id] FROM post WHERE at > current_date;
                CREATE VIEW logged AS SELECT id FROM recent, log;
                CREATE VIEW lucky AS SELECT id FROM post WHERE random() < 0.5;
                CREATE FUNCTION twice(int) RETURNS int IMMUTABLE RETURN $1 * 2;
                CREATE FUNCTION lower(varchar) RETURNS text IMMUTABLE RETURN 'x';
                CREATE FUNCTION posts(bigint, int) RETURNS bigint STABLE RETURN (SELECT count(*) FROM post);
                CREATE FUNCTION replies(post) RETURNS int STABLE RETURN 0;
                CREATE FUNCTION weight(mood) RETURNS int STABLE RETURN 1;
                CREATE FUNCTION titled(int) RETURNS text IMMUTABLE LANGUAGE sql AS 'SELECT title FROM public."post" WHERE id = $1';
                CREATE FUNCTION shout(int) RETURNS text IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN upper(titled ($1)); END';
                CREATE FUNCTION paired() RETURNS bigint IMMUTABLE LANGUAGE sql AS 'SELECT count(*) FROM (SELECT) one, post';
                CREATE FUNCTION newest() RETURNS int IMMUTABLE RETURN (SELECT max(id) FROM post);
                CREATE FUNCTION next_id() RETURNS int IMMUTABLE RETURN newest() + 1;
                CREATE FUNCTION days(date) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT current_date - $1';
                CREATE FUNCTION is_past(timestamptz) RETURNS boolean IMMUTABLE RETURN $1 < now();
                CREATE FUNCTION honest(post date, titled text) RETURNS text IMMUTABLE LANGUAGE sql AS $$
                  -- Nothing comes from post.
                  SELECT extract(year FROM post) || 'from post, now()' || titled || (post IS DISTINCT FROM post) || max(n)
                  FROM generate_series(1, 2) n GROUP BY titled, post $$;
                CREATE CAST (mood AS int) WITH FUNCTION weight;
                CREATE OPERATOR <+> (FUNCTION = posts, LEFTARG = bigint, RIGHTARG = int);
                CREATE AGGREGATE tally(int) (SFUNC = posts, STYPE = bigint)""");
    }

    @AfterAll
    static void close() {
        SOURCE.close();
        DATABASE.close();
    }

    @Test
    void namesTheTypesOfParametersAndColumns() {
        Description query = describe("""
                SELECT id, title AS name, meta, :free AS echo, json_build_array(:item) FROM post
                WHERE (:id IS NULL OR id = :id) AND (:tags IS NULL OR tags && :tags) AND meta::jsonb ? 'a' LIMIT:most""");

        assertThat(query.parameters())
                .extracting(ColumnType::sql)
                .containsExactly("text", "text", "bigint", "text[]", "bigint");
        assertThat(query.names()).containsExactly("id", "name", "meta", "echo", "json_build_array");
        assertThat(query.types())
                .extracting(type -> type.sql() + type.collate())
                .containsExactly("bigint", "character varying COLLATE \"C\"", "json", "text", "json");
        assertThat(run(query, Value.of("?"), Value.of("i"), Value.of(1), Value.NULL, Value.of(5)))
                .containsExactly("[1, \"a\", {\"a\":2,\"b\":1}, \"?\", [\"i\"]]");
    }

    @Test
    void aParameterIsOneExpressionWhereverItStands() {
        Description query = describe("SELECT title || :end, count(*) FROM post GROUP BY title || :end ORDER BY 2 DESC");

        assertThat(run(query, Value.of("!"))).containsExactly("[\"b!\", 2]", "[\"a!\", 1]");
    }

    @Test
    void findsTheTablesBehindViews() {
        Description query = describe("SELECT FROM logged, digest, draft");

        assertThat(query.tables())
                .extracting(table -> table + ": " + table.unsupported())
                .containsExactlyInAnyOrder(
                        "post: null", "log: null", "digest: it is a materialized view", "draft: it is unlogged");
        assertThat(query.views().keySet()).extracting(TableName::name).containsExactly("logged", "recent");
        assertThat(query.unstable()).isNull();
        assertThat(run(query)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELECT twice(1), to_char(at, 'YYYY'), json_agg(id) AS user FROM post GROUP BY at | NONE |
            SELECT 'now', 1 AS xmin, age(at, at) FROM post | NONE |
            SELECT * FROM logged                      | DATE |
            SELECT now(), current_date                | TIME |
            SELECT age(at) FROM post                  | TIME |
            SELECT clock_timestamp()                  | NONE | clock_timestamp()
            SELECT * FROM lucky                       | NONE | random()
            SELECT current_user                       | NONE | current_user
            SELECT current_setting('work_mem')        | NONE | current_setting()
            SELECT p.xmin FROM post p                 | NONE | the system column xmin
            SELECT id FROM post TABLESAMPLE system(1) | NONE | tablesample
            SELECT id FROM post WHERE at < 'today'    | NONE | 'today'
            SELECT relname FROM pg_class              | NONE | the system catalog pg_class
            SELECT last_value FROM ticket             | NONE | the sequence ticket
            SELECT posts(1, 1)                        | NONE | posts()
            SELECT p.replies FROM post p              | NONE | replies()
            SELECT honest('2020-01-01', 'a')          | NONE |
            SELECT titled(1)                          | NONE | titled() (declared IMMUTABLE, but it reads a table or the clock)
            SELECT shout(1)                           | NONE | shout() (declared IMMUTABLE, but it reads a table or the clock)
            SELECT paired()                           | NONE | paired() (declared IMMUTABLE, but it reads a table or the clock)
            SELECT next_id()                          | NONE | next_id() (declared IMMUTABLE, but it reads a table or the clock)
            SELECT days('2020-01-01')                 | NONE | days() (declared IMMUTABLE, but it reads a table or the clock)
            SELECT is_past(at) FROM post              | NONE | is_past() (declared IMMUTABLE, but it reads a table or the clock)
            SELECT tally(1)                           | NONE | tally()
            SELECT id <+> 1 FROM post                 | NONE | the operator <+>
            SELECT mood::int FROM diary               | NONE | the cast from mood to integer
            """)
    void findsWhatChangesWhileTheRowsDoNot(String sql, Description.ClockUse clock, @Nullable String unstable) {
        Description query = describe(sql);

        assertThat(query.clock()).isEqualTo(clock);
        assertThat(query.unstable()).isEqualTo(unstable);
    }

    @Test
    void namesTheFunctionsThatMayHideBuiltInOnes() {
        assertThat(describe("SELECT lower(title), upper(title) FROM post").ownFunctions())
                .containsExactly("lower");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SELECT '😀😀😀😀😀😀' -- ?~FROM post WHERE~titel = :a~AND true | 2 | column "titel" does not exist
            SELECT id~FROM post~WHERE                                  | 2 | syntax error
            SELECT~'open                                               | 1 | close the quote
            WITH gone AS (~DELETE FROM post RETURNING id)~TABLE gone   | 1 | it writes
            WITH one AS (SELECT 1)~~UPDATE post SET id = 1             | 2 | it writes
            SELECT id~INTO copy FROM post                              | 1 | it writes
            SELECT id FROM post~FOR SHARE                              | 1 | it locks rows
            """)
    void refusesAMistakeAtItsLine(String sql, int line, String message) {
        assertThatThrownBy(() -> describe(sql.replace('~', '\n')))
                .hasMessageContaining(message)
                .isInstanceOfSatisfying(
                        Statement.Refusal.class,
                        refusal -> assertThat(refusal.line()).isEqualTo(line));
    }

    @Test
    void aWriteAtRunTimeFailsTheQueryAlone() {
        assertThatThrownBy(() -> run(describe("SELECT nextval('ticket')")))
                .hasMessageContaining("may only read")
                .isInstanceOfSatisfying(
                        ReadshapeException.class,
                        failure -> assertThat(failure.code()).isEqualTo(ErrorCode.QUERY_FAILED));
    }

    @Test
    void outlastsAMigration() throws SQLException {
        try (Connection migration = DATABASE.connect()) {
            Jdbc.execute(migration, "BEGIN; LOCK post");
            CompletableFuture<Description> query = CompletableFuture.supplyAsync(() -> describe("TABLE post"));
            Jdbc.execute(migration, "SELECT pg_sleep(0.8); COMMIT");

            assertThat(query.join().tables()).hasSize(1);
        }
    }

    @Test
    void viewsAreWatchedForMigrationsAlone() {
        Capture capture = SOURCE.capture("views");
        List<Watch> watches = catalog.tables().stream()
                .filter(table -> table.unsupported() != null)
                .map(table -> Watch.of(table, List.of(), List.of()))
                .toList();
        capture.setup(watches, new Capture.SetupOptions(false, false));
        Set<String> stamps = new HashSet<>();
        for (String migration :
                List.of("SELECT", "CREATE VIEW v AS SELECT 1 n", "CREATE OR REPLACE VIEW v AS SELECT 2 n")) {
            DATABASE.execute(migration);
            Inspection inspection = capture.inspect(watches);

            assertThat(stamps.add(inspection.schemaStamp())).isTrue();
            assertThat(inspection.fault()).isNull();
            assertThat(inspection.tables().values()).hasSameSizeAs(watches).allMatch(table -> table.fault() == null);
        }
        assertThat(capture.inspect(List.of()).fault()).isNull();
    }

    private Description describe(String sql) {
        return catalog.describe(Statement.parse(sql, SqlLexer.POSTGRES));
    }

    private static List<String> run(Description query, Value... arguments) {
        List<String> rows = new ArrayList<>();
        try (SnapshotRead read = SOURCE.read(query.tables())) {
            read.query(
                    new Sql(
                            query.query(),
                            query.uses().stream().map(use -> arguments[use]).toList()),
                    query.types(),
                    row -> rows.add(IntStream.range(0, query.types().size())
                            .mapToObj(row::get)
                            .toList()
                            .toString()));
        }
        return rows;
    }
}
