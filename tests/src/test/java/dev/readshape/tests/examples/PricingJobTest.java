package dev.readshape.tests.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.readshape.examples.shipments.Client;
import dev.readshape.examples.shipments.Generator;
import dev.readshape.examples.shipments.PriceCommand;
import dev.readshape.examples.shipments.PricingJob;
import dev.readshape.examples.shipments.Shipments;
import dev.readshape.testkit.Database;
import dev.readshape.testkit.Outcome;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PricingJobTest {
    private static final String INVOICES =
            "SELECT seller_id, parcels, round(total, 2) FROM invoice WHERE period_end = '%s' ORDER BY 1";
    private static final String EXPECTED = """
            SELECT seller_id, count(*), round(sum(round(
                (SELECT price FROM tariff_band b WHERE b.tariff = s.tariff AND max_g >= weight_g ORDER BY max_g LIMIT 1)
                * (1 - coalesce((SELECT discount FROM contract c WHERE c.seller_id = s.seller_id AND valid_from <= created_at
                                 ORDER BY valid_from DESC LIMIT 1), 0)), 2)), 2)
            FROM shipment s WHERE created_at >= '%s' AND created_at < '%s' GROUP BY 1 ORDER BY 1""";

    private final Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    private final Instant end = now.minus(Duration.ofDays(1));

    @ParameterizedTest
    @EnumSource
    void invoicesEqualTheSameCalculationInSql(Database.Kind kind) throws Exception {
        try (Database database = filled(kind);
                Served served = new Served(database, Shipments.serviceModel())) {
            // A seller with no parcels, and parcels on both edges of the period and of a weight band.
            database.execute("""
                    INSERT INTO seller VALUES (11, 'Closed for the season');
                    INSERT INTO shipment VALUES
                        ('first', 1, 'express', 500, 'x', '%s', 0), ('next', 1, 'express', 501, 'x', '%s', 0),
                        ('late', 1, 'express', 501, 'x', '%s', 0)""".formatted(text(end.minus(PricingJob.PERIOD)), text(end.minusSeconds(1)), text(end)));
            PricingJob job = new PricingJob(new Client(served.http().uri("/"), null));
            List<Integer> progress = new ArrayList<>();

            PricingJob.Summary summary = job.run(end, (done, sellers) -> progress.add(sellers - done));

            assertInvoicesEqualSql(database, end);
            assertThat(progress).containsExactly(10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
            assertThat(summary.parcels()).isEqualTo(database.number("SELECT sum(parcels) FROM invoice"));
            assertThat(summary.total())
                    .isEqualByComparingTo(database.string("SELECT round(sum(total), 2) FROM invoice"));
            assertThat(served.fixture().status("billing").hits()).isPositive();

            assertThat(job.run(end, (done, sellers) -> {})).isEqualTo(summary);
            assertThat(database.number("SELECT count(*) FROM invoice")).isEqualTo(10);

            database.execute("""
                    UPDATE tariff_band SET price = price + 0.37 WHERE max_g = 1000;
                    INSERT INTO contract VALUES (3, '%s', 0.5)""".formatted(text(now.minus(Duration.ofDays(9)))));
            assertThatThrownBy(() -> job.run(end, (done, sellers) -> {})).hasMessageContaining("409");
            job.run(now, (done, sellers) -> {});
            assertInvoicesEqualSql(database, now);
        }
    }

    @Test
    void theCommandBillsNobodyUntilEveryParcelHasAPrice() throws Exception {
        try (Database database = filled(Database.Kind.SQLITE);
                Served served = new Served(database, Shipments.serviceModel())) {
            String server = served.http().uri("").toString();
            database.execute(
                    "UPDATE shipment SET weight_g = 40000, tariff = 'express', seller_id = 7 WHERE tracking_no = 'TR-900'");

            Outcome refused = price(server, end.toString());
            assertThat(refused.status()).isEqualTo(1);
            assertThat(refused.stderr()).contains("no weight band holds 1 of seller 7's parcels");
            assertThat(database.number("SELECT count(*) FROM invoice")).isZero();

            database.execute("INSERT INTO tariff_band VALUES ('express', 50000, 60)");
            Outcome done = price(server, end.toString());
            assertThat(done.status()).isZero();
            assertThat(done.stderr()).contains("Priced 5 of 10 sellers");
            assertThat(done.stdout()).startsWith("10 invoices for the 30 days before " + end);
            assertInvoicesEqualSql(database, end);

            assertThat(List.of(
                            price(),
                            price("parcels.db"),
                            price(server, "today"),
                            price(server, "2999-01-01T00:00:00Z")))
                    .allMatch(wrong -> wrong.status() == 2 && wrong.stderr().startsWith("usage: price"));
        }
    }

    private Database filled(Database.Kind kind) throws SQLException {
        Database database = kind.create();
        new Generator(2_000, 1, now).fill(database.jdbcUrl());
        return database;
    }

    private static void assertInvoicesEqualSql(Database database, Instant until) {
        assertThat(database.rows(INVOICES.formatted(text(until))))
                .hasSize(10)
                .isEqualTo(database.rows(EXPECTED.formatted(text(until.minus(PricingJob.PERIOD)), text(until))));
    }

    private static Outcome price(String... arguments) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        int status = PriceCommand.run(
                List.of(arguments), new PrintStream(out, true, UTF_8), new PrintStream(err, true, UTF_8));
        return new Outcome(status, out.toString(UTF_8), err.toString(UTF_8));
    }

    private static String text(Instant time) {
        return time.toString().replace("Z", "+00:00");
    }
}
