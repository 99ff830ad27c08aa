package dev.readshape.cli;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.readshape.plan.source.Capture;
import dev.readshape.planner.report.TextTable;
import dev.readshape.server.JsonBodies;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Prints a command's result, for people or with {@code --json} for programs. */
final class Printer {
    @Option(names = "--json", description = "Print the result as JSON.")
    private boolean json;

    @Spec(Spec.Target.MIXEE)
    private @Nullable CommandSpec command;

    void print(Object result, Supplier<String> forPeople) {
        requireNonNull(command)
                .commandLine()
                .getOut()
                .println(json ? JsonBodies.write(result) : forPeople.get().stripTrailing());
    }

    void progress(String line) {
        requireNonNull(command).commandLine().getErr().println(line);
    }

    static String table(List<List<String>> rows) {
        return TextTable.of(rows);
    }

    static String number(long value) {
        return String.format(Locale.ROOT, "%,d", value);
    }

    /** A line for each, under a heading; none where there is no index. */
    static List<String> indexes(List<String> statements) {
        return statements.isEmpty()
                ? List.of()
                : Stream.concat(
                                Stream.of("Without these indexes, reading one key from the source scans its table:"),
                                statements.stream().map(statement -> "  " + statement))
                        .toList();
    }

    /** A dry run is a script that could be run as it stands. */
    static String script(Capture.Report report) {
        return Stream.of(
                        report.statements().stream().map(statement -> statement + ";"),
                        report.notes().stream().map(note -> "-- " + note),
                        indexes(report.indexes()).stream()
                                .flatMap(String::lines)
                                .map(line -> "-- " + line),
                        Stream.of("-- Nothing has been run."))
                .flatMap(lines -> lines)
                .collect(joining("\n"));
    }

    /** Statements that have run are only counted, since a large schema takes hundreds. */
    static String outcome(Capture.Report report, String conclusion) {
        int count = report.statements().size();
        String ran = "Ran %s statement%s.".formatted(number(count), count == 1 ? "" : "s");
        return Stream.of(
                        count == 0 ? List.<String>of() : List.of(ran),
                        report.notes(),
                        indexes(report.indexes()),
                        List.of(conclusion))
                .flatMap(List::stream)
                .collect(joining("\n"));
    }
}
