package dev.readshape.examples.shipments;

import java.io.IOException;
import java.io.PrintStream;
import java.net.URI;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The {@link PricingJob} as a command. It reads the token from {@code READSHAPE_TOKEN}. */
public final class PriceCommand {
    private static final String USAGE = """
            usage: price SERVER_URL [END]
              as in: price http://127.0.0.1:7470 2030-01-31T00:00:00Z
              END is a whole second in the past (default: the start of today, in UTC)""";

    private PriceCommand() {}

    public static void main(String[] args) {
        System.exit(run(List.of(args), System.out, System.err));
    }

    /** Returns the exit status. */
    public static int run(List<String> args, PrintStream out, PrintStream err) {
        Optional<Instant> end = args.size() == 2
                ? pastSecond(args.get(1))
                : Optional.of(Instant.now().truncatedTo(ChronoUnit.DAYS));
        if (args.isEmpty()
                || args.size() > 2
                || !args.get(0).matches("https?://([\\w.-]+|\\[[\\p{XDigit}:]+])(:\\d{1,5})?/?")
                || end.isEmpty()) {
            err.println(USAGE);
            return 2;
        }
        try {
            PricingJob job = new PricingJob(new Client(URI.create(args.get(0)), System.getenv("READSHAPE_TOKEN")));
            PricingJob.Summary summary = job.run(end.get(), (done, sellers) -> {
                if (done * 10L / sellers > (done - 1) * 10L / sellers) {
                    err.printf(Locale.ROOT, "Priced %,d of %,d sellers%n", done, sellers);
                }
            });
            out.printf(
                    Locale.ROOT,
                    "%,d invoices for the 30 days before %s: %,d parcels, %,.2f in all%n",
                    summary.invoices(),
                    end.get(),
                    summary.parcels(),
                    summary.total());
            return 0;
        } catch (IOException | IllegalArgumentException e) {
            err.printf("price: %s: %s%n", args.get(0), e.getMessage());
            return 1;
        }
    }

    private static Optional<Instant> pastSecond(String text) {
        try {
            return Optional.of(Instant.parse(text))
                    .filter(end -> PricingJob.isWholeSecond(end) && end.isBefore(Instant.now()));
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
    }
}
