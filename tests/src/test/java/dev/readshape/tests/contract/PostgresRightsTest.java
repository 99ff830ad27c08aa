package dev.readshape.tests.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.engine.Engine;
import dev.readshape.engine.Installation;
import dev.readshape.engine.fetch.Verification;
import dev.readshape.model.spec.ModelSpec;
import dev.readshape.plan.source.Capture;
import dev.readshape.plan.source.Source;
import dev.readshape.plan.work.Waits;
import dev.readshape.sinks.delivery.Sinks;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.PostgresServer;
import dev.readshape.tests.support.EngineFixture;
import dev.readshape.writes.append.Appends;
import dev.readshape.writes.counter.Counters;
import dev.readshape.writes.counter.DurableCounter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every feature works for roles that have the manual's grants and nothing else. */
class PostgresRightsTest {
    private static final Pattern SQL_BLOCK = Pattern.compile("(?s)```sql\n(.*?)```");
    private static final String MODEL = """
            source: ${DATABASE_URL}
            documents:
              tracking: {from: shipment, fields: [views, {steps: {many: event, order: id, value: state}}], search: [steps]}
            lists:
              events: {from: event, partition: tracking_no, fields: [state]}
            counters:
              views: {table: shipment, column: views, flush: 10ms}
            appends:
              reports: {table: event, fields: [tracking_no, state]}
            sinks:
              copy: {postgres: "${DATABASE_URL}", documents: [tracking]}
            """;

    @Test
    void theOwnerSetsUpAndTearsDownAndAnotherRoleServes(@TempDir Path folder) throws IOException {
        try (PostgresServer server = PostgresServer.launch(Map.of("fsync", "off"))) {
            Database admin = server.newDatabase();
            List<String> grants = SQL_BLOCK
                    .matcher(Files.readString(Path.of(System.getProperty("readshape.root"), "docs/postgresql.md")))
                    .results()
                    .map(block -> block.group(1).replace("DATABASE shop", "DATABASE " + admin.name()))
                    .toList();
            admin.execute("""
                    CREATE ROLE migrator LOGIN;
                    REVOKE ALL ON SCHEMA public FROM PUBLIC;
                    REVOKE TEMPORARY ON DATABASE %s FROM PUBLIC;
                    ALTER SCHEMA public OWNER TO migrator;
                    SET ROLE migrator;
                    CREATE TABLE shipment(tracking_no text PRIMARY KEY, views integer);
                    CREATE TABLE event(id serial PRIMARY KEY, tracking_no text REFERENCES shipment, state text, UNIQUE (tracking_no, state));
                    INSERT INTO shipment VALUES ('TR-1', 0)""".formatted(admin.name()));
            admin.execute(grants.get(0));
            Path file = Files.writeString(folder.resolve("readshape.yaml"), MODEL);
            ModelSpec model = ModelSpec.read(file, Map.of("DATABASE_URL", urlOf("migrator", admin)));

            try (Source owner = Source.open(model.sourceUrl(), model.folder());
                    EngineFixture served = new EngineFixture(urlOf("readshape", admin), MODEL)) {
                Installation.setup(model, owner, Capture.DEFAULT_INSTANCE, new Capture.SetupOptions(false, false));
                admin.execute("SET ROLE migrator;" + grants.get(1));
                useEveryFeature(served.start().awaitReady());
                served.stop();
                assertThat(served.log()).noneMatch(line -> line.startsWith("WARNING"));
                assertThat(admin.string("SELECT document FROM readshape_sink.tracking"))
                        .isEqualTo("{\"steps\": [\"created\"], \"views\": 3}");

                Installation.teardown(
                        model,
                        owner,
                        Capture.DEFAULT_INSTANCE,
                        served.dataFolder(),
                        new Installation.TeardownOptions(false, false));
            }
            assertThat(admin.rows("""
                    SELECT nspname FROM pg_namespace WHERE nspname LIKE 'readshape%'
                    UNION SELECT pubname FROM pg_publication UNION SELECT slot_name FROM pg_replication_slots
                    UNION SELECT relname FROM pg_class WHERE relreplident = 'f'""")).isEmpty();
        }
    }

    private static void useEveryFeature(EngineFixture served) {
        Engine engine = served.engine();
        byte[] report = "{\"tracking_no\": \"TR-1\", \"state\": \"created\"}".getBytes(UTF_8);
        assertThat(Waits.result(engine.feature(Appends.class).get("reports").insert(report))
                        .inserted())
                .isOne();
        assertThat(Waits.result(engine.feature(Appends.class).get("reports").insert(report))
                        .repeated())
                .isOne();

        DurableCounter views = engine.feature(Counters.class).get("views");
        assertThat(Waits.result(views.increment(views.requireKey(List.of("TR-1")), 3)))
                .isEqualTo(3);
        served.await(
                "the count is flushed",
                () -> served.read("tracking", "TR-1").json().contains("3"));

        served.assertHeldEqualsSql();
        engine.feature(Sinks.class).awaitDelivered();
        assertThat(engine.verify(false)).extracting(Verification::different).containsOnly(0L);
        assertThat(engine.status().shapes()).allMatch(shape -> shape.problem() == null);
    }

    private static String urlOf(String role, Database database) {
        return database.url().replace(PostgresServer.SUPERUSER + "@", role + "@");
    }
}
