package dev.readshape.cli;

import dev.readshape.model.spec.Units;
import dev.readshape.planner.Planner;
import dev.readshape.planner.report.Report;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of the commands that write a report. */
final class ReportOptions {
    private @Nullable ReportFile html;

    @Option(names = "--explain", description = "Show where each figure comes from.")
    private boolean explain;

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            description = "The most that one query may take (default: 10s).")
    private @Nullable String timeout;

    @Option(names = "--html", paramLabel = "FILE", description = "Also write the report as one page, with charts.")
    void html(Path file) {
        html = new ReportFile(file);
    }

    /** Refuses a wrong {@code --html} before the work, which can be long. */
    void check() {
        if (html != null) {
            html.requireReplaceable();
        }
    }

    Duration timeLimit() {
        return timeout == null ? Planner.DEFAULT_TIME_LIMIT : Flags.parse("--timeout", timeout, Units::duration);
    }

    void publish(Printer printer, Object json, Report report) {
        if (html != null) {
            html.write(report);
        }
        printer.print(json, () -> report.toText(explain));
    }
}
