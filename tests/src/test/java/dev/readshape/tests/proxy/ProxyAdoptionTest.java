package dev.readshape.tests.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.engine.Status;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.plan.work.Waits;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

/** Which statements are held, over which views, and for how long. */
class ProxyAdoptionTest {
    private static final String NAME = "SELECT name FROM author WHERE id = 1";

    @Test
    void valuesInTheTextAndListsOfAnyLengthMakeOneStatement() {
        try (Proxied proxied = Proxied.serving("");
                WireClient client = proxied.client()) {
            String sql = "SELECT id /* %s */ FROM post WHERE id IN (%s) AND title <> '%s' ORDER BY 1 LIMIT %s";
            int[] run = {0};
            assertThat(proxied.held(() -> client.column(
                            sql.formatted(run[0], "2, ".repeat(run[0]) + "1, 2", "it''s " + run[0], 5 + run[0]++))))
                    .containsExactly("1", "2");
            assertThat(proxied.status().statements()).singleElement().satisfies(statement -> {
                assertThat(statement.sql())
                        .isEqualTo("SELECT id FROM post WHERE id = ANY($1) AND title <> $2 ORDER BY ? LIMIT $3");
                assertThat(statement.calls()).isEqualTo(run[0]);
            });
        }
    }

    @Test
    void eachStatementGetsItsStrategyAndNoValueIsShown() {
        try (Proxied proxied = Proxied.serving("CREATE TABLE listed(id int PRIMARY KEY)");
                WireClient client = proxied.client()) {
            proxied.held(() -> client.run("SELECT name, 'secret' FROM author WHERE id = 1 AND name <> 'secret'"));
            proxied.held(() -> client.run("SELECT stddev(score) FROM post WHERE author_id = 1"));
            proxied.passed(
                    "random", "random()", () -> client.run("SELECT random(), E'secret', $$secret$$, 4711 FROM post"));
            proxied.passed("FOR UPDATE", "lock rows", () -> client.run("SELECT id FROM post WHERE id = 1 FOR UPDATE"));
            proxied.passed("ping", "no table", () -> client.run("SELECT 1 AS ping"));
            client.run("CREATE TABLE later(id int PRIMARY KEY); CREATE ROLE unmade PASSWORD 'secret' NONSENSE");
            client.run("CREATE TABLE later(id int PRIMARY KEY)");
            proxied.passed("later", "not being captured", () -> client.run("SELECT id FROM later"));
            proxied.held(() -> client.run("SELECT stddev(score) FROM post WHERE author_id = 1"));
            assertThat(proxied.statement("stddev").strategy()).isEqualTo("cached");
            assertThat(proxied.fixture.engine().status() + " "
                            + proxied.status().statements().stream()
                                    .map(each -> each.sql() + each.reason())
                                    .toList() + proxied.fixture.log())
                    .doesNotContain("secret", " 4711 ");
        }
    }

    @Test
    void aTableThatIsMadeAgainIsMendedAndHeld() {
        try (Proxied proxied = Proxied.serving("CREATE TABLE listed(id int PRIMARY KEY)");
                WireClient client = proxied.client()) {
            client.run("DROP TABLE listed; CREATE TABLE listed(id int PRIMARY KEY); INSERT INTO listed VALUES (1)");
            String sql = "SELECT id FROM listed WHERE id < 9 ORDER BY id";
            assertThat(proxied.held(() -> client.column(sql))).containsExactly("1");
            client.run("UPDATE listed SET id = 2");
            assertThat(proxied.held(() -> client.column(sql))).containsExactly("2");
        }
    }

    @Test
    void onlyTheModelsTablesAreCapturedAndHeld() {
        try (Proxied proxied =
                Proxied.over(Proxied.SCHEMA + "; CREATE SCHEMA sales; CREATE TABLE sales.deal(id int PRIMARY KEY)")) {
            proxied.fixture.model("proxy: {tables: [author, sales.*]}");
            try (WireClient client = proxied.start().client()) {
                assertThat(proxied.database.column("SELECT tablename FROM pg_publication_tables"))
                        .containsExactlyInAnyOrder("author", "deal");
                proxied.held(() -> client.run("SELECT id FROM sales.deal"));
                proxied.passed(
                        "FROM post",
                        "not among the proxy's tables",
                        () -> client.run("SELECT id FROM post WHERE id = 1"));
                proxied.fixture
                        .model("proxy: {tables: author, consistency: fresh}")
                        .reload();
                proxied.passed(
                        "sales.deal", "not among the proxy's tables", () -> client.run("SELECT id FROM sales.deal"));
                proxied.held(() -> client.column(NAME));
                for (int i = 0; i < 50; i++) {
                    proxied.database.execute("UPDATE author SET name = 'n%s' WHERE id = 1".formatted(i));
                    assertThat(client.column(NAME)).containsExactly("n" + i);
                }
            }
            assertThatThrownBy(() ->
                            proxied.fixture.model("proxy: {tables: [auther]}").check())
                    .hasMessageContaining("no table auther");
        }
    }

    @Test
    void aDeclaredShapesViewIsSharedAndItsStreamCarriesOn() {
        try (Proxied proxied = Proxied.over(Proxied.SCHEMA)) {
            proxied.fixture.model("{proxy: {tables: all}, documents: {authors: {from: author, fields: [id, name]}}}");
            try (WireClient client = proxied.start().client()) {
                String sender = "SELECT active_pid FROM pg_replication_slots WHERE database = current_database()";
                long before = proxied.database.number(sender);
                proxied.held(() -> client.column(NAME));
                proxied.held(() -> client.column("SELECT rating FROM author WHERE id = 1"));
                proxied.held(() -> client.column("SELECT title FROM post WHERE id = 1"));
                assertThat(proxied.fixture.engine().status().views())
                        .extracting(Status.ViewStatus::users)
                        .containsExactly(List.of("authors", "the proxy"), List.of("the proxy"), List.of("the proxy"));
                client.run("UPDATE author SET name = 'Adah', rating = 2; UPDATE post SET title = 'uno'");
                assertThat(client.column("SELECT title FROM post WHERE id = 1")).containsExactly("uno");
                assertThat(proxied.fixture.assertEqualsSql()).isZero();
                assertThat(proxied.database.number(sender)).isEqualTo(before);
                assertThat(proxied.fixture.engine().verify(false))
                        .hasSize(2)
                        .allMatch(result -> result.different() == 0 && result.compared() > 0);
            }
        }
    }

    @Test
    void aWideTableIsHeldByItsKeyAloneAndCostsItsShapesNothing() {
        try (Proxied proxied = Proxied.over("""
                CREATE TABLE page(id int PRIMARY KEY, site int, body text);
                INSERT INTO page SELECT g, 1, (SELECT string_agg(md5(g || '' || n), '') FROM generate_series(1, 200) n) FROM generate_series(1, 5) g""")) {
            proxied.fixture.model("{proxy: {tables: all}, documents: {pages: {from: page, fields: [site]}}}");
            try (WireClient client = proxied.start().client()) {
                proxied.passed(
                        "site =", "REPLICA IDENTITY FULL", () -> client.run("SELECT id FROM page WHERE site = 1"));
                proxied.held(() -> client.run("SELECT site, length(body) FROM page WHERE id = 1"));
                client.run("UPDATE page SET site = 2");
                assertThat(client.column("SELECT site, length(body) FROM page WHERE id = 1"))
                        .containsExactly("2");
                proxied.fixture.assertHeldEqualsSql();
            }
        }
    }

    @Test
    void aRestartRemembersWhatWasAdopted() {
        try (Proxied proxied = Proxied.serving("")) {
            try (WireClient client = proxied.client()) {
                proxied.held(() ->
                        client.column("SELECT name AS é FROM author WHERE id IN (1, 2) AND name <> 'x' ORDER BY id"));
            }
            proxied.stop();
            proxied.start()
                    .fixture
                    .await("it is held again", () -> proxied.status().adopted() == 1);
            assertThat(proxied.statement("AS é").strategy()).isEqualTo("maintained");
        }
    }

    @Test
    void aStatementThatNeverComesAgainDoesNotKeepItsCatalog() throws JMException {
        try (Proxied proxied = Proxied.serving("");
                WireClient client = proxied.client()) {
            long before = liveCatalogs();
            for (int i = 0; i < 10; i++) {
                client.run("CREATE VIEW report_%s AS SELECT title FROM post".formatted(i));
                String sql = "SELECT * FROM report_" + i;
                proxied.held(() -> client.run(sql));
            }
            assertThat(liveCatalogs()).isBetween(1L, before + 4);
        }
    }

    /** The histogram comes after a full collection. */
    private static long liveCatalogs() throws JMException {
        Object histogram = ManagementFactory.getPlatformMBeanServer()
                .invoke(
                        new ObjectName("com.sun.management:type=DiagnosticCommand"),
                        "gcClassHistogram",
                        new Object[] {null},
                        new String[] {String[].class.getName()});
        return Pattern.compile("(\\d+) +\\d+ +dev\\.readshape\\.postgres\\.PostgresTypes\\s")
                .matcher(histogram.toString())
                .results()
                .mapToLong(line -> Long.parseLong(line.group(1)))
                .sum();
    }

    @Test
    void aTextThatMeansThePresentTimeIsReadAnewAtEachCall() throws SQLException {
        try (Proxied proxied = Proxied.serving("");
                Connection connection = proxied.connect("")) {
            // The driver sends a string as varchar, so the cast is made while the statement runs.
            for (String sql : List.of(
                    "SELECT (?::timestamptz)::text FROM author WHERE id = 1",
                    "SELECT (?::time)::text FROM author WHERE id = 1",
                    "SELECT tstzrange(joined, ?::timestamptz)::text FROM author WHERE id = 1",
                    "SELECT concat(stddev(score), ?::timestamp) FROM post WHERE author_id = 1")) {
                proxied.held(() -> Jdbc.strings(connection, sql, "2030-01-01 10:00"));
                Set<List<String>> answers = new HashSet<>();
                for (int i = 0; i < 15; i++) {
                    Waits.sleep(Duration.ofMillis(20));
                    answers.add(Jdbc.strings(connection, sql, "Now"));
                }
                assertThat(answers).as(sql).hasSize(15);
            }
        }
    }

    @Test
    void aStatementThatGainsNothingIsPassedAgain() {
        String sql = "SELECT stddev(score) FROM post WHERE author_id = 1";
        try (Proxied proxied = Proxied.serving("");
                WireClient client = proxied.client()) {
            proxied.held(() -> client.run(sql));
            proxied.passed("stddev", "faster than they were read", () -> {
                for (int i = 0; i < 50; i++) {
                    client.run("UPDATE post SET score = -score WHERE id = 1");
                    client.run(sql);
                }
                return true;
            });
            proxied.fixture.await(
                    "its views are freed",
                    () -> proxied.fixture.engine().status().views().isEmpty());
        }
    }

    @Test
    void withoutCaptureOrMemoryEverythingIsStillRight() {
        try (Proxied proxied = Proxied.over(Proxied.SCHEMA)) {
            proxied.fixture.memoryBytes(1);
            try (WireClient client = proxied.start().client()) {
                assertThat(proxied.neverHeld(() -> client.column(NAME))).containsExactly("Ada");
            }
            proxied.stop();
            proxied.fixture.memoryBytes(64 << 20);
            try (WireClient client = proxied.start().client()) {
                proxied.held(() -> client.column(NAME));
                client.run("DROP PUBLICATION readshape_default");
                client.run("UPDATE author SET name = 'Unseen'");
                assertThat(proxied.neverHeld(() -> client.column(NAME))).containsExactly("Unseen");
            }
        }
    }
}
