package dev.readshape.cli;

import dev.readshape.engine.source.Capture;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "teardown", description = "Removes what setup added to the source. It can be repeated.")
final class TeardownCommand implements Callable<Integer> {
    @Option(names = "--dry-run", description = "Print the statements, and run none.")
    private boolean dryRun;

    @Mixin
    private ModelOptions model = new ModelOptions();

    @Mixin
    private InstanceOption instance = new InstanceOption();

    @Mixin
    private Printer printer = new Printer();

    /** The model is not bound, so that it works after a migration has broken it. */
    @Override
    public Integer call() {
        try (ModelOptions.Opened opened = model.open()) {
            Capture.Report report = opened.source().capture(instance.name()).teardown(dryRun);
            String done = report.statements().isEmpty() ? "There was nothing to remove." : "Capture has been removed.";
            printer.print(report, () -> Printer.report(report, dryRun ? "Nothing has been run." : done));
            return Main.DONE;
        }
    }
}
