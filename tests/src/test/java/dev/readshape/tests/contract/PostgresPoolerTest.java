package dev.readshape.tests.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.source.Capture;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.source.SnapshotRead;
import dev.readshape.plan.source.Source;
import dev.readshape.plan.source.Sql;
import dev.readshape.plan.source.WriteTransaction;
import dev.readshape.plan.sql.SqlLexer;
import dev.readshape.plan.sql.Statement;
import dev.readshape.plan.value.ColumnType;
import dev.readshape.plan.value.ValueKind;
import dev.readshape.testkit.Await;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.PgBouncerServer;
import dev.readshape.testkit.PostgresServer;
import dev.readshape.testkit.ReadshapeProcess;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Behind PgBouncer in transaction mode, the application gets the server connections that Readshape has used. */
class PostgresPoolerTest {
    private static final String MODEL = """
            source: ${DATABASE_URL}
            documents:
              shelves: {from: shelf, fields: [name, {boxes: {many: box, value: label}}]}
            counters:
              views: {table: shelf, column: views}
            """;

    /** The process id shows a connection that was closed rather than cleaned. */
    private static final String SESSION = """
            SELECT pg_backend_pid() || ' ' || state FROM (
              SELECT name || '=' || setting FROM pg_settings WHERE name NOT LIKE 'plpgsql.%' -- The event trigger loads it.
              UNION ALL SELECT 'statement ' || statement FROM pg_prepared_statements
              UNION ALL SELECT 'cursor ' || name FROM pg_cursors WHERE name <> ''
              UNION ALL SELECT 'table ' || relname FROM pg_class WHERE relpersistence = 't'
              UNION ALL SELECT 'lock ' || objid FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()
            ) session(state)""";

    private static final String SHOWN =
            "SELECT concat_ws(' ', current_setting('TimeZone'), '1 day'::interval, 'a'::bytea, 'box'::regclass)";

    private final Database direct = Database.Kind.POSTGRES.create();
    private final PgBouncerServer pooler =
            new PgBouncerServer(PostgresServer.shared().port());
    private final Database pooled = pooler.inFrontOf(direct);
    private List<String> before = List.of();

    @BeforeEach
    void prepare() throws SQLException {
        direct.execute("""
                CREATE TABLE shelf(id integer PRIMARY KEY, name text, views bigint NOT NULL DEFAULT 0);
                CREATE TABLE box(id integer PRIMARY KEY, shelf_id integer REFERENCES shelf, label text);
                INSERT INTO shelf VALUES (1, 'top'); INSERT INTO box VALUES (1, 1, 'a');
                ALTER DATABASE %1$s SET IntervalStyle = iso_8601;
                ALTER DATABASE %1$s SET bytea_output = escape;
                ALTER DATABASE %1$s SET quote_all_identifiers = on;
                ALTER DATABASE %1$s SET default_transaction_read_only = on""".formatted(direct.name()));
        before = sessions();
    }

    @AfterEach
    void close() {
        pooler.close();
        direct.close();
    }

    @Test
    void noCommandLeavesAnythingInASession() throws SQLException {
        try (ReadshapeProcess readshape = new ReadshapeProcess().model(MODEL).source(pooled)) {
            for (String command : List.of("init --source " + pooled.url(), "setup", "measure", "teardown")) {
                readshape.run(command.split(" ", -1)).orThrow();
                assertSessionsAreAsBefore();
            }
        }
    }

    @Test
    void aPoolerThatCannotCarryReplicationIsNamedAsTheCause() {
        try (Source source = Source.open(pooled.url(), Path.of(""))) {
            Capture capture = source.capture("default");
            capture.setup(List.of(), new Capture.SetupOptions(false, false));
            if (PgBouncerServer.carriesReplication()) {
                capture.open(List.of(), null).close();
            } else {
                assertThatThrownBy(() -> capture.open(List.of(), null))
                        .hasMessageContaining("is a pooler that cannot carry replication")
                        .isInstanceOfSatisfying(
                                ReadshapeException.class,
                                e -> assertThat(e.hint()).contains("direct address"));
            }
        }
    }

    @Test
    void aTableSinkLeavesNothingEither() throws SQLException {
        String model = """
                source: ${DATABASE_URL}
                documents:
                  shelves: {from: shelf, fields: [name]}
                sinks:
                  copy: {postgres: "%s", documents: [shelves]}
                """.formatted(pooled.url());
        try (Database source = Database.Kind.POSTGRES.create();
                ReadshapeProcess readshape = new ReadshapeProcess().model(model).source(source)) {
            source.execute("CREATE TABLE shelf(id integer PRIMARY KEY, name text)");
            readshape.run("setup").orThrow();
            readshape.serve();
            Await.until(
                    "the table is made", () -> direct.number("SELECT count(to_regnamespace('readshape_sink'))") == 1);
            for (int i = 1; i <= 7; i++) {
                int rows = i;
                source.execute("INSERT INTO shelf VALUES (%s, 'top')".formatted(rows));
                Await.until(
                        "it is written", () -> direct.number("SELECT count(*) FROM readshape_sink.shelves") == rows);
            }
            readshape.stop();
            assertSessionsAreAsBefore();
        }
    }

    @Test
    void describingAQueryLeavesNothing() throws SQLException {
        try (Source source = Source.open(pooled.url(), Path.of(""))) {
            Statement query =
                    Statement.parse("SELECT name FROM shelf WHERE :id IS NULL OR id = :id", SqlLexer.POSTGRES);

            assertThat(source.catalog().describe(query).parameters()).containsExactly(ColumnType.INTEGER);
            assertSessionsAreAsBefore();
        }
    }

    @Test
    void ourSettingsHoldForEveryStatement() throws SQLException {
        try (Source source = Source.open(pooled.url(), Path.of(""))) {
            List<String> shown = new ArrayList<>();
            for (int i = 0; i < 10; i++) { // The driver would name a statement on its fifth run.
                shown.addAll(source.withConnection(connection -> Jdbc.strings(connection, SHOWN)));
                shown.addAll(WriteTransaction.run(source, Duration.ofSeconds(1), connection -> {
                            Jdbc.execute(connection, "UPDATE shelf SET views = views + 1");
                            return Jdbc.strings(connection, SHOWN);
                        })
                        .result());
                try (SnapshotRead snapshot = source.read(List.of())) {
                    snapshot.query(
                            Sql.of(SHOWN),
                            List.of(ColumnType.of("text", ValueKind.TEXT)),
                            row -> shown.add(row.get(0).plain()));
                }
                source.capture("default").inspect(List.of());
            }
            assertThat(shown).hasSize(30).containsOnly("UTC 1 day \\x61 box");
            assertThat(direct.number("SELECT views FROM shelf")).isEqualTo(10);
            assertSessionsAreAsBefore();
        }
    }

    @Test
    void aSessionOfOurOwnKeepsItsSettingsAndStatements() {
        try (Source source = Source.open(direct.url(), Path.of(""))) {
            source.withConnection(connection -> {
                for (int i = 0; i < 10; i++) {
                    assertThat(Jdbc.strings(connection, SHOWN)).containsExactly("UTC 1 day \\x61 box");
                }
                return assertThat(Jdbc.strings(connection, "SELECT statement FROM pg_prepared_statements"))
                        .contains(SHOWN);
            });
        }
    }

    private void assertSessionsAreAsBefore() throws SQLException {
        List<String> after = sessions();
        assertThat(after.stream().filter(state -> !before.contains(state))).isEmpty();
        assertThat(after).hasSameSizeAs(before);
    }

    /** Holds all of the pool's server connections at once, so that each is seen. */
    private List<String> sessions() throws SQLException {
        List<Connection> open = new ArrayList<>();
        List<String> states = new ArrayList<>();
        while (open.size() < PgBouncerServer.POOL_SIZE) {
            Connection connection = pooled.connect();
            open.add(connection);
            connection.setAutoCommit(false);
            states.addAll(Jdbc.strings(connection, SESSION));
        }
        for (Connection connection : open) {
            connection.commit();
            connection.close();
        }
        return states;
    }
}
