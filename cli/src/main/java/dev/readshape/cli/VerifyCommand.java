package dev.readshape.cli;

import dev.readshape.engine.fetch.Verification;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "verify",
        description =
                "Compares what a running server holds with the source. Exits with 3 on any difference, or else with 1 if it compared nothing of a shape that has rows.")
final class VerifyCommand extends ServerCommand {
    @Option(names = "--repair", description = "Replace what differs with the source's version.")
    private boolean repair;

    @Override
    public Integer call() {
        Verification.Report report =
                server().call("POST", "/v1/verify?repair=" + repair, Duration.ZERO, Verification.Report.class);
        printer.print(report, () -> describe(report));
        return switch (report.outcome()) {
            case Verification.Report.EQUAL -> Main.DONE;
            case Verification.Report.DIFFERENT -> Main.DIFFERENT;
            default -> Main.FAILED;
        };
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
