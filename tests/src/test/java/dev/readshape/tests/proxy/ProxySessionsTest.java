package dev.readshape.tests.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.plan.work.Waits;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a session has set, and who it is, decide what it may be given. */
class ProxySessionsTest {
    private static final String NAME = "SELECT name FROM author WHERE id = 1";

    private final String role = "r" + UUID.randomUUID().toString().replace("-", "");

    @Test
    void settingsShapeTheAnswer() {
        String sql = "SELECT joined, rating, tags FROM author WHERE id = 1";
        String day = "SELECT id FROM author WHERE joined::date = '2020-03-02'";
        String after = "SELECT id FROM author WHERE id = 1 AND joined > '2020-03-02 08:00'";
        try (Proxied proxied = Proxied.serving("");
                WireClient direct = proxied.direct();
                WireClient client = proxied.client()) {
            for (String setting : List.of(
                    "TimeZone = 'UTC'",
                    "TimeZone = 'Asia/Tokyo'",
                    "DateStyle = German",
                    "extra_float_digits = 0",
                    "TimeZone = 'UTC'")) {
                Stream.of(direct, client).forEach(each -> each.run("SET " + setting));
                assertThat(proxied.held(() -> client.run(sql))).as(setting).isEqualTo(direct.run(sql));
                for (int i = 0; i < 20; i++) {
                    Waits.sleep(Duration.ofMillis(5));
                    Stream.of(day, after)
                            .forEach(each ->
                                    assertThat(client.run(each)).as(setting).isEqualTo(direct.run(each)));
                }
            }
        }
    }

    @Test
    void aFunctionOrARollbackMayChangeTheSession() {
        try (Proxied proxied = Proxied.serving("""
                        CREATE SCHEMA other; CREATE TABLE other.author(id int PRIMARY KEY, name text); INSERT INTO other.author VALUES (1, 'Other');
                        CREATE FUNCTION away() RETURNS text LANGUAGE sql AS $$SELECT set_config('search_path', 'other', false)$$;
                        CREATE FUNCTION still() RETURNS text STABLE LANGUAGE plpgsql AS $$BEGIN RETURN public.away(); END$$;
                        CREATE VIEW inner_view AS SELECT set_config('search_path', 'other', false); CREATE VIEW outer_view AS TABLE inner_view;
                        CREATE FUNCTION moved() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN PERFORM public.away(); RETURN NEW; END$$;
                        CREATE TRIGGER moved BEFORE UPDATE ON post FOR EACH ROW EXECUTE FUNCTION moved()""");
                WireClient client = proxied.client()) {
            for (String change : List.of(
                    "SELECT away()",
                    "SELECT still()",
                    "SELECT * FROM outer_view",
                    "UPDATE post SET score = 1",
                    "SET SCHEMA 'other'")) {
                assertThat(proxied.held(() -> client.column(NAME))).containsExactly("Ada");
                client.run(change);
                assertThat(client.column(NAME)).as(change).containsExactly("Other");
                assertThat(proxied.held(() -> client.column(NAME))).containsExactly("Other");
                client.run("RESET ALL");
            }
            client.run("BEGIN");
            client.run("SET search_path = other");
            assertThat(client.column(NAME)).containsExactly("Other");
            client.run("ROLLBACK");
            assertThat(client.column(NAME)).containsExactly("Ada");
        }
    }

    @Test
    void aTemporaryTableHidesTheRealOneUntilItIsDropped() {
        try (Proxied proxied = Proxied.serving("");
                WireClient client = proxied.client()) {
            proxied.held(() -> client.column(NAME));
            client.run("CREATE TEMP TABLE author AS SELECT 1 AS id, 'Temporary' AS name");
            assertThat(proxied.neverHeld(() -> client.column(NAME))).containsExactly("Temporary");
            client.run("DROP TABLE author");
            assertThat(proxied.held(() -> client.column(NAME))).containsExactly("Ada");
        }
    }

    @Test
    void aTemporaryViewMayWrite() {
        String score = "SELECT score FROM post WHERE id = 1";
        try (Proxied proxied = Proxied.serving(
                        "CREATE FUNCTION bump() RETURNS numeric LANGUAGE sql AS 'UPDATE post SET score = score + 1 WHERE id = 1 RETURNING score'");
                WireClient writer = proxied.client();
                WireClient reader = proxied.client()) {
            proxied.held(() -> reader.column(score));
            writer.run("CREATE TEMP VIEW next_score AS SELECT bump()");
            for (int i = 0; i < 200; i++) {
                assertThat(writer.column("SELECT * FROM next_score")).isEqualTo(reader.column(score));
            }
        }
    }

    @Test
    void aSessionThatReadsFromMemoryIsNotTakenForIdle() {
        try (Proxied proxied = Proxied.serving("");
                WireClient client = proxied.client()) {
            proxied.held(() -> client.column(NAME));
            client.run("SET idle_session_timeout = '2s'");
            proxied.held(() -> client.column(NAME));
            for (long end = Waits.deadline(Duration.ofMillis(2500));
                    !Waits.hasPassed(end);
                    Waits.sleep(Duration.ofMillis(10))) {
                assertThat(client.column(NAME)).containsExactly("Ada");
            }
        }
    }

    @Test
    void aFunctionThatAnotherSchemaRedefinesIsTheSources() {
        String sql = "SELECT shout(name) FROM public.author WHERE id = 1";
        try (Proxied proxied = Proxied.serving("""
                        CREATE SCHEMA other; CREATE FUNCTION shout(text) RETURNS text IMMUTABLE LANGUAGE sql AS 'SELECT upper($1)';
                        CREATE FUNCTION other.shout(text) RETURNS text IMMUTABLE LANGUAGE sql AS 'SELECT $1 || ''!'''""");
                WireClient client = proxied.client()) {
            assertThat(proxied.held(() -> client.column(sql))).containsExactly("ADA");
            client.run("SET search_path = other, public");
            assertThat(proxied.neverHeld(() -> client.column(sql))).containsExactly("Ada!");
        }
    }

    @Test
    void aStatementOrASessionCanOptOut() {
        try (Proxied proxied = Proxied.serving("");
                WireClient client = proxied.client()) {
            proxied.held(() -> client.column(NAME));
            proxied.neverHeld(() -> client.column("/* readshape: pass */ " + NAME));
            for (String setting : List.of("readshape.pass = on", "default_transaction_isolation = serializable")) {
                client.run("SET " + setting);
                proxied.neverHeld(() -> client.column(NAME));
                client.run("RESET ALL");
                proxied.held(() -> client.column(NAME));
            }
        }
    }

    @Test
    void aTransactionKeepsItsSnapshotAndItsTime() {
        String recent = "SELECT count(*) FROM author WHERE id = 2 AND joined < now()";
        try (Proxied proxied = Proxied.serving("");
                WireClient client = proxied.client();
                WireClient writer = proxied.client()) {
            client.run("SET TimeZone = 'UTC'");
            proxied.held(() -> client.column(NAME));
            proxied.held(() -> client.column(recent));
            client.run("BEGIN ISOLATION LEVEL REPEATABLE READ");
            client.run(NAME);
            writer.run("UPDATE author SET name = 'Later' WHERE id = 1");
            assertThat(proxied.neverHeld(() -> client.column(NAME))).containsExactly("Ada");
            client.run("COMMIT");
            client.run("BEGIN");
            client.run(recent);
            writer.run("UPDATE author SET joined = now() WHERE id = 2");
            assertThat(proxied.neverHeld(() -> client.column(recent))).containsExactly("0");
            assertThat(proxied.held(() -> client.column(NAME))).containsExactly("Later");
        }
    }

    @ParameterizedTest(name = "event trigger: {0}")
    @ValueSource(booleans = {true, false})
    void aRevocationHoldsOnceItIsAcknowledged(boolean hasTrigger) {
        try (Proxied proxied = Proxied.over(Proxied.SCHEMA
                + "; CREATE ROLE %1$s LOGIN; CREATE ROLE %1$s_group; CREATE ROLE %1$s_heir".formatted(role))) {
            Proxied served = hasTrigger ? proxied : asOwner(proxied);
            served.start();
            try (WireClient admin = served.client();
                    WireClient client = served.client(role)) {
                for (List<String> rights : List.of(
                        List.of("GRANT SELECT ON author TO %s", "REVOKE SELECT ON author FROM %s"),
                        List.of("GRANT SELECT (id, name) ON author TO %s", "REVOKE SELECT (name) ON author FROM %s"),
                        List.of(
                                "GRANT SELECT ON author TO %1$s_group; GRANT %1$s_group TO %1$s",
                                "DO 'BEGIN REVOKE %1$s_group FROM %1$s; END'"),
                        List.of("GRANT %1$s_group TO %1$s", "ALTER ROLE %1$s NOINHERIT; REVOKE %1$s_group FROM %1$s"),
                        List.of("ALTER ROLE %s SUPERUSER", "ALTER ROLE %s NOSUPERUSER"),
                        List.of(
                                "GRANT SELECT ON author TO %1$s_owner; ALTER TABLE author OWNER TO %1$s; GRANT SELECT ON author TO %1$s_owner",
                                "REASSIGN OWNED BY %1$s TO %1$s_heir"),
                        List.of("GRANT SELECT ON author TO %s", "REVOKE USAGE ON SCHEMA public FROM PUBLIC"))) {
                    admin.run("CREATE ROLE %s_owner".formatted(role));
                    assertThat(admin.column(rights.get(0).formatted(role))).isEmpty();
                    assertThat(served.held(() -> client.column(NAME))).containsExactly("Ada");
                    assertThat(admin.column(rights.get(1).formatted(role))).isEmpty();
                    assertThat(client.column(NAME)).as(rights.get(1)).containsAnyOf("42501", "42P01");
                }
            } finally {
                served.stop();
            }
        }
    }

    @Test
    void aRevocationAroundTheProxyHoldsWithinASecond() {
        try (Proxied proxied = Proxied.serving(
                        "CREATE ROLE %1$s LOGIN; CREATE ROLE %1$s_group ROLE %1$s; GRANT SELECT ON author TO %1$s_group"
                                .formatted(role));
                WireClient client = proxied.client(role)) {
            proxied.held(() -> client.column(NAME));
            proxied.database.execute("REVOKE %1$s_group FROM %1$s".formatted(role));
            Waits.sleep(Duration.ofSeconds(1));
            assertThat(client.column(NAME)).containsExactly("42501");
        }
    }

    @Test
    void anotherRoleIsGivenNothingThatItMayNotRead() {
        String guarded = "SELECT (SELECT title FROM post WHERE id = 1) FROM author WHERE id = 1 AND $1 = 1";
        String branch =
                "SELECT CASE WHEN $1 = 1 THEN (SELECT title FROM post WHERE id = 1) END FROM author WHERE id = 1";
        try (Proxied proxied =
                        Proxied.serving("CREATE ROLE %1$s LOGIN; GRANT SELECT ON author TO %1$s".formatted(role));
                WireClient admin = proxied.client();
                WireClient client = proxied.client(role)) {
            proxied.held(() -> admin.call(guarded, false, 1));
            proxied.held(() -> admin.call(branch, false, 1));
            assertThat(proxied.neverHeld(() -> client.call(guarded, false, 1)))
                    .anyMatch(reply -> reply.contains("42501"));
            // The source checks no table of a branch that it can rule out beforehand.
            proxied.held(() -> client.call(branch, false, 0));
            assertThat(client.call(branch, false, 1)).anyMatch(reply -> reply.contains("42501"));
            admin.run("SET ROLE " + role);
            assertThat(admin.call(guarded, false, 1)).anyMatch(reply -> reply.contains("42501"));
        }
    }

    @Test
    void rowSecurityIsLeftToTheSource() {
        try (Proxied proxied =
                        Proxied.serving("CREATE ROLE %1$s LOGIN; GRANT SELECT ON author TO %1$s".formatted(role));
                WireClient admin = proxied.client();
                WireClient client = proxied.client(role)) {
            proxied.held(() -> client.column(NAME));
            admin.run("ALTER TABLE author ENABLE ROW LEVEL SECURITY");
            assertThat(client.column(NAME)).isEmpty();
            assertThat(proxied.passed("FROM author", "row security", () -> client.column(NAME)))
                    .isEmpty();
        }
    }

    @Test
    void aMigrationChangesTheColumnsOrFailsThePreparedStatement() {
        String all = "SELECT * FROM post WHERE id = $1";
        byte[][] named = {WireClient.bind("", "s", false, 1), WireClient.execute("", 0), WireClient.SYNC};
        try (Proxied proxied = Proxied.serving("");
                WireClient direct = proxied.direct();
                WireClient client = proxied.client()) {
            Stream.of(direct, client).forEach(each -> each.exchange(WireClient.parse("s", all), WireClient.SYNC));
            proxied.held(() -> client.exchange(named));
            client.run("ALTER TABLE post ADD level int DEFAULT 3");
            assertThat(client.call(all, false, 1)).isEqualTo(direct.call(all, false, 1));
            assertThat(proxied.held(() -> client.call(all, false, 1))).isEqualTo(direct.call(all, false, 1));
            assertThat(client.exchange(named))
                    .isEqualTo(direct.exchange(named))
                    .anyMatch(reply -> reply.contains("0A000"));
        }
    }

    /** The same database, followed by a role that cannot make an event trigger. Closing the first closes the database. */
    private Proxied asOwner(Proxied proxied) {
        proxied.database.execute("""
                CREATE ROLE %1$s_owner LOGIN REPLICATION; GRANT CREATE ON DATABASE %2$s TO %1$s_owner; GRANT USAGE ON SCHEMA public TO %1$s_owner;
                ALTER TABLE author OWNER TO %1$s_owner; ALTER TABLE post OWNER TO %1$s_owner""".formatted(role, proxied.database.name()));
        return new Proxied(
                proxied.database,
                proxied.database.url().replace("postgres@", role + "_owner@"),
                "proxy: {tables: all}");
    }
}
