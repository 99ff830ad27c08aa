package dev.readshape.cli;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.readshape.engine.source.Capture;
import dev.readshape.server.Json;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.IntStream;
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
                .println(json ? Json.write(result) : forPeople.get().stripTrailing());
    }

    /** Lines up rows of cells. Numbers, which start with a digit, go to the right. */
    static String table(List<List<String>> rows) {
        int columns = rows.get(0).size();
        List<String> formats = IntStream.range(0, columns)
                .mapToObj(column -> {
                    int width = rows.stream()
                            .mapToInt(row -> row.get(column).length())
                            .max()
                            .orElseThrow();
                    boolean numeric = rows.stream()
                            .skip(1)
                            .allMatch(row -> row.get(column).matches("\\d.*"));
                    return "%" + (numeric ? "" : "-") + Math.max(1, width) + "s";
                })
                .toList();
        return rows.stream()
                .map(row -> String.join("  ", formats).formatted(row.toArray()).stripTrailing())
                .collect(joining("\n", "", "\n"));
    }

    static String number(long value) {
        return String.format(Locale.ROOT, "%,d", value);
    }

    static String report(Capture.Report report, String conclusion) {
        return Stream.of(
                        report.statements().stream().map(statement -> statement + ";"),
                        report.notes().stream().map(note -> "-- " + note),
                        Stream.of("-- " + conclusion))
                .flatMap(lines -> lines)
                .collect(joining("\n"));
    }
}
