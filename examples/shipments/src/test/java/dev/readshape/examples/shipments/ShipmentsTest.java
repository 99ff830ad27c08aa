package dev.readshape.examples.shipments;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.testkit.Database;
import java.sql.SQLException;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ShipmentsTest {
    private static final Instant NOW = Instant.parse("2024-03-31T12:00:00Z");
    private static final String JOURNEYS = """
            SELECT tracking_no, name, tariff, weight_g, destination, seq, state, location
            FROM shipment JOIN seller ON id = seller_id JOIN event USING (tracking_no)
            ORDER BY tracking_no, seq""";

    @Test
    void theSeedDecidesTheRowsOnBothDatabases() throws SQLException {
        try (Database postgres = Database.Kind.POSTGRES.create();
                Database sqlite = Database.sqlite();
                Database otherSeed = Database.sqlite()) {
            new Generator(300, 1, NOW).fill(postgres.jdbcUrl());
            new Generator(300, 1, NOW).fill(sqlite.jdbcUrl());
            new Generator(300, 2, NOW).fill(otherSeed.jdbcUrl());

            assertThat(postgres.rows(JOURNEYS))
                    .hasSize(2_100)
                    .isEqualTo(sqlite.rows(JOURNEYS))
                    .isNotEqualTo(otherSeed.rows(JOURNEYS));
        }
    }

    @ParameterizedTest
    @EnumSource
    void everyShipmentIsRecentAndHasAPrice(Database.Kind kind) throws SQLException {
        try (Database database = kind.create()) {
            new Generator(1_000, 1, NOW).fill(database.jdbcUrl());

            assertThat(database.number("""
                    SELECT count(*) FROM shipment s JOIN event USING (tracking_no)
                    WHERE created_at > '2024-03-01T12:00:00+00:00'
                      AND at BETWEEN created_at AND '2024-03-31T12:00:00+00:00'
                      AND EXISTS (SELECT 1 FROM tariff_band b WHERE b.tariff = s.tariff AND max_g >= weight_g)""")).isEqualTo(7_000);
            assertThat(database.number("SELECT count(DISTINCT seller_id) FROM contract"))
                    .isEqualTo(7);
        }
    }

    @ParameterizedTest
    @EnumSource
    void leavesAnExistingTableAlone(Database.Kind kind) {
        try (Database database = kind.create()) {
            database.execute("CREATE TABLE event (id int); INSERT INTO event VALUES (5)");

            assertThatThrownBy(() -> new Generator(10, 1).fill(database.jdbcUrl()))
                    .hasMessageContaining("already exists");
            assertThat(database.number("SELECT id FROM event")).isEqualTo(5);
            assertThatThrownBy(() -> database.rows("SELECT * FROM seller")).hasMessageContaining("seller");
        }
    }

    @Test
    void theTrackingModelIsTheServicesDocumentAlone() {
        assertThat(Shipments.model())
                .startsWith("source: ${DATABASE_URL}\n\ndocuments:\n  tracking:\n")
                .endsWith("fields: [state, location, at]}\n")
                .doesNotContain("keep:", "search:", "account:", "lists:");
        assertThat(Shipments.serviceModel().lines())
                .containsSubsequence(Shipments.model().lines().toList());
    }
}
