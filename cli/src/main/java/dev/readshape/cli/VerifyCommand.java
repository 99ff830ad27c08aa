package dev.readshape.cli;

import dev.readshape.engine.Status;
import dev.readshape.engine.fetch.Verification;
import dev.readshape.engine.fetch.VerifyProgress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "verify",
        description =
                "Compares what a running server holds with the source. Exits with 3 on any difference, or else with 1 if it compared nothing of a shape that has rows.")
final class VerifyCommand extends ServerCommand {
    private static final int PROGRESS_SECONDS = 5;

    @Option(names = "--repair", description = "Replace what differs with the source's version.")
    private boolean repair;

    @Override
    public Integer call() {
        Verification.Report report;
        ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
        try {
            var unused = timer.scheduleWithFixedDelay(
                    this::showProgress, PROGRESS_SECONDS, PROGRESS_SECONDS, TimeUnit.SECONDS);
            report = server().call("POST", "/v1/verify?repair=" + repair, Duration.ZERO, Verification.Report.class);
        } finally {
            timer.shutdownNow();
        }
        printer.print(report, () -> describe(report));
        return switch (report.outcome()) {
            case Verification.Report.EQUAL -> Main.DONE;
            case Verification.Report.DIFFERENT -> Main.DIFFERENT;
            default -> Main.FAILED;
        };
    }

    /** If it fails there is no more progress, and the verification itself says what is wrong. */
    private void showProgress() {
        VerifyProgress.Step step = server().call("GET", "/v1/status", Duration.ofSeconds(30), Status.class)
                .verifying();
        if (step != null && !step.shape().isEmpty()) {
            printer.progress("verifying %s: %s checked".formatted(step.shape(), Printer.number(step.checked())));
        }
    }

    private static String describe(Verification.Report report) {
        List<List<String>> rows =
                new ArrayList<>(List.of(List.of("shape", "compared", "not held", "different", "repaired")));
        StringBuilder details = new StringBuilder();
        for (Verification shape : report.shapes()) {
            Verification.Omission omission = shape.notCompared();
            if (omission != null) {
                details.append("%n%s was not compared: %s%n  %s%n"
                        .formatted(shape.shape(), omission.problem(), omission.hint()));
            }
            rows.add(List.of(
                    shape.shape(),
                    Printer.number(shape.compared()),
                    Printer.number(shape.skipped()),
                    Printer.number(shape.different()),
                    Printer.number(shape.repaired())));
            shape.examples()
                    .forEach(difference -> details.append("%n%s %s%n  held    %s%n  source  %s%n"
                            .formatted(shape.shape(), difference.key(), difference.held(), difference.source())));
        }
        if (details.isEmpty() && report.outcome().equals(Verification.Report.INCOMPLETE)) {
            details.append("%nNothing was compared, since the source has no rows for any shape.%n".formatted());
        }
        return Printer.table(rows) + details;
    }
}
