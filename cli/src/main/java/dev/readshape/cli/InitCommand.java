package dev.readshape.cli;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ReadshapeException;
import dev.readshape.plan.source.Source;
import dev.readshape.planner.Planner;
import dev.readshape.planner.evidence.Evidence;
import dev.readshape.planner.starter.Starter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "init",
        description = "Prints a working starter model from a database's catalog.",
        footerHeading = "%nExample: readshape init --source sqlite:shop.db > readshape.yaml%n")
final class InitCommand implements Callable<Integer> {
    @Option(
            names = "--table",
            paramLabel = "TABLE",
            description = "Make a document of this table only. It can be repeated.")
    private List<String> tables = new ArrayList<>();

    @Mixin
    private ModelOptions model = new ModelOptions();

    @Mixin
    private Printer printer = new Printer();

    @Override
    public Integer call() {
        String url = model.sourceOption()
                .orElseThrow(() -> new ReadshapeException(
                        ErrorCode.INVALID_ARGUMENT,
                        "init needs a database",
                        "add --source postgresql://user@host:5432/db or --source sqlite:app.db"));
        try (Source source = ModelOptions.connect(url)) {
            String starter = Starter.model(new Evidence(source, Planner.DEFAULT_TIME_LIMIT), url, tables);
            printer.print(Map.of("model", starter), () -> starter);
            return Main.DONE;
        }
    }
}
