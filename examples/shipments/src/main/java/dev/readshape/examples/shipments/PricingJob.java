package dev.readshape.examples.shipments;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Bills every seller for 30 days. The {@code billing} list has priced each parcel already, so a seller takes one query.
 * Running it again for the same period changes nothing, and is refused where the prices have changed since.
 */
public record PricingJob(Client client) {
    public static final Duration PERIOD = Duration.ofDays(30);

    private static final int INVOICES_PER_REQUEST = 500;
    private static final int SELLERS_AT_ONCE = 4;

    /** Is told after each seller. */
    @FunctionalInterface
    public interface Progress {
        void report(int done, int sellers);
    }

    /** What all the invoices add up to. */
    public record Summary(int invoices, long parcels, BigDecimal total) {}

    /** A row of {@code sellers}. */
    public record Account(long id) {}

    /** One seller's rows of {@code billing}, added up. */
    public record Charges(
            long parcels, long priced, @Nullable BigDecimal total) {}

    /** A row of {@code invoice}, under the names of its columns. */
    public record Invoice(long seller_id, String period_start, String period_end, long parcels, BigDecimal total) {}

    /** Bills the parcels sent before {@code end}, a whole second. A seller who sent none gets no invoice. */
    public Summary run(Instant end, Progress progress) throws IOException {
        if (!isWholeSecond(end)) {
            throw new IllegalArgumentException("the period must end on a whole second: " + end);
        }
        List<Invoice> invoices = priceAll(Times.text(end.minus(PERIOD)), Times.text(end), progress);
        for (int first = 0; first < invoices.size(); first += INVOICES_PER_REQUEST) {
            client.post(
                    "/v1/appends/invoices",
                    invoices.subList(first, Math.min(invoices.size(), first + INVOICES_PER_REQUEST)));
        }
        return new Summary(
                invoices.size(),
                invoices.stream().mapToLong(Invoice::parcels).sum(),
                invoices.stream().map(Invoice::total).reduce(BigDecimal.ZERO, BigDecimal::add));
    }

    static boolean isWholeSecond(Instant time) {
        return time.equals(time.truncatedTo(ChronoUnit.SECONDS));
    }

    private List<Invoice> priceAll(String from, String to, Progress progress) throws IOException {
        // Once this is answered, every earlier commit is in the billing list too.
        List<Account> sellers = client.rows(Account.class, "/v1/lists/sellers?select=id&fresh=true");
        ExecutorService workers = Executors.newFixedThreadPool(SELLERS_AT_ONCE);
        try {
            List<Future<Optional<Invoice>>> answers = sellers.stream()
                    .map(seller -> workers.submit(() -> price(seller.id(), from, to)))
                    .toList();
            List<Invoice> invoices = new ArrayList<>();
            for (int i = 0; i < answers.size(); i++) {
                answers.get(i).get().ifPresent(invoices::add);
                progress.report(i + 1, answers.size());
            }
            return invoices;
        } catch (ExecutionException e) {
            throw new IOException(requireNonNullElse(e.getCause(), e).getMessage(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("stopped before anybody was billed");
        } finally {
            workers.shutdownNow();
        }
    }

    private Optional<Invoice> price(long seller, String from, String to) throws IOException {
        String path = "/v1/lists/billing/" + seller + "?select=parcels:count(),priced:charge.count(),total:charge.sum()"
                + "&created_at=gte." + URLEncoder.encode(from, UTF_8) + "&created_at=lt."
                + URLEncoder.encode(to, UTF_8);
        Charges charges = client.rows(Charges.class, path).get(0);
        if (charges.priced() < charges.parcels()) {
            throw new IOException(
                    "no weight band holds %d of seller %d's parcels, so nobody is billed: add one to tariff_band"
                            .formatted(charges.parcels() - charges.priced(), seller));
        }
        // SQLite adds in floating point, which is off by far less than a cent.
        return Optional.ofNullable(charges.total())
                .map(total ->
                        new Invoice(seller, from, to, charges.parcels(), total.setScale(2, RoundingMode.HALF_UP)));
    }
}
