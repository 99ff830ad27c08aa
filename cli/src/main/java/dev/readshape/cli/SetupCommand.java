package dev.readshape.cli;

import dev.readshape.engine.Installation;
import dev.readshape.plan.source.Capture;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "setup", description = "Adds what change capture and counters need to the source. It can be repeated.")
final class SetupCommand implements Callable<Integer> {
    @Option(names = "--dry-run", description = "Print the statements, and run none.")
    private boolean dryRun;

    @Option(
            names = "--allow-unbounded-log",
            description = "Go ahead although PostgreSQL's max_slot_wal_keep_size is unlimited.")
    private boolean unboundedLog;

    @Mixin
    private ModelOptions model = new ModelOptions();

    @Mixin
    private InstanceOption instance = new InstanceOption();

    @Mixin
    private Printer printer = new Printer();

    @Override
    public Integer call() {
        try (ModelOptions.Opened opened = model.openForProxy()) {
            Capture.Report report = Installation.setup(
                    opened.spec(), opened.source(), instance.name(), new Capture.SetupOptions(dryRun, unboundedLog));
            String done = report.statements().isEmpty() ? "Capture was already set up." : "Capture is set up.";
            String next = " Next: readshape serve" + instance.asArgument();
            printer.print(report, () -> dryRun ? Printer.script(report) : Printer.outcome(report, done + next));
            return Main.DONE;
        }
    }
}
