package dev.readshape.tests.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.readshape.engine.fetch.Verification;
import dev.readshape.plan.source.Jdbc;
import dev.readshape.server.Access;
import dev.readshape.server.Limits;
import dev.readshape.server.Network;
import dev.readshape.testkit.Await;
import dev.readshape.testkit.Database;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class AbandonedVerifyTest {
    private static final int ROWS = 40 * Verification.KEYS_PER_CHECK;

    @Test
    void showsItsProgressAndStopsOnceItsClientHasGone() throws SQLException {
        Database database = Database.Kind.POSTGRES.create();
        database.execute(
                "CREATE TABLE n(id integer PRIMARY KEY); INSERT INTO n SELECT generate_series(1, %d)".formatted(ROWS));
        try (Shop shop = new Shop(
                        database,
                        "documents: {numbers: {from: n, fields: [id]}}",
                        new Network(new Access(null), Limits.DEFAULT, null));
                Connection holder = database.connect()) {
            long readings = shop.fixture.snapshotReads();
            Jdbc.execute(holder, "BEGIN; LOCK n");
            try (Wire client = new Wire(shop.httpPort)) {
                client.send("POST /v1/verify HTTP/1.1\r\nHost: localhost\r\nContent-Length: 0\r\n\r\n");
                Await.until(
                        "it has begun",
                        () -> status(shop).contains("\"verifying\":{\"shape\":\"numbers\",\"checked\":0}"));
            }
            assertThat(shop.http.post("/v1/verify", "").status()).isEqualTo(409);
            Jdbc.execute(holder, "COMMIT");
            Await.until("it has stopped", () -> !status(shop).contains("\"verifying\":{"));
            assertThat(shop.fixture.snapshotReads() - readings).isLessThan(5);

            assertThat(shop.http.post("/v1/verify", "").body())
                    .contains("\"outcome\":\"equal\"", "\"compared\":" + ROWS);
        }
    }

    private static String status(Shop shop) {
        return shop.http.get("/v1/status").body();
    }
}
