package dev.readshape.cli;

import dev.readshape.engine.fetch.Verification;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "verify",
        description = "Compares what a running server holds with the source. Exits with 3 on any difference.")
final class VerifyCommand implements Callable<Integer> {
    @Option(names = "--repair", description = "Replace what differs with the source's version.")
    private boolean repair;

    @Mixin
    ModelOptions model = new ModelOptions();

    @Mixin
    private HttpOption http = new HttpOption();

    @Mixin
    private Printer printer = new Printer();

    @Override
    public Integer call() {
        Verification.Report report =
                new ServerClient(http).call("POST", "/v1/verify?repair=" + repair, Verification.Report.class);
        printer.print(report, () -> describe(report));
        return report.shapes().stream().anyMatch(shape -> shape.different() > 0) ? Main.DIFFERENT : Main.DONE;
    }

    private static String describe(Verification.Report report) {
        List<List<String>> rows =
                new ArrayList<>(List.of(List.of("shape", "compared", "not held", "different", "repaired")));
        StringBuilder examples = new StringBuilder();
        for (Verification shape : report.shapes()) {
            rows.add(List.of(
                    shape.shape(),
                    Printer.number(shape.compared()),
                    Printer.number(shape.skipped()),
                    Printer.number(shape.different()),
                    Printer.number(shape.repaired())));
            shape.examples()
                    .forEach(difference -> examples.append("%n%s %s%n  held    %s%n  source  %s%n"
                            .formatted(shape.shape(), difference.key(), difference.held(), difference.source())));
        }
        return Printer.table(rows) + examples;
    }
}
