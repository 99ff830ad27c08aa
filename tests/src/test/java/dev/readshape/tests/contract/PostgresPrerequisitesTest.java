package dev.readshape.tests.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.plan.source.Capture;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.PostgresServer;
import dev.readshape.tests.support.EngineFixture;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PostgresPrerequisitesTest {
    /** The role stands in for RDS, and the catalog table for Citus. */
    @Test
    void setupFindsBeforehandWhatWouldFailLater() {
        try (PostgresServer server = PostgresServer.launch(
                        Map.of("max_replication_slots", "0", "max_wal_senders", "0", "wal_level", "replica"));
                Database database = server.newDatabase();
                EngineFixture fixture = new EngineFixture(
                        database.url().replaceFirst("//\\w+", "//app"),
                        "documents: {items: {from: item, fields: [id]}}")) {
            database.execute("""
                    CREATE ROLE rds_superuser; CREATE ROLE app LOGIN;
                    CREATE TABLE item(id int PRIMARY KEY); ALTER TABLE item OWNER TO app;
                    DO $$ DECLARE f regprocedure; BEGIN
                      FOR f IN SELECT oid FROM pg_proc WHERE proname = 'pg_logical_emit_message' LOOP
                        EXECUTE format('REVOKE EXECUTE ON FUNCTION %s FROM PUBLIC', f);
                      END LOOP;
                    END $$;
                    SET allow_system_table_mods = on;
                    CREATE TABLE pg_catalog.pg_dist_partition AS SELECT 'item'::regclass AS logicalrelid;
                    GRANT SELECT ON pg_dist_partition TO PUBLIC""");
            String[] findings = {
                "set rds.logical_replication to 1",
                "GRANT rds_replication TO app",
                "raise max_replication_slots in the parameter group",
                "raise max_wal_senders",
                "GRANT EXECUTE ON FUNCTION pg_logical_emit_message(",
                "Citus keeps the rows of public.item"
            };
            Capture.Report plan =
                    fixture.capture().setup(fixture.check().watches(), new Capture.SetupOptions(true, false));
            assertThat(String.join("\n", plan.notes())).contains(findings);
            assertThatThrownBy(fixture::setup).hasMessageContainingAll(findings);
            assertThat(database.number("SELECT count(*) FROM pg_publication")).isZero();
        }
    }
}
