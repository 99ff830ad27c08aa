package dev.readshape.sinks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.engine.fetch.Verification;
import dev.readshape.engine.fetch.VerifyProgress;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.plan.source.Source;
import dev.readshape.sinks.delivery.Sinks;
import dev.readshape.testkit.Await;
import dev.readshape.testkit.Certificate;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableSinkTest extends SinkContract<TableSinkTest.Tables> {
    record Tables(PostgresServer server, Database database) implements Store {
        @Override
        public String kind() {
            return "postgres";
        }

        @Override
        public String address() {
            return database.url();
        }

        @Override
        public Map<String, String> documents(String shape) {
            Map<String, String> documents = new HashMap<>();
            if (database.number("SELECT count(to_regclass(?))", "readshape_sink." + shape) == 1) {
                database.rows("TABLE readshape_sink." + shape).forEach(row -> documents.put(row.get(0), row.get(1)));
            }
            return documents;
        }

        @Override
        public void crash() {
            server.crash();
            server.start();
        }

        @Override
        public void empty(String shape) {
            database.execute("DROP SCHEMA readshape_sink CASCADE");
        }

        @Override
        public void put(String shape, String key, String json) {
            database.column(
                    "INSERT INTO readshape_sink.%s VALUES (?, ?::jsonb) ON CONFLICT (key) DO UPDATE SET document = excluded.document RETURNING key"
                            .formatted(shape),
                    key,
                    json);
        }

        @Override
        public void close() {
            server.close();
        }
    }

    @Override
    Tables launch() {
        PostgresServer server = PostgresServer.launch(Map.of(
                "synchronous_commit",
                "off",
                "ssl",
                "on",
                "ssl_cert_file",
                certificate.file().toString(),
                "ssl_key_file",
                certificate.keyFile().toString()));
        return new Tables(server, server.newDatabase());
    }

    @Test
    void aRejectedDocumentBlocksNothing() {
        assertRejectionBlocksNothing(
                () -> store.database()
                        .execute("ALTER TABLE readshape_sink.%s ADD CHECK (document ->> 'note' <> 'bad')"
                                .formatted(shop.shape)),
                "UPDATE parcel SET note = 'bad' WHERE id = 1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"TRUNCATE", "DELETE FROM"})
    void noticesThatItsRowsAreGone(String statement) {
        try (Instance instance = new Instance(model())) {
            instance.deliver();
            store.database().execute(statement + " readshape_sink." + shop.shape);
            shop.assertConverges(store);
        }
    }

    @Test
    void commitsDurablyOnAServerThatDoesNot() {
        try (Instance instance = new Instance(model())) {
            instance.deliver();
            String table = "readshape_sink." + shop.shape;
            store.database()
                    .execute("ALTER TABLE %s ADD mode text DEFAULT current_setting('synchronous_commit')"
                            .formatted(table));
            shop.database.execute("INSERT INTO parcel (code) VALUES ('late')");
            instance.deliver();
            assertThat(store.database().string("SELECT mode FROM %s WHERE key = 'late'".formatted(table)))
                    .isEqualTo("local");
        }
    }

    @Test
    void refusesANameThatPostgresWouldCutShort() {
        Path model =
                shop.folder.write("long.yaml", """
                source: %s
                documents: {%s: {from: parcel, fields: [code]}}
                sinks: {out: {postgres: "%s", documents: [%2$s]}}
                """.formatted(shop.database.url(), "é".repeat(32), store.address()));
        Instance.setUp(model, Instance.NAME);
        assertThatThrownBy(() -> new Instance(model)).hasMessageContaining("too long for the name");
    }

    @Test
    void inTheSourceOnlySetupCreatesTheTable() {
        Store inSource = new Tables(PostgresServer.shared(), shop.database);
        String schemas = "SELECT count(*) FROM pg_namespace WHERE nspname = 'readshape_sink'";
        try (Instance instance = new Instance(shop.model("postgres", shop.database.jdbcUrl()))) {
            ModelSpec model = instance.engine.model();
            Await.until("the sink asks for setup", () -> instance.status().needsSetup());
            assertThat(new Sinks.Provider()
                            .setup(model, instance.source, Instance.NAME, true)
                            .statements())
                    .isNotEmpty();
            assertThat(shop.database.number(schemas)).isZero();

            new Sinks.Provider().setup(model, instance.source, Instance.NAME, false);
            shop.assertConverges(inSource);
            assertThat(new Sinks.Provider()
                            .setup(model, instance.source, Instance.NAME, false)
                            .statements())
                    .isEmpty();

            assertThat(new Sinks.Provider()
                            .teardown(model, instance.source, "other", false)
                            .statements())
                    .isEmpty();
            assertThat(new Sinks.Provider()
                            .teardown(model, instance.source, Instance.NAME, false)
                            .notes())
                    .isEmpty();
            assertThat(shop.database.number(schemas)).isZero();
        }
    }

    @Test
    void refusesATableThatIsSomebodyElses() {
        store.database()
                .execute(
                        "CREATE SCHEMA IF NOT EXISTS readshape_sink; CREATE TABLE readshape_sink.%s (key text PRIMARY KEY, document jsonb)"
                                .formatted(shop.shape));
        store.put(shop.shape, Shop.code(1), "{}");
        assertRefused("did not write");
    }

    @Test
    void teardownLeavesOtherPeoplesTablesInTheSchema() {
        ModelSpec model = ModelSpec.read(shop.model("postgres", shop.database.jdbcUrl()), Map.of());
        try (Source source = Source.open(model.sourceUrl(), model.folder())) {
            new Sinks.Provider().setup(model, source, Instance.NAME, false);
            shop.database.execute("DROP TABLE readshape_sink.%s; CREATE TABLE readshape_sink.%1$s AS SELECT 7 AS mine"
                    .formatted(shop.shape));
            assertThat(new Sinks.Provider()
                            .setup(model, source, Instance.NAME, false)
                            .notes())
                    .singleElement()
                    .asString()
                    .contains("did not write");
            assertThat(new Sinks.Provider()
                            .teardown(model, source, Instance.NAME, false)
                            .notes())
                    .isEmpty();
        }
        assertThat(shop.database.column("SELECT tablename FROM pg_tables WHERE schemaname = 'readshape_sink'"))
                .containsExactly(shop.shape);
        assertThat(shop.database.number("TABLE readshape_sink." + shop.shape)).isEqualTo(7);
    }

    @Test
    void takesSeveralShapesFromSqliteAndRejectsWhatJsonbCannotHold() {
        try (Database sqlite = Database.sqlite();
                Database target = store.server().newDatabase()) {
            sqlite.execute(
                    "CREATE TABLE note (id INTEGER PRIMARY KEY, body TEXT); INSERT INTO note VALUES (1, 'a'), (2, 'b' || char(0))");
            Path model = shop.folder.write("notes.yaml", """
                    source: %s
                    documents: {ids: {from: note, fields: [id]}, bodies: {from: note, fields: [body]}}
                    sinks: {out: {postgres: "%s", documents: [bodies, ids]}}
                    """.formatted(sqlite.url(), target.url()));
            Instance.setUp(model, Instance.NAME);
            try (Instance instance = new Instance(model)) {
                instance.deliver();
                Store tables = new Tables(store.server(), target);
                assertThat(tables.documents("ids")).containsOnlyKeys("1", "2");
                assertThat(tables.documents("bodies")).isEqualTo(Map.of("1", "{\"body\": \"a\"}"));
                assertThat(instance.engine.feature(Sinks.class).verify(false, new VerifyProgress()))
                        .extracting(Verification::different)
                        .containsExactly(1L, 0L);
            }
        }
    }

    @Test
    void worksOverTlsWithAPassword() throws IOException {
        try (Database own = store.server().newDatabase();
                Certificate other = new Certificate()) {
            Path rules = store.server().dataFolder().resolve("pg_hba.conf");
            Files.writeString(rules, "hostssl all app all scram-sha-256\nhost all postgres all trust\n");
            own.execute("CREATE USER app PASSWORD '%s'; GRANT CREATE ON DATABASE %s TO app; SELECT pg_reload_conf()"
                    .formatted(PASSWORD, own.name()));
            String address =
                    own.url().replace("postgres@", "app:" + PASSWORD + "@") + "?sslmode=verify-full&sslrootcert=";
            assertSecured(address + certificate.file(), address + other.file());
        }
    }
}
